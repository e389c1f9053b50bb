import { Button, Group, NativeSelect, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Page";
import { SearchInput } from "@/components/SearchInput";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatValue, plural } from "@/lib/format";
import { useUrlState } from "@/lib/useUrlState";
import { FlameGraph } from "./FlameGraph";

type Profile = Schemas["ProfileOut"];

/** The zoom and the search stay as another profile is chosen, so that one branch can be compared. */
export function Profiles({ profiles, groups }: { profiles: Profile[]; groups: string[] }) {
  const url = useUrlState();
  const chosen = profiles[url.number("profile") ?? 0] ?? (profiles[0] as Profile);
  const query = { metric: chosen.metric, zoom: url.one("stack") ?? "", search: url.one("frame") ?? "" };
  const flame = useQuery({
    queryKey: ["flame", chosen.trial_id, query],
    async queryFn({ signal }) {
      const params = { path: { trial_id: chosen.trial_id }, query };
      const reply = await dataOf(api.GET("/api/v1/trials/{trial_id}/flame", { params, signal }));
      return { ...reply, path: query.zoom ? query.zoom.split(";") : [] };
    },
    placeholderData: keepPreviousData,
    staleTime: 60_000,
  });
  const zoomTo = (path: string[]) => url.set({ stack: path.join(";") || undefined });
  const actions = (
    <>
      {query.zoom && <Button onClick={() => zoomTo([])}>Show all stacks</Button>}
      {profiles.length > 1 && (
        <NativeSelect
          aria-label="Profile"
          maw={280}
          value={String(profiles.indexOf(chosen))}
          data={profiles.map(({ group, metric }, index) => ({
            value: String(index),
            label: `${groups[group]} ${/\{.*/.exec(metric) ?? ""}`,
          }))}
          onChange={(event) => url.set({ profile: event.currentTarget.value })}
        />
      )}
      <SearchInput
        label="Search frames"
        placeholder="Search frames"
        text={query.search}
        onSearch={(frame) => url.set({ frame }, { replace: true })}
      />
    </>
  );
  return (
    <Section title="CPU profile" actions={actions}>
      <Loaded query={flame}>
        {(data) => (
          <>
            <FlameGraph flame={data} path={data.path} onZoom={zoomTo} />
            <Group justify="space-between" gap="xs" fz={12} c="dimmed">
              <span role="status">
                {plural(data.shown, "sample")}
                {data.path.length > 0 && ` of ${data.samples.toLocaleString("en-US")}`}
                {data.matched !== null &&
                  data.shown > 0 &&
                  `, ${formatValue(data.matched / data.shown, "ratio")} matched`}
                .{data.is_cut && " Zoom in to see narrower frames."}
              </span>
              <Text fz={12}>Click or Enter zooms in, Escape zooms out, and the arrow keys move.</Text>
            </Group>
          </>
        )}
      </Loaded>
    </Section>
  );
}
