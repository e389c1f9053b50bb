import { Group, NativeSelect } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { DataTable } from "@/components/DataTable";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { MetricName } from "@/components/MetricName";
import { SearchInput } from "@/components/SearchInput";
import type { Schemas } from "@/lib/api";
import { formatPairs, formatRange, formatValue } from "@/lib/format";
import { useUrlState } from "@/lib/useUrlState";
import { type Run, summaryQuery } from "./queries";
import { SourceLink } from "./SourceLink";
import { useScope } from "./scope";

export function Metrics({ run }: { run: Run }) {
  return (
    <Loaded query={useQuery(summaryQuery(run))}>
      {({ cells }) => <CellMetrics run={run} cells={cells} />}
    </Loaded>
  );
}

function CellMetrics({ run, cells }: { run: Run; cells: Schemas["CellSummaryOut"][] }) {
  const scope = useScope(run);
  const url = useUrlState();
  const words = url.one("filter") ?? "";
  const cell = cells.find((other) => other.cell === scope.cell) ?? cells[0];
  if (!cell?.metrics.length) {
    return (
      <Empty title="Nothing is measured here">
        Metrics come from trials that succeed. Steps shows what each one printed.
      </Empty>
    );
  }
  const isRepeated = cell.trials > 1;
  return (
    <>
      <Group gap="xs">
        <SearchInput
          label="Filter metrics"
          placeholder="Filter metrics"
          w={260}
          text={words}
          onSearch={(filter) => url.set({ filter }, { replace: true })}
        />
        {cells.length > 1 && (
          <NativeSelect
            aria-label="Cell"
            value={String(cell.cell)}
            data={cells.map((other) => ({ value: String(other.cell), label: formatPairs(other.params) }))}
            onChange={(event) => scope.choose({ cell: Number(event.currentTarget.value) })}
          />
        )}
      </Group>
      <DataTable
        label="Metrics"
        rows={cell.metrics.filter(({ metric }) => metric.toLowerCase().includes(words.toLowerCase()))}
        rowKey={({ metric, unit }) => `${metric} ${unit}`}
        columns={[
          { title: "Metric", width: "36%", cell: ({ metric }) => <MetricName metric={metric} /> },
          {
            title: isRepeated ? "Median" : "Value",
            isNumber: true,
            cell: ({ median, unit }) => (
              <span title={`${median} ${unit ?? ""}`}>{formatValue(median, unit)}</span>
            ),
          },
          isRepeated && {
            title: "Range",
            isNumber: true,
            cell: ({ min, max, unit }) => formatRange(min, max, unit),
          },
          isRepeated && { title: "Trials", isNumber: true, cell: ({ n }) => n },
          { title: "Better", isNumber: true, cell: ({ better }) => <span className="muted">{better}</span> },
          { title: "Source", isNumber: true, cell: (metric) => <SourceLink {...metric} /> },
        ]}
      />
    </>
  );
}
