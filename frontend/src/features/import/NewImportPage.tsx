import {
  Autocomplete,
  Button,
  FileButton,
  Group,
  Pill,
  Progress,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Upload } from "lucide-react";
import { useRef, useState } from "react";
import { Empty } from "@/components/Empty";
import { Form, type Typed } from "@/components/Form";
import { Page } from "@/components/Page";
import { ApiError, api, dataOf } from "@/lib/api";
import { formatValue } from "@/lib/format";
import { experimentsQuery } from "@/lib/queries";
import { useHasRole } from "@/lib/session";
import { ArchiveButton } from "./ArchiveButton";
import { droppedFiles, type Files, uploadAll } from "./files";
import classes from "./import.module.css";

const ABOUT = "Tailbook finds each tool's output in a terminal, a lab note or a thread. You check it next.";
const FORMATS =
  "fio, pgbench, psql, EXPLAIN, sysbench, YCSB, cockroach workload, Go benchmarks, benchstat, bpftrace, " +
  "BCC, strace, perf trace, iostat, iotop, HdrHistogram, Prometheus, Datadog, or a plain table";
const FILES_SHOWN = 12;

export function NewImportPage() {
  const isMember = useHasRole("member");
  return (
    <Page title="Import" about={ABOUT} actions={isMember && <ArchiveButton />}>
      {isMember ? (
        <ImportForm />
      ) : (
        <Empty title="Viewers cannot import">Ask an admin for the member role.</Empty>
      )}
    </Page>
  );
}

function ImportForm() {
  const navigate = useNavigate();
  const experiments = useQuery(experimentsQuery).data ?? [];
  const [files, setFiles] = useState<Files>({});
  const [sent, setSent] = useState<number>();
  const [isDragging, setDragging] = useState(false);
  const forgetPicked = useRef<() => void>(null);
  const add = (more: Files) => setFiles((old) => ({ ...old, ...more }));
  const chosen = Object.entries(files);

  async function send(typed: Typed) {
    const text = typed("text");
    let name = "pasted.txt";
    while (name in files) name = `more-${name}`;
    const all = text.trim() ? { [name]: new File([text], name), ...files } : files;
    if (!Object.keys(all).length) throw new ApiError("Paste some text, or add a file.", 422);
    const body = {
      experiment: typed("experiment").trim(),
      title: typed("title"),
      measured_at: typed("measured_at") ? new Date(`${typed("measured_at")}T00:00`).toISOString() : null,
      files: await uploadAll(all, setSent).finally(() => setSent(undefined)),
    };
    return dataOf(
      api.POST("/api/v1/imports", { body, params: { query: { wait: 3, measurements: "none" } } }),
    );
  }

  function hover(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") void droppedFiles(event.dataTransfer).then(add);
  }
  // On the whole window, since the browser would open a file that is dropped beside the field.
  useWindowEvent("dragover", hover);
  useWindowEvent("dragleave", hover);
  useWindowEvent("drop", hover);

  return (
    <Form
      submitLabel="Find results"
      send={send}
      onDone={({ id }) => navigate({ to: "/imports/$id", params: { id: String(id) } })}
    >
      {(field) => (
        <>
          <Textarea
            {...field("text")}
            aria-label="Text"
            placeholder={`Paste here, or drop files, folders or archives.\n\n${FORMATS}`}
            className={`mono ${classes.paste}`}
            mod={{ dragging: isDragging }}
            spellCheck={false}
            autoFocus
          />
          <Group gap="xs">
            <FileButton
              multiple
              resetRef={forgetPicked}
              onChange={(picked) => {
                add(Object.fromEntries(picked.map((file) => [file.name, file])));
                forgetPicked.current?.(); // or else a file that is removed could not be picked again
              }}
              inputProps={{ "aria-label": "Add files" }}
            >
              {(props) => (
                <Button {...props} leftSection={<Upload />}>
                  Add files
                </Button>
              )}
            </FileButton>
            {chosen.slice(0, FILES_SHOWN).map(([name, file]) => (
              <Pill
                key={name}
                bg="var(--selected)"
                withRemoveButton
                removeButtonProps={{ "aria-label": `Remove ${name}`, "aria-hidden": false, tabIndex: 0 }}
                onRemove={() => setFiles(({ [name]: _, ...rest }) => rest)}
              >
                {name} · {formatValue(file.size, "B")}
              </Pill>
            ))}
            <Text c="dimmed">
              {chosen.length > FILES_SHOWN && `and ${chosen.length - FILES_SHOWN} more`}
              {!chosen.length && "Up to 8 GiB each; .gz, .zst, .tar and .zip are unpacked."}
            </Text>
          </Group>
          <Group gap="xs" align="start">
            <Autocomplete
              {...field("experiment")}
              label="Experiment"
              placeholder="A new or an existing name"
              required
              withAsterisk={false}
              w={240}
              data={experiments.map(({ name }) => name)}
            />
            <TextInput {...field("title")} label="Title" placeholder="Optional" w={320} />
            <TextInput {...field("measured_at")} label="Date measured" type="date" />
          </Group>
          {sent !== undefined && <Progress value={100 * sent} aria-label="Uploaded" />}
        </>
      )}
    </Form>
  );
}
