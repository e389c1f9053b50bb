import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Dialog } from "@/components/Dialog";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { UploadButton } from "@/components/UploadButton";
import { API_ROOT, api, dataOf, type Schemas, uploadFile } from "@/lib/api";
import { useHasRole } from "@/lib/session";

type Original = Schemas["ExperimentOut"];
type Props = {
  name: string;
  sha256: string | undefined;
  original: Original | undefined;
  /** Absent where the spec is read-only. */
  onChange: ((sha256: string) => void) | undefined;
};

const MOST_BYTES_SHOWN = 256 * 1024;

/** Null for what is large or is no UTF-8 text, which an edit would damage. */
async function textOf({ name, version, files }: Original, path: string): Promise<string | null> {
  const sha256 = files[path] as string;
  const { size } = await dataOf(api.GET("/api/v1/files/{sha256}", { params: { path: { sha256 } } }));
  if (size > MOST_BYTES_SHOWN) return null;
  if (size === 0) return "";
  const params = { path: { name }, query: { path, version: version.number } };
  const bytes = await dataOf(api.GET("/api/v1/experiments/{name}/file", { params, parseAs: "arrayBuffer" }));
  const text = new TextDecoder().decode(bytes);
  return text.includes("\0") || text.includes("\uFFFD") ? null : text;
}

/** One of a spec's `files`, to read, edit or replace. */
export function SpecFile({ name, sha256, original, onChange }: Props) {
  const [opened, { open, close }] = useDisclosure();
  const [edited, setEdited] = useState<{ sha256: string; text: string }>();
  const isOriginal = sha256 !== undefined && sha256 === original?.files[name];
  const typed = sha256 === undefined ? "" : sha256 === edited?.sha256 ? edited.text : undefined;
  const stored = useQuery({
    queryKey: ["file", original?.files[name]],
    queryFn: () => textOf(original as Original, name),
    enabled: opened && isOriginal,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const mayOpen = useHasRole("member") && (isOriginal || typed !== undefined);
  const save = useMutation({
    mutationFn: (text: string) => uploadFile(new File([text], name)),
    onSuccess(file, text) {
      setEdited({ sha256: file.sha256, text });
      onChange?.(file.sha256);
      close();
    },
  });
  const editor = (text: string) => (
    <Stack
      component="form"
      gap="xs"
      align="end"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(String(new FormData(event.target as HTMLFormElement).get("text")));
      }}
    >
      <Textarea
        name="text"
        aria-label="Content"
        className="mono"
        w="100%"
        rows={26}
        wrap="off"
        spellCheck={false}
        defaultValue={text}
        readOnly={!onChange}
      />
      {save.error && <Notice tone="bad">{save.error.message}</Notice>}
      {onChange && (
        <Button type="submit" variant="filled" loading={save.isPending}>
          Use this text
        </Button>
      )}
    </Stack>
  );
  const query = new URLSearchParams({ path: name, version: String(original?.version.number) });
  const download = (
    <Text>
      This file is large, or is not text.{" "}
      <a href={`${API_ROOT}/experiments/${original?.name}/file?${query}`} download>
        Download it
      </a>
    </Text>
  );
  const verb = onChange ? "Edit" : "View";
  return (
    <Stack gap={4} role="group" aria-label={name}>
      <div>
        <Text fw={500} className="prose">
          {name}
        </Text>
        <Text c="dimmed" fz={12}>
          {sha256 ? `SHA-256 ${sha256.slice(0, 12)}` : "Not uploaded yet"}
        </Text>
      </div>
      <Group gap="xs">
        {mayOpen && <Button onClick={open}>{verb}</Button>}
        {onChange && (
          <UploadButton
            label={`Upload ${name.split("/").at(-1)}`}
            onUploaded={(_, uploaded) => onChange(uploaded)}
          />
        )}
      </Group>
      <Dialog opened={opened} onClose={close} title={name} size="60rem">
        {typed !== undefined ? (
          editor(typed)
        ) : (
          <Loaded query={stored}>{(text) => (text === null ? download : editor(text))}</Loaded>
        )}
      </Dialog>
    </Stack>
  );
}
