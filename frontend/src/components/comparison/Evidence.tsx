import { Group, NativeSelect, Text } from "@mantine/core";
import { type ReactNode, useMemo, useState } from "react";
import { ChartFrame } from "@/components/charts/ChartFrame";
import classes from "@/components/charts/ChartGrid.module.css";
import { MARGIN } from "@/components/charts/frame";
import { PLOT_HEIGHT, Plot } from "@/components/charts/Plot";
import { plural } from "@/lib/format";
import { useScheme } from "@/lib/useScheme";
import { dotsFigure, forestFigure } from "./figures";
import { foremost, type Line, nameOf } from "./lines";
import { changeRows, trialRows } from "./rows";
import type { Side } from "./sides";

const MOST_IN_FOREST = 25;
const LINE_PIXELS = 18;

type Props = { lines: Line[]; sides: Side[]; trialActions?: (line: Line) => ReactNode };

/** Of the lines, the primary ones, if there are any. Single trials without an interval need no chart. */
export function Evidence({ lines, sides, trialActions }: Props) {
  const primary = useMemo(() => lines.filter(({ first }) => first.primary), [lines]);
  const drawn = primary.length ? primary : lines;
  if (!drawn.some(({ first }) => first.interval || first.trials.length > 2)) return null;
  return (
    <div className={classes.grid}>
      <Forest lines={drawn} sides={sides} />
      {primary.length > 0 && <Dots lines={primary} sides={sides} trialActions={trialActions} />}
    </div>
  );
}

function Forest({ lines, sides }: Props) {
  const scheme = useScheme();
  const shown = useMemo(() => foremost(lines, MOST_IN_FOREST), [lines]);
  const figure = useMemo(() => forestFigure(shown, sides, scheme), [shown, sides, scheme]);
  const isCut = shown.length < lines.length;
  const height = Math.max(PLOT_HEIGHT, shown.length * LINE_PIXELS + MARGIN.t + MARGIN.b);
  return (
    <ChartFrame
      title={`${isCut ? `${shown.length} of ${plural(lines.length, "change")}` : "Changes"} with 95% intervals`}
      figure={() => figure}
      rows={() => changeRows(lines)}
    >
      <Plot figure={figure} label="Forest plot of changes" height={height} />
      <Caption>
        {isCut && "Regressions, then improvements, then the rest, each largest first. The CSV has them all. "}
        Hollow is inconclusive. The band counts as the same.
      </Caption>
    </ChartFrame>
  );
}

function Dots({ lines, sides, trialActions }: Props) {
  const scheme = useScheme();
  const [key, setKey] = useState<string>();
  const line = lines.find((one) => one.key === key) ?? (lines[0] as Line);
  const figure = useMemo(() => dotsFigure(line, sides, scheme), [line, sides, scheme]);
  const controls = (
    <Group gap="xs" wrap="nowrap" miw={0} my={-4}>
      {lines.length > 1 && (
        <NativeSelect
          aria-label="Metric of the trials"
          flex="0 1 300px"
          value={line.key}
          data={lines.map((one) => ({ value: one.key, label: nameOf(one.first) }))}
          onChange={(event) => setKey(event.currentTarget.value)}
        />
      )}
      {trialActions?.(line)}
    </Group>
  );
  return (
    <ChartFrame title="Trials" legend={controls} figure={() => figure} rows={() => trialRows(line, sides)}>
      <Plot figure={figure} label="Every trial as a dot" />
      <Caption>The bar is the change's interval. ◆ clipped, × excluded, ○ its partner.</Caption>
    </ChartFrame>
  );
}

function Caption({ children }: { children: ReactNode }) {
  return (
    <Text c="dimmed" fz={12} px="sm" pb="xs">
      {children}
    </Text>
  );
}
