import { Group, Progress, SimpleGrid, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type Column, DataTable } from "@/components/DataTable";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { RunLink } from "@/components/RunLink";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatValue } from "@/lib/format";
import { Retention } from "./Retention";
import { Trash } from "./Trash";

const LOW_BYTES = 2 ** 30;

export function Storage() {
  const retention = useQuery({
    queryKey: ["retention"],
    queryFn: () => dataOf(api.GET("/api/v1/storage/retention")),
    refetchInterval: ({ state }) => (state.data?.working ? 1000 : false),
  });
  // Sizes are asked for again whenever retention has finished a pass.
  const pass = retention.data?.applied_at ?? null;
  const usage = useQuery({
    queryKey: ["storage", pass],
    queryFn: () => dataOf(api.GET("/api/v1/storage")),
    enabled: !retention.isPending,
    placeholderData: (last) => last,
    refetchOnWindowFocus: false,
  });
  return (
    <Stack gap="lg">
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        <Section title="Database" about={usage.data && totals(usage.data)}>
          <Loaded query={usage}>{(found) => <Parts usage={found} />}</Loaded>
        </Section>
        <Loaded query={retention}>
          {(rules) => (
            <Stack gap="lg">
              <Retention rules={rules} />
              <Trash rules={rules} unusedBytes={usage.data?.unused_bytes ?? 0} />
            </Stack>
          )}
        </Loaded>
      </SimpleGrid>
      {usage.data && <Largest usage={usage.data} />}
    </Stack>
  );
}

function totals({ bytes, free_bytes }: Schemas["StorageOut"]): string {
  const free = free_bytes === null ? "" : `, and ${formatValue(free_bytes, "B")} free on its disk`;
  return `${formatValue(bytes, "B")} in all${free}.`;
}

function sizeColumns<Row extends { bytes: number }>(rows: readonly Row[]): Column<Row>[] {
  const most = Math.max(1, ...rows.map(({ bytes }) => bytes));
  return [
    { title: "Size", isNumber: true, width: 80, cell: ({ bytes }) => formatValue(bytes, "B") },
    {
      title: "Share of the largest",
      header: null,
      width: "22%",
      cell: ({ bytes }) => <Progress value={(100 * bytes) / most} size="sm" aria-hidden />,
    },
  ];
}

function Parts({ usage }: { usage: Schemas["StorageOut"] }) {
  return (
    <>
      {usage.free_bytes !== null && usage.free_bytes < LOW_BYTES && (
        <Notice tone="bad">The disk is nearly full. Free some space on the server, or enlarge it.</Notice>
      )}
      <DataTable
        label="Parts of the database"
        rows={usage.parts}
        rowKey={({ name }) => name}
        columns={[{ title: "Part", cell: ({ name }) => name }, ...sizeColumns(usage.parts)]}
      />
    </>
  );
}

function Largest({ usage: { experiments, runs } }: { usage: Schemas["StorageOut"] }) {
  if (!runs.length) return <Empty title="No runs yet">The largest will be listed here.</Empty>;
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
      <Section title="Largest experiments" about="Their artifacts, series and histograms, as stored.">
        <DataTable
          label="Largest experiments"
          rows={experiments}
          rowKey={({ name }) => name}
          columns={[
            {
              title: "Experiment",
              cell: ({ name }) => (
                <Link to="/history" search={{ experiment: name }} style={{ overflowWrap: "anywhere" }}>
                  {name}
                </Link>
              ),
            },
            { title: "Runs", isNumber: true, cell: ({ runs }) => runs.toLocaleString("en-US") },
            ...sizeColumns(experiments),
          ]}
        />
      </Section>
      <Section title="Largest runs" about="A file that several runs use counts for each.">
        <DataTable
          label="Largest runs"
          rows={runs}
          rowKey={({ id }) => id}
          columns={[
            {
              title: "Run",
              cell: ({ id, title, experiment, trashed_at }) => (
                <Group gap="0 6px" style={{ overflowWrap: "anywhere" }}>
                  <RunLink id={id}>{`${id} · ${title || experiment}`}</RunLink>
                  {trashed_at && <span className="muted">in the trash</span>}
                </Group>
              ),
            },
            ...sizeColumns(runs),
          ]}
        />
      </Section>
    </SimpleGrid>
  );
}
