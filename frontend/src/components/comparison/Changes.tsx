import { Button, Group, NativeSelect, Text } from "@mantine/core";
import { type ReactNode, useMemo, useState } from "react";
import { type Column, DataTable } from "@/components/DataTable";
import { MetricName } from "@/components/MetricName";
import { Section } from "@/components/Page";
import { SearchInput } from "@/components/SearchInput";
import { Status, toneOf } from "@/components/Status";
import { Tags } from "@/components/Tags";
import { formatChange, formatValue, plural } from "@/lib/format";
import { Evidence } from "./Evidence";
import { describeInterval, describeP, type Filter, filtered, type Line, linesOf, type Row } from "./lines";
import { SideName } from "./SideName";
import type { Side } from "./sides";

const FIRST_ROWS = 6;
const MOST_FIRST_ROWS = 12;
const MORE_ROWS = 100;
const KINDS = { "": "All rows", primary: "Primary", worse: "Regressions", better: "Improvements" };

type Props = {
  sides: Side[];
  filter: Filter;
  onFilter: (filter: Filter) => void;
  actions?: ReactNode;
  trialActions?: (line: Line) => ReactNode;
};

/** A note that every row has is said once. */
function sharedNote(lines: Line[]) {
  const notes = new Set(lines.flatMap(({ items }) => [...items.values()].map(({ note }) => note)));
  return notes.size === 1 ? [...notes][0] : null;
}

export function Changes({ sides, filter, onFilter, actions, trialActions }: Props) {
  const [base, ...candidates] = sides;
  const [more, setMore] = useState(0);
  const all = useMemo(() => linesOf(sides), [sides]);
  const { only, text } = filter;
  const lines = useMemo(() => filtered(all, { only, text }), [all, only, text]);
  if (!base || !all.length) return null;
  const wanted = only || text ? lines : lines.filter(({ first }) => first.primary);
  const shown = lines.slice(0, Math.max(FIRST_ROWS, Math.min(wanted.length, MOST_FIRST_ROWS)) + more);
  const note = sharedNote(lines);
  const filters = all.length > FIRST_ROWS && (
    <>
      <SearchInput
        label="Filter the rows"
        placeholder="Metric or cell"
        w={160}
        text={text}
        onSearch={(text = "") => onFilter({ only, text })}
      />
      <NativeSelect
        aria-label="Rows to show"
        value={filter.only}
        data={Object.entries(KINDS).map(([value, name]) => ({
          value,
          label: `${name} (${filtered(all, { only: value, text: "" }).length})`,
        }))}
        onChange={(event) => onFilter({ ...filter, only: event.currentTarget.value })}
      />
    </>
  );
  return (
    <Section
      title="Changes"
      about={`Metrics in bold decide the verdict. Values are the tested means, not the runs' medians. ${note ?? ""}`}
      actions={
        <>
          {filters}
          {actions}
        </>
      }
    >
      <DataTable
        label="Changes"
        rows={shown}
        rowKey={({ key }) => key}
        columns={[
          {
            title: "Metric",
            cell: ({ first }) => (
              <>
                <Text span fw={first.primary ? 650 : 400} mr={6}>
                  <MetricName metric={first.metric} />
                </Text>
                <Tags pairs={first.params} />
                {!note && candidates.length === 1 && (
                  <Text c="dimmed" fz={12}>
                    {first.note}
                  </Text>
                )}
              </>
            ),
          },
          {
            title: base.selector,
            header: <SideName side={base} />,
            isNumber: true,
            cell: ({ first }) => formatValue(first.base, first.unit),
          },
          ...(candidates.length === 1
            ? detailedColumns(candidates[0] as Side, lines)
            : candidates.map(compactColumn)),
        ]}
      />
      {(more > 0 || shown.length < lines.length || !lines.length) && (
        <Group gap="xs">
          <Text c="dimmed">
            {lines.length ? `${shown.length} of ${plural(lines.length, "row")}` : "No row matches."}
          </Text>
          {shown.length < lines.length && (
            <Button size="compact-xs" onClick={() => setMore(more + MORE_ROWS)}>
              Show more
            </Button>
          )}
          {more > 0 && (
            <Button size="compact-xs" onClick={() => setMore(0)}>
              Show fewer
            </Button>
          )}
        </Group>
      )}
      <Evidence lines={lines} sides={sides} trialActions={trialActions} />
    </Section>
  );
}

function detailedColumns(side: Side, lines: Line[]): (Column<Line> | false)[] {
  const isTested = lines.some(({ first }) => first.p !== null);
  return [
    {
      title: side.selector,
      header: <SideName side={side} />,
      isNumber: true,
      cell: ({ first }) => formatValue(first.candidate, first.unit),
    },
    {
      title: "Change",
      header: isTested ? (
        <>
          Change
          <br />
          95% interval
        </>
      ) : undefined,
      isNumber: true,
      cell: ({ first }) => (
        <>
          <Change row={first} />
          <Text c="dimmed" fz={12}>
            {describeInterval(first)}
          </Text>
        </>
      ),
    },
    isTested && { title: "p", isNumber: true, isDetail: true, cell: ({ first }) => describeP(first.p) },
    {
      title: "Samples",
      header: "n",
      isNumber: true,
      isDetail: true,
      cell: ({ first }) => first.n.join(" + "),
    },
    { title: "Verdict", cell: ({ first }) => <Status state={first.verdict} /> },
  ];
}

function compactColumn(side: Side): Column<Line> {
  return {
    title: side.selector,
    header: <SideName side={side} />,
    isNumber: true,
    cell({ items }) {
      const row = items.get(side);
      if (!row) return <span className="muted">not measured</span>;
      const details = [
        row.verdict,
        describeInterval(row),
        row.p !== null && `p ${describeP(row.p)}`,
        `samples ${row.n.join(" + ")}`,
        row.note,
      ];
      return (
        <div title={details.filter(Boolean).join(" · ")}>
          {formatValue(row.candidate, row.unit)}
          <Text fz={12}>
            <Change row={row} /> {row.verdict !== "inconclusive" && <Status state={row.verdict} iconOnly />}
          </Text>
        </div>
      );
    },
  };
}

/** Coloured only where the server is sure. */
function Change({ row: { change, verdict } }: { row: Row }) {
  const tone = toneOf(verdict);
  return (
    <Text span inherit fw={500} data-tone={tone} c={tone === "quiet" ? undefined : "var(--tone)"}>
      {change === null ? "–" : formatChange(change)}
    </Text>
  );
}
