import { Button, Checkbox, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Fragment } from "react";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { LineLink } from "@/components/SourceText";
import { Status } from "@/components/Status";
import type { Schemas } from "@/lib/api";
import { plural } from "@/lib/format";
import { useHasRole } from "@/lib/session";
import { BlockCard } from "./BlockCard";
import { CONTEXT_LINES, OtherText, SHOWN_LINES } from "./BlockText";
import classes from "./import.module.css";
import { type Imported, type Mapping, placeOf, withChoices } from "./mapping";
import { NextSteps } from "./NextSteps";
import { type Corrections, importQuery, useCorrections } from "./useImport";

const TRIALS = [
  { value: "import", label: "All blocks are one trial" },
  { value: "block", label: "Each block is a trial" },
  { value: "file", label: "Each file is a trial" },
  { value: "folder", label: "Each folder is a trial" },
];

export function ImportPage() {
  const id = Number(useParams({ from: "/signed-in/imports/$id" }).id);
  return (
    <Loaded query={useQuery(importQuery(id))}>{(data) => <ImportView id={id} imported={data} />}</Loaded>
  );
}

function ImportView({ id, imported }: { id: number; imported: Imported }) {
  const corrections = useCorrections(id, imported);
  const { blocks, runs, artifacts } = imported;
  const kept = blocks.filter(({ dropped }) => !dropped).length;
  const files = artifacts.filter(({ kind }) => kind === "file");
  const about = `${plural(blocks.length, "block")} in ${plural(files.length, "file")}${kept < blocks.length ? `, ${kept} kept` : ""}. Changes are saved as you make them.`;
  const mayEdit = useHasRole("member");
  return (
    <Page
      title={`Import into ${runs[0]?.experiment}`}
      about={imported.parsing && !blocks.length ? "Reading…" : about}
    >
      <div className={classes.toolbar}>
        <Group gap="xs">
          {blocks.length > 0 && mayEdit && <Settings imported={imported} corrections={corrections} />}
          <Group gap="xs" ml="auto">
            <span role="status">{corrections.isBusy && <Status state="loading" />}</span>
            <NextSteps runs={runs} />
          </Group>
        </Group>
        {corrections.error && <Notice tone="bad">Not saved. {corrections.error.message}</Notice>}
      </div>
      {!imported.parsing && runs[0]?.error && <Notice tone="warn">{runs[0].error}</Notice>}
      {imported.findings.map(({ message }) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      <LooseWarnings imported={imported} />
      <fieldset className={classes.files} disabled={!mayEdit}>
        {files.map((file) => (
          <FileBlocks key={file.id} file={file} isAlone={files.length === 1} {...{ imported, corrections }} />
        ))}
      </fieldset>
    </Page>
  );
}

type Shared = { imported: Imported; corrections: Corrections };

function Settings({ imported, corrections: { mapping, change } }: Shared) {
  const hasCells = imported.runs.some(({ matrix }) => Object.keys(matrix).length);
  const drop = imported.blocks.some(({ dropped }) => !dropped);
  const dropOrKeepAll = (old: Mapping) =>
    imported.blocks.reduce(
      (sum, block) => withChoices(sum, block, { drop: drop || block.duplicate_of !== null }),
      old,
    );
  return (
    <>
      <NativeSelect
        aria-label="Trials"
        data={TRIALS}
        value={mapping.trial_per}
        onChange={({ currentTarget: { value } }) =>
          change((old) => ({ ...old, trial_per: value as Mapping["trial_per"] }))
        }
      />
      <Button onClick={() => change(dropOrKeepAll)}>{drop ? "Drop all" : "Keep all"}</Button>
      {hasCells && (
        <Checkbox
          label="Cells ran in turns"
          title="Only then are trials paired by round, and tested against each other"
          checked={mapping.interleaved}
          onChange={({ currentTarget: { checked } }) => change((old) => ({ ...old, interleaved: checked }))}
        />
      )}
    </>
  );
}

/** Those that no block shows at their line, but for those of dropped blocks. */
function LooseWarnings({ imported: { warnings, blocks, artifacts } }: { imported: Imported }) {
  const loose = warnings.filter(
    ({ artifact_id, line }) =>
      !blocks.some((block) => {
        const { first, last, ...place } = placeOf(block);
        const end = block.dropped ? last : Math.min(last, first + SHOWN_LINES);
        return place.artifact_id === artifact_id && line && first <= line && line <= end;
      }),
  );
  if (!loose.length) return null;
  return (
    <Notice tone="warn" title={plural(loose.length, "warning")}>
      {loose.map(({ artifact_id, line, message }) => (
        <div key={`${artifact_id} ${line} ${message}`}>
          {artifact_id && (
            <LineLink artifactId={artifact_id} line={line}>
              {artifacts.find(({ id }) => id === artifact_id)?.name}
              {line && `, line ${line}`}:
            </LineLink>
          )}{" "}
          {message}
        </div>
      ))}
    </Notice>
  );
}

function FileBlocks({
  file,
  isAlone,
  ...shared
}: Shared & { file: Schemas["ArtifactOut"]; isAlone: boolean }) {
  const { blocks, parsing } = shared.imported;
  const own = blocks.flatMap((block, index) =>
    placeOf(block).artifact_id === file.id ? { index, ...placeOf(block) } : [],
  );
  const partOf = blocks.findIndex(({ parts }) => parts.some(({ artifact_id }) => artifact_id === file.id));
  return (
    <Stack gap={6}>
      {(!isAlone || !own.length) && (
        <Group gap="xs">
          <Title order={2} fz="sm">
            <LineLink artifactId={file.id}>{file.name}</LineLink>
          </Title>
          {!own.length && !parsing && (
            <Text c="dimmed">{partOf < 0 ? "Nothing found" : `Read as a part of block ${partOf + 1}`}</Text>
          )}
        </Group>
      )}
      {own.map(({ index, first }, position) => {
        const free = (own[position - 1]?.last ?? 0) + 1;
        const context = Math.min(first, Math.max(free, first - CONTEXT_LINES));
        return (
          <Fragment key={first}>
            {free < context && <OtherText artifactId={file.id} first={free} last={context - 1} />}
            <BlockCard index={index} context={context} {...shared} />
          </Fragment>
        );
      })}
      {own.slice(-1).map(({ last }) => (
        <OtherText key={last} artifactId={file.id} first={last + 1} />
      ))}
    </Stack>
  );
}
