import { expect, test } from "vitest";
import type { Schemas } from "@/lib/api";
import { logTicks, scaleAxis } from "./axes";
import { buildFigure, type Look } from "./figure";
import { groupColour } from "./palette";
import { PLOT_CONFIG } from "./plotly";

function trace(group: number, changes: Partial<Schemas["Trace"]> = {}): Schemas["Trace"] {
  const provenance = { trial_id: null, artifact_id: null, line: null };
  const points = { x: [1, 2], y: [0.0002, 0.0004], low: null, high: null, cells: null, samples: 2 };
  return { group, variant: "", metric: "fio.latency", warmup: 0, ...points, ...provenance, ...changes };
}

function figureOf(traces: Schemas["Trace"][], look: Partial<Look> = {}, label = "run 1") {
  const axis = { unit: "s", log: false, ticks: null } as const;
  const chart: Schemas["Chart"] = {
    id: "time:latency:s",
    kind: "time",
    title: "Latency over time",
    unit: "s",
    observed: false,
    is_over_time: true,
    scale: null,
    traces,
    notes: [],
    x: { ...axis, title: "Time" },
    y: { ...axis, title: "Latency" },
    edges: null,
    percentiles: null,
  };
  const groups = [label, "run 2"].map((label, selection) => ({ label, selection, run_ids: [], trials: 1 }));
  return buildFigure(chart, { groups, hidden: [], scheme: "light", logY: false, ...look });
}

test("no chart offers to send its data away", () => {
  expect(PLOT_CONFIG.showSendToCloud).toBe(false);
});

test("values are plotted in the unit that their axis names", () => {
  const { data, layout } = figureOf([trace(0)]);
  expect([layout.xaxis?.title?.text, layout.yaxis?.title?.text]).toEqual(["Time (s)", "Latency (µs)"]);
  expect(data[0]).toMatchObject({
    x: [1, 2],
    y: [expect.closeTo(200), expect.closeTo(400)],
    text: ["200 µs", "400 µs"],
  });
});

test("an axis keeps the smaller multiple while its values barely pass the larger", () => {
  const { size, layout } = scaleAxis({ title: "", unit: "ops/s", log: false, ticks: null }, [850, 1010]);
  expect([size, layout.title?.text]).toEqual([1, "ops/s"]);
});

test("markup in a name stays text", () => {
  const { data } = figureOf([trace(0)], {}, "<b>%{x}&lt;");
  expect(data[0]?.name).toBe("&#60;b&#62;&#37;{x}&#38;lt;");
});

test("a group keeps its colour when another is hidden", () => {
  const { data } = figureOf([trace(0), trace(1)], { hidden: [0] });
  expect(data).toMatchObject([{ name: "run 2", line: { color: groupColour(1, "light") } }]);
});

test("warm-up is shaded, once for each length", () => {
  const { layout } = figureOf([trace(0, { warmup: 5 }), trace(1, { warmup: 5 }), trace(1)]);
  expect(layout.shapes).toMatchObject([{ x0: 0, x1: 5 }]);
});

test("only wide bounds get a band", () => {
  expect(figureOf([trace(0, { low: [0.0002, 0.0004], high: [0.000201, 0.000401] })]).data).toHaveLength(1);
  expect(figureOf([trace(0, { low: [0.000128, 0.000256], high: [0.000256, null] })]).data).toHaveLength(2);
});

test("a logarithmic axis has a few round ticks, each with its unit", () => {
  const { layout } = scaleAxis({ title: "Latency", unit: "s", log: true, ticks: null }, [0, 0.00015, 0.012]);
  expect(layout.ticktext).toEqual(["200 µs", "500 µs", "1 ms", "2 ms", "5 ms", "10 ms"]);
  expect(logTicks(1e-9, 1e9).length).toBeLessThanOrEqual(8);
});
