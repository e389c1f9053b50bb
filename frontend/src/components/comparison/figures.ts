/** A comparison's own two charts: the changes with their intervals, and every trial as a dot. */

import type { Data, Layout } from "plotly.js";
import { axisTitle, scaleAxis } from "@/components/charts/axes";
import type { Figure } from "@/components/charts/figure";
import { frameLayout } from "@/components/charts/frame";
import { groupColour, INK } from "@/components/charts/palette";
import { escapeLabel } from "@/components/charts/plotly";
import type { Schemas } from "@/lib/api";
import { formatChange, formatValue } from "@/lib/format";
import type { Scheme } from "@/lib/useScheme";
import { describeInterval, type Line, nameOf, type Row } from "./lines";
import type { Side } from "./sides";

type Dot = Schemas["TrialDot"];

const LONGEST_LABEL = 44;
const DOT_SYMBOLS = {
  counted: "circle",
  clipped: "diamond",
  unpaired: "circle-open",
  excluded: "x-thin-open",
};
// The palette's green and vermilion, which colour-blind readers tell apart.
const VERDICT_COLOURS = { inconclusive: null, same: null, better: 2, worse: 1 };

export const USES: Record<Dot["use"], string> = {
  counted: "counts",
  clipped: "clipped as an outlier",
  unpaired: "left out with its partner",
  excluded: "excluded",
};

/** The end of a name tells it from its neighbours. */
const label = (text: string) =>
  escapeLabel(text.length > LONGEST_LABEL ? `…${text.slice(1 - LONGEST_LABEL)}` : text);

/** A side of several cells has as many colours in the other charts, and here one by its place. */
const colourOf = ({ groups }: Side, place: number, scheme: Scheme) =>
  groupColour(groups.length === 1 ? (groups[0] as number) : place, scheme);

function layoutOf(scheme: Scheme, xaxis: NonNullable<Layout["xaxis"]>, names: string[]): Partial<Layout> {
  return frameLayout(scheme, xaxis, {
    showgrid: false,
    fixedrange: true,
    range: [names.length - 0.5, -0.5],
    tickvals: names.map((_, index) => index),
    ticktext: names.map(label),
  });
}

function errorBars(rows: Row[], scale: (row: Row) => number) {
  const reach = (end: 0 | 1) =>
    rows.map((row) => Math.abs((row.interval?.[end] ?? row.change ?? 0) - (row.change ?? 0)) * scale(row));
  return { type: "data" as const, array: reach(1), arrayminus: reach(0), thickness: 1.5, width: 0 };
}

/** One candidate is coloured by verdict, and several by side. */
export function forestFigure(lines: Line[], sides: Side[], scheme: Scheme): Figure {
  const ink = INK[scheme];
  const data = sides.slice(1).flatMap((side, index, { length }) =>
    Object.entries(VERDICT_COLOURS).flatMap(([verdict, ofVerdict]): Data[] => {
      const points = lines.flatMap(({ items }, place) => {
        const row = items.get(side);
        return row?.verdict === verdict && row.change !== null ? [{ row, change: row.change, place }] : [];
      });
      const byVerdict = ofVerdict === null ? ink.text : groupColour(ofVerdict, scheme);
      const color = length > 1 ? colourOf(side, index + 1, scheme) : byVerdict;
      const describe = ({ row, change }: (typeof points)[number]) =>
        [
          side.label,
          nameOf(row),
          `${formatChange(change)}, ${verdict}`,
          describeInterval(row) ?? "no interval",
        ]
          .map(escapeLabel)
          .join("<br>");
      const bars = errorBars(
        points.map(({ row }) => row),
        () => 100,
      );
      const trace = {
        type: "scatter",
        mode: "markers",
        name: escapeLabel(length > 1 ? `${side.label}, ${verdict}` : verdict),
        x: points.map(({ change }) => change * 100),
        y: points.map(({ place }) => place + ((index + 0.5) / length - 0.5) * 0.7),
        error_x: { ...bars, color },
        marker: {
          color,
          size: 8,
          symbol: verdict === "inconclusive" ? "circle-open" : "circle",
        },
        text: points.map(describe),
        hovertemplate: "%{text}<extra></extra>",
      };
      return points.length ? [trace as Data] : [];
    }),
  );
  const title = axisTitle("Change from the baseline (%)");
  const names = lines.map(({ first }) => nameOf(first));
  const layout = layoutOf(scheme, { title, zeroline: true, zerolinecolor: ink.text }, names);
  const bands = lines.map(({ first: { threshold } }, place) => ({
    type: "rect" as const,
    layer: "below" as const,
    x0: -threshold * 100,
    x1: threshold * 100,
    y0: place - 0.5,
    y1: place + 0.5,
    fillcolor: `${ink.text}1f`,
    line: { width: 0 },
  }));
  return { data, layout: { ...layout, shapes: bands } };
}

/** For each side in turn, its trials. */
export function dotsOf({ first, items }: Line, sides: Side[]): Dot[][] {
  return sides.map((side) =>
    side.comparison
      ? (items.get(side)?.trials.filter((dot) => dot.side === "candidate") ?? [])
      : first.trials.filter((dot) => dot.side === "base"),
  );
}

export function dotsFigure(line: Line, sides: Side[], scheme: Scheme): Figure {
  const { first } = line;
  const dots = dotsOf(line, sides);
  const values = dots.flat().map(({ value }) => value);
  const axis = scaleAxis({ title: nameOf(first), unit: first.unit, log: false, ticks: null }, values);
  const data = sides.flatMap((side, place): Data[] => {
    const own = dots[place] ?? [];
    const row = line.items.get(side);
    const color = colourOf(side, place, scheme);
    const describe = ({ run_id, position, round, value, use }: Dot) =>
      `Run ${run_id}, trial ${position}, round ${round}<br>${formatValue(value, first.unit)}, ${USES[use]}`;
    const trials = {
      type: "scatter",
      mode: "markers",
      showlegend: false,
      x: own.map(({ value }) => value / axis.size),
      // Spread in their order, so that equal values do not hide each other.
      y: own.map((_, index) => place - 0.25 + (0.35 * (index + 0.5)) / own.length),
      marker: { color, size: 7, symbol: own.map(({ use }) => DOT_SYMBOLS[use]) },
      text: own.map(describe),
      hovertemplate: "%{text}<extra></extra>",
    };
    const centre = side.comparison ? row?.candidate : first.base;
    if (centre === undefined) return [];
    const mean = {
      type: "scatter",
      mode: "markers",
      showlegend: false,
      x: [centre / axis.size],
      y: [place + 0.25],
      marker: { symbol: "line-ns-open", size: 10, color: INK[scheme].strong, line: { width: 2 } },
      ...(row && {
        error_x: { ...errorBars([row], ({ base }) => Math.abs(base) / axis.size), color: INK[scheme].strong },
      }),
      text: [
        escapeLabel(
          [formatValue(centre, first.unit), row && describeInterval(row)].filter(Boolean).join(", "),
        ),
      ],
      hovertemplate: "%{text}<extra></extra>",
    };
    return [trials, mean] as Data[];
  });
  const names = sides.map((side) => side.label);
  const layout = layoutOf(scheme, { ...axis.layout, rangemode: "normal" }, names);
  const baseline = { x0: first.base / axis.size, x1: first.base / axis.size, y0: 0, y1: 1 };
  const stroke = { color: INK[scheme].text, width: 1, dash: "dot" as const };
  return {
    data,
    layout: {
      ...layout,
      shapes: [{ type: "line", layer: "below", yref: "paper", line: stroke, ...baseline }],
    },
  };
}
