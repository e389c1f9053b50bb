import { Group, Text } from "@mantine/core";
import { type PointerEvent, type ReactNode, useMemo } from "react";
import type { Schemas } from "@/lib/api";
import { ChartFrame, LogButton } from "./ChartFrame";
import classes from "./ChartGrid.module.css";
import { buildFigure, isTimed, type Look, traceName, type Zoom } from "./figure";
import { MARGIN } from "./frame";
import { Legend } from "./Legend";
import { Plot } from "./Plot";
import { chartRows } from "./rows";

type Chart = Schemas["Chart"];
type SharedLook = Omit<Look, "logY" | "logX">;

type Props = {
  chart: Chart;
  look: SharedLook;
  /** The axes that are not as the server suggests: a chart's id for its y, and `x:` and the id for its x. */
  flipped?: string[];
  onFlip?: (axis: string) => void;
  onZoom?: (zoom: Zoom | undefined) => void;
  actions?: ReactNode;
};

const LANE_HEIGHT = { workload: 130, collector: 96, heatmap: 170 };

/** One card; or for a heatmap, one for each of its panels. */
export function ChartCard(props: Props) {
  const { chart, look } = props;
  const panels = useMemo(
    () =>
      chart.traces
        .filter(({ group }) => chart.kind === "heatmap" && !look.hidden.includes(group))
        .map((trace) => ({
          ...chart,
          title: chart.traces.length > 1 ? `${chart.title}: ${traceName(trace, look.groups)}` : chart.title,
          traces: [trace],
        })),
    [chart, look],
  );
  if (panels.length === 0) return <Card {...props} />;
  const cards = panels.map((panel) => <Card key={panel.title} {...props} chart={panel} />);
  return cards.length > 1 && !look.isLane ? <div className={classes.sideBySide}>{cards}</div> : cards;
}

function Card({ chart, look, flipped = [], onFlip, onZoom, actions }: Props) {
  const logY = chart.y.log !== flipped.includes(chart.id);
  const logX = chart.x.log !== flipped.includes(`x:${chart.id}`);
  const figure = useMemo(() => buildFigure(chart, { ...look, logY, logX }), [chart, look, logY, logX]);
  const lane = chart.kind === "heatmap" ? "heatmap" : chart.observed ? "collector" : "workload";
  const plot = (
    <Plot
      figure={figure}
      label={`Chart of ${chart.title}`}
      height={look.isLane ? LANE_HEIGHT[lane] : undefined}
      onZoom={isTimed(chart) ? onZoom : undefined}
    />
  );
  const legend = <Legend chart={chart} look={look} />;
  // Beside the title several names would wrap, and put the plot out of line with its neighbours.
  const isLegendBelow = !look.isLane && new Set(chart.traces.map(({ variant }) => variant)).size > 1;
  return (
    <ChartFrame
      title={chart.title}
      legend={!isLegendBelow && legend}
      notes={chart.notes}
      isLane={look.isLane}
      figure={() => buildFigure(chart, { ...look, logY, logX, isLane: false })}
      rows={() =>
        chartRows(
          { ...chart, traces: chart.traces.filter(({ group }) => !look.hidden.includes(group)) },
          look.groups,
        )
      }
      actions={
        <>
          {onFlip && !isTimed(chart) && !chart.x.ticks && (
            <LogButton axis="x" isOn={logX} onClick={() => onFlip(`x:${chart.id}`)} />
          )}
          {onFlip && <LogButton axis="y" isOn={logY} onClick={() => onFlip(chart.id)} />}
          {actions}
        </>
      }
    >
      {chart.traces.length === 0 ? (
        <Text c="dimmed" px="sm" pb="sm">
          {chart.notes.join(" ")}
        </Text>
      ) : isTimed(chart) ? (
        <WithCursor>{plot}</WithCursor>
      ) : (
        plot
      )}
      {isLegendBelow && (
        <Group gap="0 12px" justify="center" px="sm" pb={8}>
          {legend}
        </Group>
      )}
    </ChartFrame>
  );
}

/** Charts over time show the same span within the same margins, so one share of the width is one moment. */
function WithCursor({ children }: { children: ReactNode }) {
  function move({ currentTarget, clientX, type }: PointerEvent<HTMLElement>) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const share = (clientX - left - MARGIN.l) / (width - MARGIN.l - MARGIN.r);
    const isInside = type === "pointermove" && share >= 0 && share <= 1;
    const charts = currentTarget.closest<HTMLElement>("[data-charts]");
    charts?.toggleAttribute("data-pointed", isInside);
    charts?.style.setProperty("--moment", `${share * 100}%`);
  }
  return (
    <div style={{ position: "relative" }} onPointerMove={move} onPointerLeave={move}>
      {children}
      <div className={classes.cursorTrack} style={{ left: MARGIN.l, right: MARGIN.r }}>
        <div data-cursor />
      </div>
    </div>
  );
}
