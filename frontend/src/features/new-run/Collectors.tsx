import { Button, Checkbox, Group, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Page";
import { Unfolding } from "@/components/Unfolding";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatChange } from "@/lib/format";
import type { SortedProblems } from "@/lib/problems";
import { FIELD, FormRow } from "./FormRow";
import classes from "./form.module.css";
import { type Observe, rolesToWatch, withSetting } from "./observing";
import { ParamField } from "./ParamField";

type Collector = Schemas["CollectorOut"];
type Errors = { settings: Record<string, string | undefined>; other: string | undefined };
type Props = {
  spec: Schemas["Spec"];
  observe: Observe[];
  errors: Errors[];
  onChange: (observe: Observe[]) => void;
};

const KINDS = [
  {
    title: "Tracers",
    about: "Queries, system calls, block I/O and stacks. They need root or sudo.",
    sudo: true,
  },
  { title: "Samplers", about: "CPU, memory, disks, PostgreSQL, Go, Prometheus and Datadog.", sudo: false },
];

export const useCollectors = () =>
  useQuery({ queryKey: ["collectors"], queryFn: () => dataOf(api.GET("/api/v1/collectors")) });

/** For each item of `observe`. */
export function collectorErrors(
  problems: SortedProblems,
  observe: Observe[],
  all: Collector[] = [],
): Errors[] {
  return observe.map(({ use }, index) => {
    const names = Object.keys(all.find(({ name }) => name === use)?.params ?? {});
    const at = (name: string) => problems.at(`observe[${index}].with.${name}`, `observe.${use}.${name}`);
    return {
      settings: Object.fromEntries(names.map((name) => [name, at(name)])),
      other: problems.at(`observe[${index}].role`),
    };
  });
}

export function Collectors(props: Props) {
  const query = useCollectors();
  return (
    <Section
      title="Collectors"
      about="They run beside each measured step. Their costs are from Tailbook's own benchmark, and yours may differ."
    >
      <Loaded query={query}>
        {(collectors) =>
          KINDS.map((kind) => (
            <Kind
              key={kind.title}
              kind={kind}
              collectors={collectors.filter(({ sudo }) => sudo === kind.sudo)}
              {...props}
            />
          ))
        }
      </Loaded>
    </Section>
  );
}

function Kind({ kind, collectors, ...props }: Props & { kind: (typeof KINDS)[0]; collectors: Collector[] }) {
  const among = (uses: Pick<Observe, "use">[]) =>
    collectors.map(({ name }) => name).filter((name) => uses.some(({ use }) => use === name));
  const hasErrors = props.observe.some((use, index) => {
    const errors = props.errors[index];
    return (
      among([use]).length > 0 && errors && (errors.other || Object.values(errors.settings).some(Boolean))
    );
  });
  const inUse = among([...props.spec.measure.flatMap((step) => step.observe), ...props.observe]);
  return (
    <Unfolding className="panel" startsOpen={among(props.observe).length > 0} hasProblem={hasErrors}>
      <Text component="summary" fw={500} px={14} py={8}>
        {kind.title}{" "}
        <Text span c="dimmed" ml={6}>
          {inUse.length ? `On: ${inUse.join(", ")}` : kind.about}
        </Text>
      </Text>
      {collectors.map((collector) => (
        <Tick key={collector.name} collector={collector} {...props} />
      ))}
    </Unfolding>
  );
}

function Tick({ collector, spec, observe, errors, onChange }: Props & { collector: Collector }) {
  const { name, description, requires, source, overhead } = collector;
  const roles = rolesToWatch(spec);
  const uses = [...observe.entries()].filter(([, { use }]) => use === name);
  const inSpec = spec.measure.flatMap((step) =>
    step.observe.filter(({ use }) => use === name).map(({ role }) => role ?? step.role ?? roles[0]),
  );
  const freeRole = roles.find((role) => !inSpec.includes(role) && !uses.some(([, use]) => use.role === role));
  const add = () =>
    onChange([...observe, { ...uses[0]?.[1], use: name, ...(roles.length > 1 && { role: freeRole }) }]);
  return (
    <fieldset aria-label={name} className={classes.collector}>
      <div className={classes.tick}>
        <Checkbox
          label={name}
          description={description}
          checked={uses.length + inSpec.length > 0}
          disabled={inSpec.length > 0 && uses.length === 0}
          onChange={() => (uses.length ? onChange(observe.filter(({ use }) => use !== name)) : add())}
        />
        <Text c="dimmed" fz={12} lh={1.35} ta="right">
          {inSpec.length > 0 && <span>Part of the experiment</span>}
          {requires.length > 0 && <span>Needs {requires.join(", ")}</span>}
          {overhead ? (
            <span title={`Under ${overhead.workload}; 95% interval ${describeInterval(overhead.interval)}`}>
              {describeCost(overhead)}
            </span>
          ) : (
            <span>{source ? "Only a query after the step" : "Overhead not measured"}</span>
          )}
        </Text>
      </div>
      {uses.map(([index, use]) => (
        <Settings
          key={index}
          collector={collector}
          roles={roles}
          use={use}
          errors={errors[index]}
          onChange={(changed) => onChange(observe.with(index, changed))}
          onRemove={uses.length > 1 ? () => onChange(observe.toSpliced(index, 1)) : undefined}
        />
      ))}
      {roles.length > 1 && freeRole && uses.length + inSpec.length > 0 && (
        <Button ml={42} mb={10} size="compact-xs" onClick={add}>
          Watch {freeRole} too
        </Button>
      )}
    </fieldset>
  );
}

function describeCost({ slowdown, interval: [low = 0, high = 0] }: Schemas["Overhead"]) {
  if (low > 0) return `Throughput ${formatChange(-slowdown)}`;
  return `No cost seen; under ${Math.max(1, Math.ceil(Number((high * 100).toFixed(6))))}%`;
}

const describeInterval = (slowdowns: number[]) =>
  slowdowns
    .map((slowdown) => formatChange(-slowdown))
    .reverse()
    .join(" to ");

type SettingsProps = {
  collector: Collector;
  roles: string[];
  use: Observe;
  errors: Errors | undefined;
  onChange: (use: Observe) => void;
  onRemove: (() => void) | undefined;
};

function Settings({ collector, roles, use, errors, onChange, onRemove }: SettingsProps) {
  const params = Object.entries(collector.params);
  const advanced = params.filter(([, param]) => param.advanced);
  const field = ([name, param]: [string, Schemas["Param"]]) => (
    <ParamField
      key={name}
      name={name}
      param={param}
      values={[String(use.with?.[name] ?? param.default ?? "")]}
      onChange={([value = ""]) => onChange(withSetting(use, name, param, value))}
      error={errors?.settings[name]}
      isSingle
    />
  );
  const hasRole = roles.length > 1 || use.role || onRemove;
  if (!hasRole && params.length === 0) return null;
  return (
    <div className={classes.settings}>
      {hasRole && (
        <FormRow label="Role" description="Whose hosts it watches." error={errors?.other}>
          {(labelled) => (
            <Group gap={6}>
              <NativeSelect
                {...labelled}
                w={FIELD}
                value={use.role ?? ""}
                data={[...new Set([...roles, use.role ?? ""])].map((value) => ({
                  value,
                  label: value || "The step's own",
                }))}
                onChange={(event) => onChange({ ...use, role: event.currentTarget.value })}
              />
              {onRemove && <Button onClick={onRemove}>Remove</Button>}
            </Group>
          )}
        </FormRow>
      )}
      {params.filter(([, param]) => !param.advanced).map(field)}
      {advanced.length > 0 && (
        <Unfolding
          startsOpen={advanced.some(([name]) => use.with?.[name])}
          hasProblem={advanced.some(([name]) => errors?.settings[name])}
        >
          <Text component="summary" fw={500} px={14} py={6}>
            Advanced
          </Text>
          {advanced.map(field)}
        </Unfolding>
      )}
    </div>
  );
}
