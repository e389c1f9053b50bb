/** Base units into words for people. `formatValue` spells a number as the server's sentences do. */

import type { Schemas } from "./api";

export type Unit = Schemas["MetricOut"]["unit"];
type Step = readonly [size: number, suffix: string];
type Steps = readonly [Step, ...Step[]];

const PLAIN: Steps = [
  [1, ""],
  [1e3, "k"],
  [1e6, "M"],
  [1e9, "G"],
  [1e12, "T"],
];
const BYTES: Steps = [
  [1, " B"],
  [2 ** 10, " KiB"],
  [2 ** 20, " MiB"],
  [2 ** 30, " GiB"],
  [2 ** 40, " TiB"],
];
const STEPS: Record<NonNullable<Unit>, Steps> = {
  s: [
    [1e-9, " ns"],
    [1e-6, " µs"],
    [1e-3, " ms"],
    [1, " s"],
  ],
  "ops/s": PLAIN,
  "B/s": BYTES,
  B: BYTES,
  count: PLAIN,
  ratio: [[0.01, "%"]],
};
const RATES: Partial<Record<NonNullable<Unit>, string>> = { "ops/s": " ops/s", "B/s": "/s" };

/** The multiple of a unit that suits a value. From 999.5 a value would round to four digits. */
export function multipleFor(value: number, unit: Unit): { size: number; suffix: string } {
  const steps = unit ? STEPS[unit] : PLAIN;
  const fits = ([size]: Step) => (value === 0 ? size === 1 : Math.abs(value) / size < 999.5);
  const [size, suffix] = steps.find(fits) ?? steps.at(-1) ?? steps[0];
  return { size, suffix: suffix + ((unit && RATES[unit]) ?? "") };
}

/** As Python does it: an exact tie goes to the even digit, where `toFixed` takes it away from zero. */
function toFixedEven(value: number, decimals: number): string {
  const away = value.toFixed(decimals);
  // In binary, only the odd multiples of 2^-(decimals + 1) lie exactly halfway.
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  if (!isTie || /[02468]$/.test(away)) return away;
  return (2 * value - Number(away)).toFixed(decimals);
}

/** Three significant digits. A chart calls this for each of its points. */
export function formatValue(value: number, unit: Unit): string {
  const { size, suffix } = multipleFor(value, unit);
  const scaled = value / size;
  const isCounted = size === 1 && (unit === "count" || unit === "B" || unit === null);
  if (value === 0 || (isCounted && Number.isInteger(scaled))) return `${scaled}${suffix}`;
  const rounded = scaled.toExponential(2);
  const exponent = Number(rounded.slice(rounded.indexOf("e") + 1));
  const isPlain = exponent >= -6 && exponent < 9;
  return (isPlain ? toFixedEven(scaled, Math.max(0, 2 - exponent)) : rounded) + suffix;
}

export function formatRange(low: number, high: number, unit: Unit): string {
  const [from, to] = [formatValue(low, unit), formatValue(high, unit)];
  if (from === to) return from;
  const sharesUnit = from.split(" ")[1] === to.split(" ")[1];
  return `${sharesUnit ? from.split(" ")[0] : from} – ${to}`;
}

export function formatChange(change: number): string {
  const digits = Math.abs(change) < 10 ? 1 : 0;
  return change.toLocaleString("en-US", {
    style: "percent",
    signDisplay: "always",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

export function formatDuration(seconds: number): string {
  if (seconds < 0.995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 9.95) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  const [count, rest, large, small] =
    whole < 3600
      ? [whole / 60, whole % 60, "min", "s"]
      : [whole / 3600, Math.floor(whole / 60) % 60, "h", "min"];
  return `${Math.floor(count)} ${large}${rest ? ` ${rest} ${small}` : ""}`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatPairs(pairs: Record<string, unknown>): string {
  return Object.entries(pairs)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
}
