import { NativeSelect } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { PinButton } from "@/components/pins/PinButton";
import { api, dataOf, type Schemas } from "@/lib/api";
import { runName } from "@/lib/runs";
import { useUrlState } from "@/lib/useUrlState";
import { LayerView } from "./LayerView";
import { Profiles } from "./Profiles";
import { SpikeCauses } from "./SpikeCauses";
import { useLayers } from "./useLayers";

type Props = { layers: Schemas["LayersOut"]; selectors: string[]; revision: string | undefined };

const TITLE = "Where the time went";
const SPIKES = "Scheduling spikes";

export default function LayerSections({ layers, selectors, revision }: Props) {
  const query = { select: selectors, reference: useUrlState().one("reference") };
  const referenced = useLayers(query, revision);
  const actions = (
    <>
      {layers.stacks.length > 0 && layers.has_fio_runs && (
        <ReferencePicker hasOwn={layers.stacks.some(({ reference_label }) => reference_label)} />
      )}
      <PinButton view="layers" title={TITLE} query={query} />
    </>
  );
  return (
    <>
      {(layers.stacks.length > 0 || layers.syscalls) && (
        <Section title={TITLE} actions={actions}>
          {referenced.error && <Notice tone="warn">{referenced.error.message}</Notice>}
          <LayerView layers={{ ...(referenced.data ?? layers), spikes: [] }} first={4} />
        </Section>
      )}
      {layers.spikes.length > 0 && (
        <Section
          title={SPIKES}
          actions={<PinButton view="layers" title={SPIKES} query={{ select: selectors }} />}
        >
          <SpikeCauses layers={layers} />
        </Section>
      )}
      {layers.profiles.length > 0 && <Profiles profiles={layers.profiles} groups={layers.groups} />}
    </>
  );
}

function ReferencePicker({ hasOwn }: { hasOwn: boolean }) {
  const url = useUrlState();
  const query = { metric: ["fio.total_latency.mean > 0"], limit: 30 };
  const fioRuns = useQuery({
    queryKey: ["runs", query],
    queryFn: () => dataOf(api.GET("/api/v1/runs", { params: { query } })),
  });
  const options = (fioRuns.data?.runs ?? [])
    .filter(({ matrix }) => Object.keys(matrix).length === 0)
    .map((run) => ({ value: String(run.id), label: `Beside #${run.id} ${runName(run)}` }));
  const chosen = url.one("reference") ?? "";
  if (chosen && !options.some(({ value }) => value === chosen))
    options.push({ value: chosen, label: chosen });
  if (options.length === 0) return null;
  return (
    <NativeSelect
      aria-label="fio reference"
      maw={260}
      value={chosen}
      data={[{ value: "", label: hasOwn ? "Beside its own fio step" : "No fio reference" }, ...options]}
      onChange={(event) => url.set({ reference: event.currentTarget.value || undefined })}
    />
  );
}
