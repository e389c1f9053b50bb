import { Box, Checkbox, Group, Text, VisuallyHidden } from "@mantine/core";
import { type Column, DataTable } from "@/components/DataTable";
import { Moment } from "@/components/Moment";
import { RunLink } from "@/components/RunLink";
import { Status } from "@/components/Status";
import { Tags } from "@/components/Tags";
import type { Schemas } from "@/lib/api";
import { runName } from "@/lib/runs";
import { BaselineTag } from "./Baseline";
import { type Chosen, chosenColumns, Numbers } from "./chosenColumns";
import { StarButton } from "./StarButton";
import { tellingParams } from "./tellingParams";

type Row = Schemas["HistoryRow"];
type Ticks = { ticked: Row[]; onChange: (ticked: Row[]) => void };
type Props = { label: string; runs: Row[]; chosen?: Chosen; ticks?: Ticks };

function has(runs: Row[], run: Row) {
  return runs.some(({ id }) => id === run.id);
}

function tickColumn(runs: Row[], { ticked, onChange }: Ticks): Column<Row> {
  function box(label: string, some: Row[]) {
    const count = some.filter((run) => has(ticked, run)).length;
    const others = ticked.filter((run) => !has(some, run));
    return (
      <Checkbox
        aria-label={label}
        checked={count === some.length}
        indeterminate={count > 0 && count < some.length}
        onChange={() => onChange(count === some.length ? others : [...others, ...some])}
      />
    );
  }
  return {
    title: "Select",
    header: (
      <>
        <VisuallyHidden>Select</VisuallyHidden>
        {box("Select every run on this page", runs)}
      </>
    ),
    width: 28,
    cell: (run) => box(`Select run ${run.id}`, [run]),
  };
}

export function RunTable({ label, runs, chosen, ticks }: Props) {
  const extra = chosen ? chosenColumns(chosen) : [];
  // The headline numbers make room for those that a person has chosen.
  const hasNumbers = chosen?.columns.some(({ metrics }) => metrics.length > 0);
  return (
    <DataTable
      label={label}
      rows={runs}
      rowKey={(run) => run.id}
      isSelected={ticks && ((run) => has(ticks.ticked, run))}
      columns={[
        ticks ? tickColumn(runs, ticks) : false,
        { title: "Run", width: "45%", cell: (run) => <Description run={run} among={runs} /> },
        { title: "State", cell: (run) => <Status state={run.state} /> },
        !hasNumbers && {
          title: "Results",
          header: (
            <span title="Medians of the trials. A range spans the cells of a sweep.">Results (medians)</span>
          ),
          width: "21%",
          cell: (run) => (run.headline.length ? <Numbers metrics={run.headline} /> : <Cause run={run} />),
        },
        ...extra,
        runs.some(({ hosts }) => hosts.length > 0) && {
          title: "Hosts",
          cell: (run) => (
            <Text lineClamp={2} maw={160}>
              {run.hosts.join(", ")}
            </Text>
          ),
        },
        {
          title: "Started",
          isNumber: true,
          cell: (run) => (
            <>
              <Moment at={run.started_at ?? run.created_at} />
              <Text c="dimmed" fz={12} truncate maw={120} ml="auto">
                {run.user}
              </Text>
            </>
          ),
        },
      ]}
    />
  );
}

function Description({ run, among }: { run: Row; among: Row[] }) {
  return (
    <Group gap={6} wrap="nowrap" ml={-6} miw={190}>
      <StarButton runId={run.id} starred={run.starred} />
      <Box flex={1} miw={0}>
        <Text component="div" lineClamp={1} style={{ wordBreak: "break-all" }}>
          <Text span fw={500} mr={8}>
            <RunLink id={run.id}>
              <span className="muted">#{run.id}</span> {runName(run)}
            </RunLink>
          </Text>
          {run.title && <span className="muted">{run.experiment}</span>}
        </Text>
        {/* Tags that do not fit wrap out of sight, so that rows keep one height. A long one must not widen the column. */}
        <Box mah={22} style={{ overflow: "hidden", contain: "inline-size" }}>
          <Tags pairs={{ ...run.labels, ...tellingParams(run, among) }} />
        </Box>
      </Box>
      {run.baseline && <BaselineTag />}
    </Group>
  );
}

function Cause({ run }: { run: Row }) {
  return (
    <Text c="dimmed" fz={12} lineClamp={2} maw={300} className="prose">
      {run.error?.split("\n")[0]}
    </Text>
  );
}
