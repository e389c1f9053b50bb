import { Group } from "@mantine/core";
import type { Schemas } from "@/lib/api";
import { type Look, variantStyles } from "./figure";
import { HeatLegend } from "./HeatLegend";
import { formatRate } from "./heatmap";
import { groupColour } from "./palette";

/** What a chart's colours of heat, or its kinds of line, stand for. */
export function Legend({ chart, look }: { chart: Schemas["Chart"]; look: Pick<Look, "groups" | "scheme"> }) {
  if (chart.scale) {
    const [low = "", high = ""] = chart.scale.map(formatRate);
    return <HeatLegend low={low} high={high} />;
  }
  const styles = variantStyles(chart, look.groups.length);
  return [...styles]
    .filter(([variant]) => variant)
    .map(([variant, { dash, colour }]) => (
      <Group key={variant} gap={4} c="dimmed" fz={11}>
        {styles.size > 1 && (
          <svg width={16} height={2} aria-hidden="true">
            <path
              d="M0 1H16"
              stroke={colour === undefined ? "currentColor" : groupColour(colour, look.scheme)}
              strokeWidth={2}
              strokeDasharray={dash}
            />
          </svg>
        )}
        {variant}
      </Group>
    ));
}
