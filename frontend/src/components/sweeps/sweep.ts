/** Words and rows for a reply of GET /sweep. */

import type { Row } from "@/components/charts/download";
import { heading } from "@/components/charts/rows";
import type { Schemas } from "@/lib/api";
import { formatRange, formatValue, plural, type Unit } from "@/lib/format";

export type Sweep = Schemas["SweepOut"];
export type Panel = Schemas["SweepPanel"];
export type Point = Schemas["SweepPoint"];
export type Dimension = Schemas["SweepDimension"];

export const VIEWS: Record<Sweep["view"], string> = {
  lines: "Lines",
  heatmap: "Heat map",
  table: "Table",
  load: "Throughput and latency",
  tradeoff: "Trade-off",
};

export function nameOf(dimension: Pick<Dimension, "name"> | null): string {
  return dimension?.name.replace(/^@/, "") ?? "";
}

/** `fio.latency.p99{op=read}` is `latency.p99 read`. */
export function shortName(metric: string): string {
  return metric.replace(/^[^.{]+\./, "").replace(/\{(?:op=)?(.*)\}$/s, " $1");
}

export function titleOf({ view, metrics, x }: Sweep): string {
  const names = metrics.map(({ metric }) => shortName(metric));
  // What is drawn upwards comes first.
  if (view === "load") return names.toReversed().join(" against ");
  return view === "tradeoff" ? names.join(" against ") : `${names.join(" / ")} by ${nameOf(x)}`;
}

/** The query that asks for exactly this view. */
export function choicesOf({ view, x, colour, facet, at, metrics }: Sweep) {
  return {
    view,
    x: x?.name,
    colour: colour?.name ?? "",
    facet: facet?.name ?? "",
    at: Object.entries(at).map((pair) => pair.join("=")),
    metric: metrics.map(({ metric }) => metric),
  };
}

export function describeValue(value: Point["values"][number] | undefined, unit: Unit): string {
  if (!value) return "not measured";
  const { low, high, n } = value;
  const interval = low === null || high === null ? "" : `95%: ${formatRange(low, high, unit)}, `;
  return `${formatValue(value.value, unit)} (${interval}${plural(n, "sample")})`;
}

export function sweepRows({ x, colour, facet, metrics }: Sweep, panel: Panel): Row[] {
  const roles = [x, colour].filter((role) => role !== null);
  return [
    [
      ...(facet ? ["Panel"] : []),
      "Cell",
      ...roles.map(nameOf),
      ...metrics.flatMap(({ metric, unit }) => [
        heading(metric, unit),
        `${metric} low`,
        `${metric} high`,
        `${metric} n`,
      ]),
      "Failed trials",
      "Marks",
    ],
    ...panel.points.map((point) => [
      ...(facet ? [panel.label] : []),
      point.label,
      ...roles.map((role) => role.values[role === x ? point.x : point.colour]),
      ...point.values.flatMap((value) => [value?.value, value?.low, value?.high, value?.n]),
      point.failed,
      point.marks.join(" "),
    ]),
  ];
}
