import { Box, Button, Flex, Stack, UnstyledButton } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useBlocker, useNavigate } from "@tanstack/react-router";
import type { ReactCodeMirrorRef } from "@uiw/react-codemirror";
import { useRef, useState } from "react";
import { Notice } from "@/components/Notice";
import { Status } from "@/components/Status";
import { api, dataOf, type Problem, type Schemas } from "@/lib/api";
import { plural } from "@/lib/format";
import { describeProblem } from "@/lib/problems";
import { Reference } from "./Reference";
import { SpecFile } from "./SpecFile";
import { goToLine, YamlEditor } from "./YamlEditor";

type Props = {
  source: string;
  /** The version that is edited or copied, whose files it starts with. */
  original?: Schemas["ExperimentOut"];
  /** The experiment, and the newest version of it that the editor has seen. Absent for a new one. */
  editing?: { name: string; version: number; isOld: boolean };
  readOnly?: boolean;
};

const NO_PROBLEMS: Problem[] = [];

export function SpecEditor({ source: firstSource, original, editing, readOnly = false }: Props) {
  const [start] = useState({ source: firstSource, files: original?.files ?? {} });
  const navigate = useNavigate();
  const editor = useRef<ReactCodeMirrorRef>(null);
  const [source, setSource] = useState(start.source);
  const [files, setFiles] = useState(start.files);
  const [settled] = useDebouncedValue(source, 300);
  const check = useQuery({
    queryKey: ["spec-check", settled],
    queryFn: ({ signal }) => dataOf(api.POST("/api/v1/specs/check", { body: { source: settled }, signal })),
    placeholderData: keepPreviousData,
  });
  const save = useMutation({
    async mutationFn() {
      // Under another name it is a new experiment, and must not overwrite one that exists.
      const { spec } = await dataOf(api.POST("/api/v1/specs/check", { body: { source } }));
      const based_on = editing && spec?.name === editing.name ? editing.version : 0;
      return dataOf(api.POST("/api/v1/experiments", { body: { source, files, based_on } }));
    },
    onSuccess: ({ name, version }) =>
      navigate({
        to: "/experiments/$name",
        params: { name },
        search: { version: String(version.number) },
        ignoreBlocker: true,
      }),
  });
  const isEdited = source !== start.source || files !== start.files;
  useBlocker({
    disabled: !isEdited,
    shouldBlockFn: () => !window.confirm("Leave, and lose your changes to the spec?"),
  });

  const problems = check.data?.problems ?? NO_PROBLEMS;
  const failure = save.error ?? check.error;
  return (
    <Flex gap={20} align="start" direction={{ base: "column", sm: "row" }}>
      <Box className="panel" flex={1} maw="100%" style={{ overflow: "hidden" }}>
        <YamlEditor
          ref={editor}
          source={source}
          onChange={setSource}
          problems={problems}
          readOnly={readOnly}
        />
      </Box>
      <Stack component="aside" aria-label="Check" className="panel" w={256} p={14} gap="sm">
        <div role="status">
          {!check.data ? (
            <Status state="loading" label="Checking" />
          ) : problems.length ? (
            <Status state="failed" label={plural(problems.length, "problem")} />
          ) : (
            <Status state="succeeded" label="The spec is valid" />
          )}
        </div>
        {problems.map((problem) => (
          <UnstyledButton
            key={describeProblem(problem)}
            className="notice prose"
            data-tone="bad"
            onClick={() => goToLine(editor.current, problem.line)}
          >
            {describeProblem(problem)}
          </UnstyledButton>
        ))}
        {check.data?.spec?.files.map((name) => (
          <SpecFile
            key={name}
            name={name}
            sha256={files[name]}
            original={original}
            onChange={readOnly ? undefined : (sha256) => setFiles((old) => ({ ...old, [name]: sha256 }))}
          />
        ))}
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        {!readOnly && (
          <Button
            variant="filled"
            size="sm"
            disabled={problems.length > 0 || (editing && !isEdited && !editing.isOld)}
            loading={save.isPending}
            onClick={() => save.mutate()}
          >
            {editing ? "Save as a new version" : "Save experiment"}
          </Button>
        )}
        {!readOnly && <Reference />}
      </Stack>
    </Flex>
  );
}
