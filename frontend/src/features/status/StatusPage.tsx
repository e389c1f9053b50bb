import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type Column, DataTable } from "@/components/DataTable";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Properties } from "@/components/Properties";
import { Status } from "@/components/Status";
import { Ticked } from "@/components/Ticked";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatDuration, plural } from "@/lib/format";

type Process = Schemas["ProcessOut"];

const KINDS: Record<Process["kind"], string> = {
  "run-worker": "Run worker",
  "parse-worker": "Parse worker",
  scheduler: "Scheduler",
};

const QUEUE_COLUMNS: Column<Schemas["Queue"]>[] = [
  { title: "Queue", cell: ({ name }) => name },
  {
    title: "Work",
    cell: ({ kind, hosts }) => (kind === "parse" ? "Parsing" : `Runs on ${plural(hosts, "host")}`),
  },
  {
    title: "Workers",
    cell: ({ workers }) =>
      workers ? <Status state="succeeded" label={String(workers)} /> : <Status state="failed" label="None" />,
  },
  { title: "Under way", isNumber: true, cell: ({ working }) => working },
  { title: "Waiting", isNumber: true, cell: ({ waiting }) => waiting },
  {
    title: "Longest wait",
    isNumber: true,
    cell: ({ longest_wait }) => (longest_wait === null ? "–" : formatDuration(longest_wait)),
  },
];

const PROCESS_COLUMNS: Column<Process>[] = [
  { title: "Process", cell: ({ kind }) => <span className="nowrap">{KINDS[kind]}</span> },
  {
    title: "Machine",
    cell: ({ machine, pid }) => (
      <span className="prose">
        {machine} <span className="muted nowrap">pid {pid}</span>
      </span>
    ),
  },
  { title: "Queues", cell: ({ queues }) => queues.join(", ") || "–" },
  { title: "Version", cell: ({ version }) => version },
  { title: "Started", cell: ({ started_at }) => <Moment at={started_at} /> },
  { title: "Busy", isNumber: true, cell: ({ busy, slots }) => (slots ? `${busy} of ${slots}` : "–") },
];

export function StatusPage() {
  const query = useQuery({
    queryKey: ["status"],
    queryFn: () => dataOf(api.GET("/api/v1/status")),
    refetchInterval: 3000,
  });
  return (
    <Page title="Status" about="The processes behind Tailbook, and the work that waits for them.">
      <Loaded query={query}>
        {(status) => (
          <>
            {status.faults.map(({ severity, message, mend }) => (
              <Notice key={message} tone={severity === "error" ? "bad" : "warn"} title={message}>
                <Ticked text={mend} />
              </Notice>
            ))}
            {status.faults.length === 0 && !query.error && (
              <Notice tone="good">Every queue has a worker, and the scheduler is running.</Notice>
            )}
            <Section title="Queues" about={<Link to="/queue">See each run that is running or waiting</Link>}>
              <DataTable
                label="Queues"
                rows={status.queues}
                rowKey={({ kind, name }) => `${kind} ${name}`}
                columns={QUEUE_COLUMNS}
              />
            </Section>
            <Section title="Workers and schedulers">
              {status.processes.length ? (
                <DataTable
                  label="Workers and schedulers"
                  rows={status.processes}
                  rowKey={({ id }) => id}
                  columns={PROCESS_COLUMNS}
                />
              ) : (
                <Empty title="None is running">Each appears here within seconds of its start.</Empty>
              )}
            </Section>
            <Section title="Services">
              <Properties
                items={{
                  API: <Status state="succeeded" label={`Tailbook ${status.version}`} />,
                  PostgreSQL: (
                    <Status
                      state="succeeded"
                      label={`Version ${status.postgres_version}, ${status.connections} of ${status.max_connections} connections`}
                    />
                  ),
                  Redis: status.redis_answers ? (
                    <Status state="succeeded" label="Answering" />
                  ) : (
                    <Status state="failed" label="Not answering" />
                  ),
                }}
              />
              <Text c="dimmed">
                <Ticked text="On the server, `tailbook doctor` also checks the settings, the key and the disk." />
              </Text>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
