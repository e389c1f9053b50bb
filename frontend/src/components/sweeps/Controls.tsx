import { Checkbox, Group, NativeSelect } from "@mantine/core";
import { Checklist } from "@/components/Checklist";
import { toggled } from "@/lib/search";
import { nameOf, type Sweep, shortName } from "./sweep";
import type { SweepChanges } from "./useSweep";

type Props = { sweep: Sweep; maximised: string[]; onChange: (changes: SweepChanges) => void };
type Option = string | { value: string; label: string };

const ROLES = ["x", "colour", "facet"] as const;
const ROLE_LABELS: Record<Sweep["view"], string[]> = {
  lines: ["X axis", "Colour", "Panels"],
  heatmap: ["X axis", "Y axis", "Panels"],
  table: ["Rows", "Columns", "Panels"],
  load: ["Load", "Colour", "Panels"],
  tradeoff: ["Label", "Colour", "Panels"],
};
const PAIR_LABELS: Partial<Record<Sweep["view"], string[]>> = {
  load: ["Throughput", "Latency"],
  tradeoff: ["Goal", "Bounded"],
};
const SHARES = [0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1];
const MOST_METRICS = 8;

export function Controls(props: Props) {
  const { sweep, onChange } = props;
  const roles = Object.fromEntries(ROLES.map((role) => [role, sweep[role]?.name ?? ""]));
  const options = sweep.dimensions.map((one) => ({ value: one.name, label: nameOf(one) }));
  function assign(role: string, name: string) {
    const holder = ROLES.find((other) => name && roles[other] === name);
    onChange({ ...roles, ...(holder && { [holder]: roles[role] }), [role]: name, at: undefined });
  }
  function hold(name: string, value: string) {
    const pairs = Object.entries({ ...sweep.at, [name]: value }).filter(([other]) => other !== name || value);
    onChange({ ...roles, at: pairs.map((pair) => pair.join("=")) });
  }
  return (
    <Group gap="xs" align="end">
      {ROLES.slice(0, sweep.dimensions.length).map((role, index) => (
        <Choice
          key={role}
          label={ROLE_LABELS[sweep.view][index]}
          value={roles[role]}
          // Taking x's parameter for a role that has none would leave x without one.
          data={
            role === "x"
              ? options
              : [
                  { value: "", label: "none" },
                  ...options.filter(({ value }) => roles[role] || value !== roles.x),
                ]
          }
          onChange={(name) => assign(role, name)}
        />
      ))}
      {sweep.dimensions
        .filter(({ name }) => !Object.values(roles).includes(name))
        .map((one) => (
          <Choice
            key={one.name}
            label={`At ${nameOf(one)}`}
            value={sweep.at[one.name] ?? ""}
            data={[...(sweep.view === "tradeoff" ? [{ value: "", label: "any" }] : []), ...one.values]}
            onChange={(value) => hold(one.name, value)}
          />
        ))}
      <Metrics {...props} />
    </Group>
  );
}

function Metrics({ sweep, maximised, onChange }: Props) {
  const { view, available, within } = sweep;
  const chosen = sweep.metrics.map(({ metric }) => metric);
  const labels = PAIR_LABELS[view];
  if (!labels) {
    return (
      <Checklist
        label="Metrics"
        options={available}
        chosen={chosen}
        most={MOST_METRICS}
        onChange={(metric) => onChange({ view, metric })}
      />
    );
  }
  const choose = (index: number, metric: string) =>
    onChange({ view, metric: chosen.includes(metric) ? chosen.toReversed() : chosen.with(index, metric) });
  return (
    <>
      {labels.map((label, index) => (
        <Choice
          key={label}
          label={label}
          value={chosen[index]}
          data={available}
          onChange={(metric) => choose(index, metric)}
        />
      ))}
      {view === "tradeoff" && (
        <>
          <Choice
            label="Within"
            value={String(within)}
            data={[...new Set([...SHARES, within])].map((share) => ({
              value: String(share),
              label: `${Number((share * 100).toFixed(4))}% of the best`,
            }))}
            onChange={(share) => onChange({ within: share })}
          />
          {sweep.metrics
            .filter(({ metric, better }) => !better || maximised.includes(metric))
            .map(({ metric }) => (
              <Checkbox
                key={metric}
                mb={7}
                label={`More ${shortName(metric)} is better`}
                checked={maximised.includes(metric)}
                onChange={() =>
                  onChange({ maximise: toggled(maximised, metric).filter((one) => chosen.includes(one)) })
                }
              />
            ))}
        </>
      )}
    </>
  );
}

function Choice({
  onChange,
  ...rest
}: {
  label?: string;
  value?: string;
  data: Option[];
  onChange: (value: string) => void;
}) {
  return (
    <NativeSelect miw={110} maw={240} {...rest} onChange={(event) => onChange(event.currentTarget.value)} />
  );
}
