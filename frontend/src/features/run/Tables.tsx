import { Group, Pagination } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { DataTable } from "@/components/DataTable";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Page";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatValue, plural, type Unit } from "@/lib/format";
import { type Run, revisionOf } from "./queries";
import { SourceLink } from "./SourceLink";
import { describeTrial, type Trial, useScope } from "./scope";

const PAGE_ROWS = 15;

/** The tables of the chosen trial, or else of the first in scope that succeeded. Profiles are drawn instead. */
export function useTables(run: Run) {
  const { trial: chosen, cell } = useScope(run);
  const trial =
    chosen ?? run.trials.find((one) => one.state === "succeeded" && (cell ?? one.cell) === one.cell);
  const { data } = useQuery({
    queryKey: ["run", run.id, "tables", trial?.id, revisionOf(run)],
    queryFn: () =>
      dataOf(api.GET("/api/v1/trials/{trial_id}/tables", { params: { path: { trial_id: trial?.id ?? 0 } } })),
    enabled: trial !== undefined,
    placeholderData: keepPreviousData,
  });
  const tables = data?.filter(({ is_profile }) => !is_profile) ?? [];
  return trial && tables.length > 0 ? { trial, tables } : undefined;
}

export function Tables({ run, trial, tables }: { run: Run; trial: Trial; tables: Schemas["ListedTable"][] }) {
  return (
    <>
      {run.trials.length > 1 && <span className="muted">{describeTrial(run, trial)}</span>}
      {tables.map((table) => (
        <MeasuredTable key={`${table.trial_id} ${table.metric}`} table={table} revision={revisionOf(run)} />
      ))}
    </>
  );
}

function MeasuredTable({ table, revision }: { table: Schemas["ListedTable"]; revision: string }) {
  const [page, setPage] = useState(1);
  const params = {
    path: { trial_id: table.trial_id },
    query: { metric: table.metric, offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS },
  };
  const query = useQuery({
    queryKey: ["table", params, revision],
    queryFn: () => dataOf(api.GET("/api/v1/trials/{trial_id}/table", { params })),
    placeholderData: keepPreviousData,
  });
  return (
    <Section title={table.metric} actions={<SourceLink {...table} />}>
      <Loaded query={query}>
        {({ columns, rows, total }) => (
          <>
            <DataTable
              label={table.metric}
              rows={[...rows.entries()]}
              rowKey={([index]) => index}
              columns={columns.map(({ name, unit }, index) => ({
                title: name,
                isNumber: unit !== null || rows.some((row) => typeof row[index] === "number"),
                cell: ([, row]) => <Cell value={row[index]} unit={unit} />,
              }))}
            />
            {total === 0 && <span className="muted">It has no rows.</span>}
            {total > PAGE_ROWS && (
              <Group justify="space-between">
                <span className="muted">{plural(total, "row")}</span>
                <Pagination
                  size="sm"
                  withControls={false}
                  total={Math.ceil(total / PAGE_ROWS)}
                  value={page}
                  onChange={setPage}
                />
              </Group>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

/** A number without a unit may be a process id, so it is not rounded. */
function Cell({ value, unit }: { value: string | number | null | undefined; unit: Unit }) {
  if (typeof value !== "number") return <span className="prose">{value}</span>;
  if (unit === null) return Number.isInteger(value) ? value : Number(value.toPrecision(6));
  return <span title={`${value} ${unit}`}>{formatValue(value, unit)}</span>;
}
