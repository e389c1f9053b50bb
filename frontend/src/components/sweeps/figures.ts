/** A metric against parameters: as lines with confidence bands, or as a heat map. */

import type { Data } from "plotly.js";
import { axisTitle, scaleAxis } from "@/components/charts/axes";
import type { Figure } from "@/components/charts/figure";
import { band, frameLayout, type Range } from "@/components/charts/frame";
import { groupColour, heatScale } from "@/components/charts/palette";
import { escapeLabel } from "@/components/charts/plotly";
import { formatValue } from "@/lib/format";
import type { Scheme } from "@/lib/useScheme";
import {
  type Dimension,
  describeValue,
  nameOf,
  type Panel,
  type Point,
  type Sweep,
  shortName,
} from "./sweep";

export type Scales = { scheme: Scheme; logX: boolean; logY: boolean };

const MOST_TICKS = 14;
const TICK_CHARACTERS = 22;
const LABELLED_CELLS = 150;
const WIDE_RANGE = 8;
const WIDE_TIMES = 50;

/** Of every panel, so that all share their axes. */
export function valuesOf(sweep: Sweep, metric: number): number[] {
  return sweep.panels.flatMap(({ points }) => points.flatMap(({ values }) => values[metric]?.value ?? []));
}

export function metricAxis(sweep: Sweep, metric: number, log: boolean, fromZero = true) {
  const { metric: name = "", unit = null } = sweep.metrics[metric] ?? {};
  const values = valuesOf(sweep, metric);
  const { size, layout } = scaleAxis({ title: shortName(name), unit, log, ticks: null }, values);
  // An interval from two samples can dwarf the values, so the range is that of the values and some room.
  const shown =
    layout.type === "log"
      ? values.filter((value) => value > 0).map(Math.log10)
      : [...(fromZero ? [0] : []), ...values.map((value) => value / size)];
  const [low, high] = [Math.min(...shown), Math.max(...shown)];
  const room = (high - low || Math.abs(high) || 1) * 0.14;
  const range: Range = [low === 0 && layout.type !== "log" ? 0 : low - room, high + room];
  return { size, unit, layout: { ...layout, range } };
}

/** Latency under rising load spans decades, and a linear scale would show only the last. */
export function spansDecades(sweep: Sweep, metric: number): boolean {
  const values = valuesOf(sweep, metric);
  const least = Math.min(...values);
  return sweep.metrics[metric]?.unit === "s" && least > 0 && Math.max(...values) > least * WIDE_TIMES;
}

export function byColour(panel: Panel): [number, Point[]][] {
  return [...new Set(panel.points.map(({ colour }) => colour))].map((colour) => [
    colour,
    panel.points.filter((point) => point.colour === colour),
  ]);
}

export function colourName({ colour }: Sweep, index: number): string {
  return escapeLabel(colour?.values[index] ?? "");
}

/** Negative numbers, such as -1 for unlimited, are codes more often than amounts. */
export function isScale({ numbers }: Dimension): boolean {
  return numbers?.every((number) => number >= 0) ?? false;
}

export function suitsLog(dimension: Dimension): boolean {
  const [first = 0, last = 0] = [dimension.numbers?.[0], dimension.numbers?.at(-1)];
  return first > 0 && last / first >= WIDE_RANGE && dimension.values.length > 2;
}

export function clipped(text: string): string {
  return text.length > TICK_CHARACTERS ? `${text.slice(0, TICK_CHARACTERS - 1)}…` : text;
}

function parameterAxis(dimension: Dimension, positions: number[]) {
  const thinned = <T>(all: T[]) => all.filter((_, index) => index % Math.ceil(all.length / MOST_TICKS) === 0);
  return {
    title: axisTitle(nameOf(dimension)),
    tickvals: thinned(positions),
    ticktext: thinned(dimension.values).map((text) => escapeLabel(clipped(text))),
  };
}

/** Error bars for the values' intervals, in multiples of `size`. */
export function whiskers(values: (Point["values"][number] | undefined)[], size: number) {
  const reach = (end: "low" | "high") =>
    values.map((value) => (value ? Math.abs((value[end] ?? value.value) - value.value) / size : 0));
  return { type: "data", array: reach("high"), arrayminus: reach("low"), width: 0 } as const;
}

export function linesFigure(
  sweep: Sweep,
  x: Dimension,
  panel: Panel,
  metric: number,
  scales: Scales,
): Figure {
  const positions = (isScale(x) && x.numbers) || [...x.values.keys()];
  const y = metricAxis(sweep, metric, scales.logY);
  const lines = byColour(panel);
  const data = lines.flatMap(([colour, points], order): Data[] => {
    const color = groupColour(colour, scales.scheme);
    const at = new Map(points.map((point) => [point.x, point]));
    const values = positions.map((_, index) => at.get(index)?.values[metric]);
    const scaled = (value: number | null | undefined) => (typeof value === "number" ? value / y.size : null);
    // Names have no order for a line to follow, so their dots stand side by side.
    const shift = x.ordered ? 0 : (order - (lines.length - 1) / 2) * Math.min(0.12, 0.7 / lines.length);
    const stretches = x.ordered ? withIntervals(values).filter((stretch) => stretch.length > 1) : [];
    const banded = new Set(stretches.flat());
    const unbanded = values.map((value, index) => (banded.has(index) ? null : value));
    const ends = (stretch: number[], end: "low" | "high") =>
      stretch.map((index) => scaled(values[index]?.[end]) as number);
    return [
      ...stretches.map((stretch) =>
        band(
          stretch.map((index) => positions[index] as number),
          ends(stretch, "low"),
          ends(stretch, "high"),
          color,
        ),
      ),
      {
        type: "scatter",
        mode: x.ordered ? "lines+markers" : "markers",
        name: colourName(sweep, colour),
        showlegend: sweep.colour !== null,
        x: positions.map((position) => position + shift),
        y: values.map((value) => scaled(value?.value)),
        error_y: { ...whiskers(unbanded, y.size), color, thickness: 1.4 },
        text: values.map(
          (value, index) => `${escapeLabel(at.get(index)?.label ?? "")}<br>${describeValue(value, y.unit)}`,
        ),
        hovertemplate: "%{text}<extra></extra>",
        line: { color, width: 1.6 },
        marker: { color, size: 7 },
        cliponaxis: false,
      },
    ];
  });
  const type = scales.logX && isScale(x) ? "log" : "linear";
  const range = isScale(x) ? {} : { range: [-0.5, positions.length - 0.5] as Range };
  return {
    data,
    layout: frameLayout(scales.scheme, { ...parameterAxis(x, positions), type, ...range }, y.layout),
  };
}

/** Runs of neighbouring values that have an interval. A band never bridges a gap. */
function withIntervals(values: (Point["values"][number] | undefined)[]): number[][] {
  const stretches: number[][] = [[]];
  for (const [index, value] of values.entries()) {
    if (value && value.low !== null) stretches.at(-1)?.push(index);
    else stretches.push([]);
  }
  return stretches;
}

export function heatFigure(sweep: Sweep, x: Dimension, panel: Panel, metric: number, scheme: Scheme): Figure {
  const rows = sweep.colour ?? { name: "", values: [""], ordered: false, numbers: null };
  const unit = sweep.metrics[metric]?.unit ?? null;
  const at = new Map(panel.points.map((point) => [`${point.x} ${point.colour}`, point]));
  const grid = <T>(of: (point: Point | undefined) => T) =>
    rows.values.map((_, row) => x.values.map((_, column) => of(at.get(`${column} ${row}`))));
  const values = valuesOf(sweep, metric);
  const [columnsAt, rowsAt] = [[...x.values.keys()], [...rows.values.keys()]];
  const level = spansDecades(sweep, metric) ? Math.log10 : (value: number) => value;
  const ends = [Math.min(...values), Math.max(...values)] as Range;
  const heat = {
    type: "heatmap",
    x: columnsAt,
    y: rowsAt,
    z: grid((point) => (point?.values[metric] ? level(point.values[metric].value) : null)),
    text: grid((point) =>
      point?.values[metric] ? formatValue(point.values[metric].value, unit).replace(" ops/s", "") : "",
    ),
    texttemplate: columnsAt.length * rowsAt.length <= LABELLED_CELLS ? "%{text}" : "",
    hovertext: grid(
      (point) => `${escapeLabel(point?.label ?? "")}<br>${describeValue(point?.values[metric], unit)}`,
    ),
    hovertemplate: "%{hovertext}<extra></extra>",
    hoverongaps: false,
    zmin: level(ends[0]),
    zmax: level(ends[1]),
    colorscale: heatScale(scheme),
    showscale: false,
    colorbar: {
      tickvals: ends.map(level),
      ticktext: ends.map((end) => formatValue(end, unit)),
      thickness: 12,
      outlinewidth: 0,
    },
    xgap: 2,
    ygap: 2,
  };
  const plain = { showgrid: false, showline: false, fixedrange: true };
  return {
    data: [heat as Data],
    layout: frameLayout(
      scheme,
      { ...parameterAxis(x, columnsAt), ...plain },
      { ...parameterAxis(rows, rowsAt), ...plain },
    ),
  };
}
