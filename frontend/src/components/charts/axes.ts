import type { Layout } from "plotly.js";
import type { Schemas } from "@/lib/api";
import { formatValue, multipleFor, type Unit } from "@/lib/format";
import { escapeLabel } from "./plotly";

/** Values are divided by `size` before they are plotted. */
export type ScaledAxis = { size: number; layout: NonNullable<Layout["yaxis"]> };

const MOST_TICKS = 8;

/** Round values between two positive ones, as many as can be labelled. */
export function logTicks(low: number, high: number, most = MOST_TICKS): number[] {
  const first = Math.floor(Math.log10(low));
  const decades = Array.from(
    { length: Math.ceil(Math.log10(high)) - first + 1 },
    (_, index) => first + index,
  );
  const within = (mantissas: number[]) =>
    decades
      .flatMap((exponent) => mantissas.map((mantissa) => Number(`${mantissa}e${exponent}`)))
      .filter((tick) => tick >= low && tick <= high);
  const fitting = [
    [1, 1.5, 2, 3, 4, 5, 7],
    [1, 2, 5],
    [1, 3],
  ]
    .map(within)
    .find((ticks) => ticks.length <= most);
  const powers = within([1]);
  const ticks = fitting ?? powers.filter((_, index) => index % Math.ceil(powers.length / most) === 0);
  return ticks.length > 1 ? ticks : [low, high];
}

export function axisTitle(text: string) {
  return { text: escapeLabel(text), standoff: 8, font: { size: 11 } };
}

function tickText(value: number, unit: Unit): string {
  return formatValue(value, unit).replace(/\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/, "$1");
}

/** A linear axis names its unit in its title. A logarithmic one spans several, so each tick has its own. */
export function scaleAxis(axis: Schemas["Axis"], values: number[], mostTicks = MOST_TICKS): ScaledAxis {
  const title = (note: string) =>
    axisTitle(note && axis.title ? `${axis.title} (${note})` : axis.title || note);
  const high = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (axis.ticks) {
    const [tickvals, ticktext] = [
      axis.ticks.map(({ value }) => value),
      axis.ticks.map(({ text }) => escapeLabel(text)),
    ];
    return { size: 1, layout: { type: axis.log ? "log" : "linear", title: title(""), tickvals, ticktext } };
  }
  if (axis.log && high > 0) {
    const low = values.reduce((least, value) => (value > 0 ? Math.min(least, value) : least), high);
    const tickvals = logTicks(low, high, mostTicks);
    const ticktext = tickvals.map((tick) => tickText(tick, axis.unit));
    return {
      size: 1,
      layout: { type: "log", title: title(axis.unit ? "log scale" : "unit not stated"), tickvals, ticktext },
    };
  }
  // Ticks read 850, 900 and 1000, and not 0.85, 0.9 and 1 of a larger multiple.
  const { size, suffix } = multipleFor(high / 2, axis.unit);
  const plain = axis.unit === "count" ? "count" : !axis.unit && "unit not stated";
  const unit = [suffix.trim(), plain].filter(Boolean).join(", ");
  return {
    size,
    layout: { type: "linear", title: title(unit), rangemode: "tozero", exponentformat: "none" },
  };
}
