/** A metric over an experiment's history, with its change points and the changes of its set-up. */

import type { Data, Layout } from "plotly.js";
import { axisTitle, scaleAxis } from "@/components/charts/axes";
import type { Figure } from "@/components/charts/figure";
import { frameLayout } from "@/components/charts/frame";
import { groupColour, INK } from "@/components/charts/palette";
import { escapeLabel } from "@/components/charts/plotly";
import type { Schemas } from "@/lib/api";
import { formatRange, formatValue, plural } from "@/lib/format";
import type { Scheme } from "@/lib/useScheme";
import { shortRevision, sizeOf } from "./wording";

export type Trend = Schemas["TrendOut"];
export type Chart = Schemas["TrendChart"];
type Place = Schemas["TrendPlace"];
type Look = { scheme: Scheme; log: boolean; selected?: number };

const MOST_TICKS = 8;
const MOST_DOTS = 300;
const MOST_LABELLED_STEPS = 8;
const MOST_RULES = 30;
const HALF_MARKER_SHARE = 0.006; // of a chart's width
const DAY_MS = 86_400_000;

const TONES = {
  light: { worse: "#c22a2a", better: "#17753a", changed: "#5f6673" },
  dark: { worse: "#ff8787", better: "#63d184", changed: "#9ba1ad" },
};

/** Plotly knows no time zones, and shows a date as it is written. */
function localTime(at: string, laterMs = 0): string {
  const date = new Date(Date.parse(at) + laterMs);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);
}

function placeAxis({ by, places }: Trend): NonNullable<Layout["xaxis"]> {
  if (by === "date") {
    const [first, last] = [places[0]?.at, places.at(-1)?.at];
    if (!first || first !== last) return { type: "date" };
    // Around a lone date, Plotly would show two milliseconds.
    return { type: "date", range: [localTime(first, -DAY_MS), localTime(first, DAY_MS)] };
  }
  const tickvals = [...places.keys()].filter((index) => index % Math.ceil(places.length / MOST_TICKS) === 0);
  return {
    title: axisTitle(by),
    tickvals,
    ticktext: tickvals.map((index) => escapeLabel(shortRevision(places[index]?.name ?? ""))),
  };
}

export function trendFigure(trend: Trend, chart: Chart, { scheme, log, selected }: Look): Figure {
  const placeOf = ({ place }: { place: number }) => trend.places[place] as Place;
  const x = (item: { place: number }) => (trend.by === "date" ? localTime(placeOf(item).at) : item.place);
  const all = chart.lines.flatMap(({ points }) => points.map(({ value }) => value));
  const y = scaleAxis({ title: "", unit: chart.unit, log, ticks: null }, all);
  const ink = INK[scheme];

  function describe(point: Schemas["TrendPointOut"]): string {
    const { name, at } = placeOf(point);
    const spread = `${plural(point.trials, "trial")}: ${formatRange(point.low, point.high, chart.unit)}`;
    return [
      `<b>${formatValue(point.value, chart.unit)}</b>`,
      point.trials > 1 && spread,
      point.runs > 1 ? plural(point.runs, "run") : `Run ${point.run_id}`,
      escapeLabel(shortRevision(name)),
      localTime(at).slice(0, 16).replace("T", " "),
    ]
      .filter(Boolean)
      .join("<br>");
  }

  const describeStep = (step: Schemas["TrendStep"]) =>
    `<b>${sizeOf(step)}</b>, ${step.direction}<br>` +
    `${formatValue(step.before, chart.unit)} → ${formatValue(step.after, chart.unit)}<br>State: ${step.state}`;

  const lines = chart.lines.map(({ name, colour, points, changes }): Data => {
    // Of markers that overlap, Plotly picks the smallest. So the points under a step's marker stand for it.
    const covering = points.map(({ place }) =>
      changes.find((step) => Math.abs(step.place - place) <= trend.places.length * HALF_MARKER_SHARE),
    );
    return {
      type: "scatter",
      mode: points.length > MOST_DOTS ? "lines" : "lines+markers",
      name: escapeLabel(name),
      x: points.map(x),
      y: points.map(({ value }) => value / y.size),
      customdata: points.map(({ run_id }, at) =>
        covering[at] ? `change:${covering[at].id}` : `run:${run_id}`,
      ),
      hovertext: points.map((point, at) => (covering[at] ? describeStep(covering[at]) : describe(point))),
      hoverinfo: chart.lines.length > 1 ? "text+name" : "text",
      line: { color: groupColour(colour, scheme), width: 1.25 },
      marker: { size: points.length > 1 ? 4 : 7 },
    };
  });

  const steps = chart.lines.flatMap(({ changes }) => changes);
  const colours = steps.map(({ direction }) => TONES[scheme][direction]);
  const stepMarkers: Data = {
    type: "scatter",
    mode: "text+markers",
    showlegend: false,
    cliponaxis: false,
    x: steps.map(x),
    y: steps.map(({ after }) => after / y.size),
    customdata: steps.map(({ id }) => `change:${id}`),
    text: steps.map((step) =>
      steps.length <= MOST_LABELLED_STEPS || step.id === selected ? `<b>${sizeOf(step)}</b>` : "",
    ),
    // Away from the level before.
    textposition: steps.map(({ before, after }) => (after > before ? "top left" : "bottom left")) as never,
    textfont: { color: colours },
    hovertext: steps.map(describeStep),
    hoverinfo: "text",
    marker: {
      symbol: steps.map(({ before, after }) => (after > before ? "triangle-up" : "triangle-down")),
      size: steps.map(({ id }) => (id === selected ? 18 : 13)),
      color: colours,
      opacity: 1,
      line: { color: ink.paper, width: 1.5 },
    },
  };

  // On an axis of their own, so that they lie along the top whatever the values are.
  const markHandles: Data = {
    type: "scatter",
    mode: "markers",
    showlegend: false,
    cliponaxis: false,
    yaxis: "y2",
    x: chart.marks.map(x),
    y: chart.marks.map(() => 1),
    hovertext: chart.marks.map(({ texts }) => texts.map(escapeLabel).join("<br>")),
    hoverinfo: "text",
    marker: { symbol: "diamond", size: 8, color: ink.text },
  };
  const rule = (item: { place: number }, color: string, dash: "dot" | "solid") =>
    ({
      type: "line",
      layer: "below",
      yref: "paper",
      x0: x(item),
      x1: x(item),
      y0: 0,
      y1: 1,
      line: { color, dash, width: 1 },
    }) as const;

  return {
    data: [...lines, stepMarkers, markHandles],
    layout: {
      // A step of a few percent would not show on an axis from zero.
      ...frameLayout(scheme, placeAxis(trend), { ...y.layout, rangemode: "normal" }),
      yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true },
      shapes: [
        ...(chart.marks.length > MOST_RULES ? [] : chart.marks.map((mark) => rule(mark, ink.text, "dot"))),
        ...steps
          .filter(({ id }) => id === selected)
          .map((step) => rule(step, TONES[scheme][step.direction], "solid")),
      ],
    },
  };
}
