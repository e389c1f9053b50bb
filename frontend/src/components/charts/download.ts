import type { Data } from "plotly.js";
import { saveFile } from "@/lib/saving";
import type { Scheme } from "@/lib/useScheme";
import type { Figure } from "./figure";
import { INK } from "./palette";
import { escapeLabel, loadPlotly } from "./plotly";

export type Row = (string | number | null | undefined)[];

// Without it, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK = "\uFEFF";
const PICTURE = { width: 960, height: 480 };

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers. */
export function toCsv(rows: Row[]): string {
  const cell = (value: Row[number]) => {
    if (typeof value !== "string") return value ?? "";
    const isFormula = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) && !/^-[0-9]+(?:\.[0-9]+)?$/.test(value);
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

export function downloadCsv(title: string, rows: Row[]) {
  saveFile(`${fileName(title)}.csv`, new Blob([BYTE_ORDER_MARK, toCsv(rows)], { type: "text/csv" }));
}

/** A picture stands alone, so it gets the title, the legend and the background that the page gave it. */
export async function downloadPicture(title: string, figure: Figure, format: "png" | "svg", scheme: Scheme) {
  const { paper, strong } = INK[scheme];
  const data = figure.data.map((trace) => (trace.type === "heatmap" ? { ...trace, showscale: true } : trace));
  const layout = {
    ...structuredClone(figure.layout),
    title: { text: escapeLabel(title), x: 0.02, font: { size: 15, color: strong } },
    margin: { l: 80, r: 32, t: 52, b: 56 },
    showlegend: true,
    paper_bgcolor: paper,
  };
  const plotly = await loadPlotly();
  const options = { format, ...PICTURE, scale: format === "png" ? 2 : 1 };
  saveFile(`${fileName(title)}.${format}`, await plotly.toImage({ data: data as Data[], layout }, options));
}

function fileName(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"];
  return words.join("-").slice(0, 80);
}
