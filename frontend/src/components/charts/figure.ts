/** Turns one of the server's charts into Plotly's traces and layout. */

import type { Dash, Data, Layout } from "plotly.js";
import type { Schemas } from "@/lib/api";
import { formatRange, formatValue } from "@/lib/format";
import type { Scheme } from "@/lib/useScheme";
import { scaleAxis } from "./axes";
import { band, frameLayout, MARGIN, type Range } from "./frame";
import { heatTrace } from "./heatmap";
import { DASHES, groupColour, INK } from "./palette";
import { escapeLabel } from "./plotly";

type Chart = Schemas["Chart"];
type Trace = Schemas["Trace"];

export type Zoom = { start: number; end: number };
export type Figure = { data: Data[]; layout: Partial<Layout> };
export type Look = {
  groups: Schemas["ChartGroup"][];
  hidden: number[];
  scheme: Scheme;
  logY: boolean;
  logX?: boolean;
  /** The time that every chart over time shows. */
  span?: Zoom;
  /** A low row of the timeline, whose heading names the quantity. */
  isLane?: boolean;
};

const FEW_POINTS = 15; // each of these gets a marker
const FEW_TRACES = 8; // these share one hover label
const WIDE_BOUNDS = 1.02; // narrower ones would hide behind the line
// More labels than this do not fit side by side in a third of the page, and Plotly tilts them.
const ACROSS_TICKS = 6;
const LANE_TICKS = 4;
const QUANTILE = /(?:^| )p(?:50|99)$/;

export const isTimed = (chart: Chart) => chart.is_over_time;

/**
 * What tells a group's variants, such as p50 and p99, apart. Sorted, so that charts agree.
 * Colours are the groups', unless there is only one.
 */
export function variantStyles(chart: Chart, groupCount: number) {
  const variants = [...new Set(chart.traces.map(({ variant }) => variant))].sort();
  const subject = (variant: string) => (groupCount === 1 ? variant.replace(QUANTILE, "") : "");
  const stroke = (variant: string) =>
    groupCount === 1 ? (QUANTILE.exec(variant)?.[0].trim() ?? "") : variant;
  const subjects = [...new Set(variants.map(subject))];
  const strokes = [...new Set(variants.map(stroke).sort())].filter((one) => one || groupCount > 1);
  return new Map(
    variants.map((variant) => [
      variant,
      {
        dash: DASHES[Math.max(0, strokes.indexOf(stroke(variant))) % DASHES.length] as string,
        colour: subjects.length > 1 ? subjects.indexOf(subject(variant)) : undefined,
      },
    ]),
  );
}

export function traceName(trace: Trace, groups: Look["groups"]): string {
  return [groups[trace.group]?.label, trace.variant].filter(Boolean).join(" · ");
}

export function buildFigure(chart: Chart, look: Look): Figure {
  const { hidden, scheme, span, isLane } = look;
  const traces = chart.traces.filter(({ group }) => !hidden.includes(group));
  const isTime = isTimed(chart);
  const isHeatmap = chart.kind === "heatmap";
  const x = scaleAxis(
    { ...chart.x, log: look.logX ?? chart.x.log },
    isTime ? [0] : (chart.edges ?? traces.flatMap((trace) => trace.x)),
    ACROSS_TICKS,
  );
  const y = scaleAxis(
    { ...chart.y, log: look.logY, ...(isLane && { title: "" }) },
    isHeatmap ? (chart.edges ?? []) : traces.flatMap((trace) => trace.y),
    isLane && !isHeatmap ? LANE_TICKS : undefined,
  );
  const data = isHeatmap
    ? traces.map((trace) => heatTrace(chart, trace, y.size, scheme))
    : lines(chart, traces, look, [x.size, y.size]);

  const ink = INK[scheme];
  const overTime = span && {
    range: [span.start, span.end] as Range,
    // A double click would otherwise fit each chart to its own data.
    autorangeoptions: { minallowed: span.start, maxallowed: span.end },
    showspikes: false,
    automargin: false,
    ...(isLane && { title: { text: "" }, ticksuffix: " s" }),
  };
  const layout: Partial<Layout> = {
    ...frameLayout(
      scheme,
      { ...x.layout, ...(isTime && overTime) },
      { ...y.layout, fixedrange: true, automargin: !isTime, ...(isHeatmap && { rangemode: "normal" }) },
    ),
    ...(isLane && { margin: { ...MARGIN, b: 22 } }),
    ...(isTime && !isHeatmap && traces.length <= FEW_TRACES && { hovermode: "x unified" }),
    shapes: warmupShade(traces, ink.text, !isLane || !chart.observed),
  };
  return { data, layout };
}

function lines(
  chart: Chart,
  traces: Trace[],
  { groups, scheme }: Look,
  [xSize, ySize]: [number, number],
): Data[] {
  const styles = variantStyles(chart, groups.length);
  return traces.flatMap((trace): Data[] => {
    const { dash = "", colour = trace.group } = styles.get(trace.variant) ?? {};
    const color = groupColour(colour, scheme);
    const line: Data = {
      type: "scatter",
      name: escapeLabel(traceName(trace, groups)),
      // A histogram is a staircase over its edges, which are one more than its bins.
      x: (chart.edges ?? trace.x).map((value) => value / xSize),
      y: (chart.edges ? [...trace.y, 0] : trace.y).map((value) => value / ySize),
      text: trace.y.map((_, index) => describePoint(chart, trace, index)),
      hovertemplate: "%{text}",
      mode: isTimed(chart) && trace.x.length <= FEW_POINTS ? "lines+markers" : "lines",
      marker: { size: 5 },
      line: {
        color,
        width: 1.6,
        shape: chart.edges ? "hv" : "linear",
        dash: dash === DASHES[0] ? "solid" : (dash.replace(/\d+/g, "$&px") as Dash),
      },
      ...(chart.edges && !trace.low && traces.length <= 4 && { fill: "tozeroy", fillcolor: `${color}22` }),
    };
    return [...boundsBand(chart, trace, [xSize, ySize], color), line];
  });
}

function describePoint(chart: Chart, trace: Trace, index: number): string {
  const value = formatValue(trace.y[index] as number, chart.y.unit);
  if (chart.percentiles) return `p${Number(chart.percentiles[index]?.toFixed(3))}: ${value}`;
  if (chart.kind === "cdf") return `${value} below ${formatValue(trace.x[index] as number, chart.x.unit)}`;
  if (!chart.edges) return value;
  return `${formatRange(chart.edges[index] as number, chart.edges[index + 1] as number, chart.x.unit)}: ${value}`;
}

/** The range across trials; or, where a percentile comes from coarse buckets, that in which it lies. */
function boundsBand(
  { edges, percentiles }: Chart,
  trace: Trace,
  [xSize, ySize]: [number, number],
  colour: string,
) {
  const { y, low, high } = trace;
  if (!low || !high) return [];
  // A bucket that reaches zero has no place on the curve's logarithmic axis.
  const lows = y.map((value, i) => (percentiles ? low[i] || value : (low[i] ?? value)));
  const highs = y.map((value, i) => high[i] ?? value);
  if (!highs.some((value, i) => value > (lows[i] as number) * WIDE_BOUNDS)) return [];
  const x = edges ? edges.flatMap((edge) => [edge, edge]).slice(1, -1) : trace.x;
  const heights = (values: number[]) => values.flatMap((value) => Array(edges ? 2 : 1).fill(value / ySize));
  return [
    band(
      x.map((value) => value / xSize),
      heights(lows),
      heights(highs),
      colour,
    ),
  ];
}

function warmupShade(traces: Trace[], colour: string, isNamed: boolean): Layout["shapes"] {
  const ends = [...new Set(traces.map(({ warmup }) => warmup))].filter(Boolean).sort((a, b) => a - b);
  return ends.map((end, index) => ({
    type: "rect",
    layer: "below",
    yref: "paper",
    x0: 0,
    x1: end,
    y0: 0,
    y1: 1,
    fillcolor: `${colour}1f`,
    line: { width: 0 },
    label: { text: isNamed && !index ? "warm-up" : "", textposition: "top left" },
  }));
}
