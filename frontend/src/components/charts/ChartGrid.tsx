import { ActionIcon, Button } from "@mantine/core";
import { Layers } from "lucide-react";
import { useMemo } from "react";
import { Checklist } from "@/components/Checklist";
import { Loaded } from "@/components/Loaded";
import { PinButton } from "@/components/pins/PinButton";
import type { Schemas } from "@/lib/api";
import { useUrlState } from "@/lib/useUrlState";
import { Board, type Choices, suitsTimeline } from "./ChartsView";
import { isTimed } from "./figure";
import type { useCharts } from "./useCharts";

/** What `ChartGrid` keeps in the address. Setting these forgets it, as other selections need. */
export const FRESH_CHARTS = { start: undefined, end: undefined, hide: undefined, chart: undefined };

const MOST_CHARTS = 40;
const MOST_OVERLAID = 6;

type Props = ReturnType<typeof useCharts> & { captions?: (string | undefined)[] };
type ChartInfo = Schemas["ChartInfo"];

/** Charts whose choice, scales and zoom are in the address. */
export function ChartGrid({ charts, ...rest }: Props) {
  return <Loaded query={charts}>{(set) => <Grid set={set} {...rest} />}</Loaded>;
}

function Grid({ set, zoom, query, captions }: Omit<Props, "charts"> & { set: Schemas["Charts"] }) {
  const url = useUrlState();
  const hiddenText = url.all("hide").join();
  const hidden = useMemo(() => (hiddenText ? hiddenText.split(",").map(Number) : []), [hiddenText]);
  const isTimeline = url.one("layout") ? url.one("layout") === "timeline" : suitsTimeline(set);
  const replace = { replace: true };
  function change(changes: Partial<Choices>) {
    if (changes.hidden) url.set({ hide: changes.hidden.map(String) }, replace);
    if (changes.flipped) url.set({ flip: changes.flipped }, replace);
    if ("zoom" in changes)
      url.set({ start: changes.zoom?.start.toFixed(6), end: changes.zoom?.end.toFixed(6) });
  }

  const shown = query.chart.length > 0 ? query.chart : set.charts.map(({ id }) => id);
  const place = (id: string) => set.available.findIndex((one) => one.id === id.split("|")[0]);
  const show = (ids: string[]) => url.set({ chart: ids.toSorted((a, b) => place(a) - place(b)) }, replace);
  const overlays = set.charts.filter(({ id }) => !set.available.some((one) => one.id === id));
  const toolbar = (
    <>
      {set.groups.some(({ trials }) => trials > 1) && (
        <Switch
          label="Range of trials"
          isOn={!!query.band}
          onChange={(on) => url.set({ band: on ? "1" : undefined }, replace)}
        />
      )}
      {set.charts.filter(isTimed).length > 1 && (
        <Switch
          label="Timeline"
          isOn={isTimeline}
          onChange={(on) => url.set({ layout: on ? "timeline" : "grid" }, replace)}
        />
      )}
      <Checklist
        label="Charts"
        options={optionsOf([...overlays, ...set.available])}
        chosen={shown}
        most={MOST_CHARTS}
        onChange={show}
      />
    </>
  );
  return (
    <Board
      set={set}
      choices={{ hidden, flipped: url.all("flip"), zoom, isTimeline }}
      onChange={change}
      captions={captions}
      toolbar={toolbar}
      actionsOf={(chart) => (
        <>
          <Overlay
            chart={chart}
            available={set.available}
            onChange={(to) => show(shown.map((id) => (id === chart.id ? to : id)))}
          />
          <PinButton view="charts" title={chart.title} query={{ ...query, chart: [chart.id] }} />
        </>
      )}
    />
  );
}

/** Two charts have one title where their units differ. */
function optionsOf(charts: ChartInfo[]) {
  return charts.map(({ id, title, unit }) => ({
    value: id,
    label: charts.some((other) => other.title === title && other.unit !== unit)
      ? `${title} (${unit ?? "no unit"})`
      : title,
  }));
}

function Switch({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}) {
  return (
    <Button variant={isOn ? "light" : "default"} aria-pressed={isOn} onClick={() => onChange(!isOn)}>
      {label}
    </Button>
  );
}

function Overlay({
  chart,
  available,
  onChange,
}: {
  chart: ChartInfo;
  available: ChartInfo[];
  onChange: (id: string) => void;
}) {
  const [own, ...added] = chart.id.split("|");
  const others = available.filter(
    ({ id, kind, unit }) => id !== own && kind === chart.kind && unit === chart.unit,
  );
  if (others.length === 0) return null;
  return (
    <Checklist
      label="Overlay"
      options={optionsOf(others)}
      chosen={added}
      most={MOST_OVERLAID}
      onChange={(ids) => onChange([own, ...ids].join("|"))}
    >
      <ActionIcon size="sm" aria-label="Overlay another metric" title="Overlay another metric">
        <Layers />
      </ActionIcon>
    </Checklist>
  );
}
