import { expect, test } from "vitest";
import { formatChange, formatDuration, formatRange, formatValue } from "./format";

test.each([
  [0.0000759, "s", "75.9 µs"],
  [0.0009996, "s", "1.00 ms"],
  [4000, "s", "4000 s"],
  [0, "s", "0 s"],
  [12795.6, "ops/s", "12.8k ops/s"],
  [1.5 * 2 ** 20, "B/s", "1.50 MiB/s"],
  [7, "count", "7"],
  [0.163, "ratio", "16.3%"],
  [0, "ratio", "0%"],
  [-2500, null, "-2.50k"],
] as const)("%d %s reads %s", (value, unit, text) => {
  expect(formatValue(value, unit)).toBe(text);
});

test.each([
  [0.1785, "s", "178 ms"],
  [179.5, null, "180"],
  [-1.125, null, "-1.12"],
  [1.375, null, "1.38"],
  [0.03125, null, "0.0312"],
  [12250, "ops/s", "12.2k ops/s"],
  // These only look like ties: in binary, one lies above and the other below.
  [2.345, null, "2.35"],
  [2.675, null, "2.67"],
] as const)("%d %s is rounded as the server rounds it, to %s", (value, unit, text) => {
  expect(formatValue(value, unit)).toBe(text);
});

test("a range repeats neither a value nor a unit", () => {
  expect(formatRange(1000.1, 1000.2, "count")).toBe("1.00k");
  expect(formatRange(1200, 75700, "ops/s")).toBe("1.20k – 75.7k ops/s");
  expect(formatRange(0.0005, 0.002, "s")).toBe("500 µs – 2.00 ms");
});

test("a change always has its sign", () => {
  expect([0.05, -0.3412, 25].map(formatChange)).toEqual(["+5.0%", "-34.1%", "+2,500%"]);
});

test("a duration never shows 60 of a smaller unit", () => {
  expect([0.25, 2.04, 59.7, 125, 3599.9].map(formatDuration)).toEqual([
    "250 ms",
    "2 s",
    "1 min",
    "2 min 5 s",
    "1 h",
  ]);
});
