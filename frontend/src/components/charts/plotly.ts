import type { Config } from "plotly.js";

export const PLOT_CONFIG: Partial<Config> = {
  // Plotly otherwise offers to send a chart's data to its own cloud.
  showSendToCloud: false,
  displayModeBar: false,
  showTips: false,
  doubleClick: "autosize",
};

export async function loadPlotly() {
  return (await import("./plotlyBuild")).default;
}

/** Plotly reads tags, entities and %{templates} in every label. */
export function escapeLabel(text: string): string {
  return text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
}
