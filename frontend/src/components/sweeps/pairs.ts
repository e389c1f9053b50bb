/** One metric against another: latency against throughput under rising load, or a trade-off. */

import type { Data, Layout } from "plotly.js";
import type { Figure } from "@/components/charts/figure";
import { frameLayout } from "@/components/charts/frame";
import { groupColour, INK } from "@/components/charts/palette";
import { escapeLabel } from "@/components/charts/plotly";
import { byColour, clipped, colourName, metricAxis, type Scales, whiskers } from "./figures";
import { type Dimension, describeValue, type Panel, type Point, type Sweep } from "./sweep";

const LABELLED_POINTS = 20;
const MARKED_LINES = 3; // with more, knees are named in the sentences and by their rings alone
const CROWDED = 1.15; // marks whose values are within this ratio would share the room for their names
const MARK_NAMES = { knee: "knee", collapse: "collapse", choice: "best within the limit" };

/** Above each of these ascending values, and to the far side of a close neighbour. */
function namePositions(values: (number | null)[]): string[] {
  const isClose = (left?: number | null, right?: number | null) => left && right && right < left * CROWDED;
  return values.map((value, index) => {
    const [before, after] = [isClose(values[index - 1], value), isClose(value, values[index + 1])];
    if (after && !before) return "top left";
    return before && !after ? "top right" : "top center";
  });
}

export function pairFigure(
  sweep: Sweep,
  labels: Dimension,
  panel: Panel,
  { scheme, logX, logY }: Scales,
): Figure {
  const isLoad = sweep.view === "load";
  const [across, up] = isLoad ? [0, 1] : [1, 0];
  // A trade-off is about differences of some percent, which an axis from zero would hide.
  const [x, y] = [metricAxis(sweep, across, logX, isLoad), metricAxis(sweep, up, logY)];
  const ink = INK[scheme];
  const scaled = (point: Point | undefined, metric: number) => {
    const value = point?.values[metric];
    return value ? value.value / (metric === across ? x.size : y.size) : null;
  };
  const place = (points: (Point | undefined)[]) => ({
    x: points.map((point) => scaled(point, across)),
    y: points.map((point) => scaled(point, up)),
  });
  const labelOf = (point: Point) => escapeLabel(clipped(labels.values[point.x] ?? ""));
  const lines = byColour(panel);

  const data = lines.map(([colour, own]): Data => {
    const color = groupColour(colour, scheme);
    const points = isLoad ? labels.values.map((_, index) => own.find((point) => point.x === index)) : own;
    const bars = (metric: number, size: number) => {
      const values = points.map((point) => point?.values[metric]);
      return { ...whiskers(values, size), color: `${color}66`, thickness: 1 };
    };
    const isLabelled = (point: Point) =>
      !point.marks.some((mark) => mark in MARK_NAMES) &&
      (panel.points.length <= LABELLED_POINTS || point.marks.length > 0);
    return {
      type: "scatter",
      mode: isLoad && labels.ordered ? "text+lines+markers" : "text+markers",
      name: colourName(sweep, colour),
      showlegend: sweep.colour !== null,
      ...place(points),
      error_x: bars(across, x.size),
      error_y: bars(up, y.size),
      text: points.map((point) => (point && isLabelled(point) ? labelOf(point) : "")),
      textposition: isLoad ? "bottom right" : "top right",
      textfont: { size: 10, color },
      hovertext: points.map((point) =>
        [
          escapeLabel(point?.label ?? ""),
          describeValue(point?.values[across], x.unit),
          describeValue(point?.values[up], y.unit),
        ].join("<br>"),
      ),
      hovertemplate: "%{hovertext}<extra></extra>",
      line: { color, width: 1.6 },
      marker: { color, size: 7 },
    } as Data;
  });

  const marked = (mark: Point["marks"][number]) =>
    panel.points
      .filter(({ marks }) => marks.includes(mark))
      .sort((a, b) => (scaled(a, across) ?? 0) - (scaled(b, across) ?? 0));
  const front = marked("front");
  const quiet = { type: "scatter", hoverinfo: "skip" } as const;
  if (front.length > 1) {
    const shape = sweep.metrics[across]?.better === "higher" ? "vh" : "hv";
    data.unshift({
      ...quiet,
      name: "Pareto front",
      mode: "lines",
      ...place(front),
      line: { color: ink.text, width: 1.2, dash: "dot", shape },
    });
  }
  for (const [mark, name] of Object.entries(MARK_NAMES) as [keyof typeof MARK_NAMES, string][]) {
    const points = marked(mark);
    if (points.length === 0) continue;
    data.push({
      ...quiet,
      name,
      mode: mark === "knee" && lines.length > MARKED_LINES ? "markers" : "text+markers",
      ...place(points),
      text: points.map((point) => `${name}: ${labelOf(point)}`),
      textposition: mark === "choice" ? "bottom center" : namePositions(place(points).x),
      textfont: { color: ink.strong },
      cliponaxis: false,
      marker: {
        symbol: mark === "collapse" ? "diamond-open" : "circle-open",
        size: 15,
        color: ink.strong,
        line: { width: 1.4 },
      },
    } as Data);
  }

  const allowed: Layout["shapes"] = [];
  const best = sweep.metrics[across]?.better === "higher" ? front.at(-1) : front[0];
  if (panel.limit !== null && best) {
    const [x0, x1] = [scaled(best, across), panel.limit / x.size];
    allowed.push({
      type: "rect",
      layer: "below",
      yref: "paper",
      x0,
      x1,
      y0: 0,
      y1: 1,
      fillcolor: `${ink.text}14`,
      label: {
        text: `within ${Number((sweep.within * 100).toFixed(4))}&#37; of the best`,
        textposition: "bottom center",
      },
      line: { width: 0 },
    });
  }
  return { data, layout: { ...frameLayout(scheme, x.layout, y.layout), shapes: allowed } };
}
