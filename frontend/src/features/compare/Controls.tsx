import { Button, Group, TagsInput, Textarea } from "@mantine/core";
import { useMemo } from "react";
import { FRESH_CHARTS } from "@/components/charts/ChartGrid";
import type { Side } from "@/components/comparison/sides";
import { DialogButton } from "@/components/DialogButton";
import { Form } from "@/components/Form";
import { useUrlState } from "@/lib/useUrlState";
import { groupings } from "./grouping";

const MOST_SUGGESTIONS = 50;
const MOST_GROUPINGS = 3;

function suggestionsFor(sides: Side[]) {
  const comparisons = sides.flatMap(({ comparison }) => comparison ?? []);
  const metrics = [...new Set(comparisons.flatMap(({ rows }) => rows.map(({ metric }) => metric)))];
  const cells = comparisons.flatMap(({ rows, unmatched }) => [...unmatched, ...rows.slice(0, 1)]);
  const names = [...metrics, ...comparisons.flatMap(({ missing_primary }) => missing_primary)];
  const labels = names.flatMap((name) => name.match(/(?<=[{,])[\w.-]+(?==)/g) ?? []);
  return { metrics, keys: [...new Set([...cells.flatMap(({ params }) => Object.keys(params)), ...labels])] };
}

/** `sides` is absent while the server refuses the comparison, which these controls can then mend. */
export function Controls({ selectors, sides }: { selectors: string[]; sides: Side[] | undefined }) {
  const url = useUrlState();
  const { metrics, keys } = useMemo(() => suggestionsFor(sides ?? []), [sides]);
  const list = (name: string, placeholder: string) => ({
    size: "xs",
    value: url.all(name),
    placeholder: url.all(name).length ? undefined : placeholder,
    onChange: (values: string[]) => url.set({ [name]: values }),
    splitChars: [], // a metric's labels hold commas
    limit: MOST_SUGGESTIONS,
    allowDuplicates: false,
  });
  return (
    <Group gap="xs" align="end">
      <TagsInput {...list("primary", "The usual ones")} label="Judge by" data={metrics} flex="2 1 14rem" />
      <TagsInput
        {...list("ignore", "A parameter or a metric's label")}
        label="Ignore"
        data={keys}
        flex="1 1 12rem"
      />
      <TagsInput
        {...list("threshold", "5%, or METRIC=10%")}
        label="Thresholds"
        flex="1 1 10rem"
        styles={{ inputField: { minWidth: 20 } }}
      />
      {[...groupings(sides ?? [])].slice(0, MOST_GROUPINGS).map(([name, run]) => (
        <Button key={name} onClick={() => url.set({ ...FRESH_CHARTS, run, base: undefined })}>
          Group by {name}
        </Button>
      ))}
      <SidesButton selectors={selectors} />
    </Group>
  );
}

export function SidesButton({ selectors }: { selectors: string[] }) {
  const url = useUrlState();
  const choose = async (text: string) =>
    url.set({ ...FRESH_CHARTS, run: text.split("\n").flatMap((line) => line.trim() || []) });
  return (
    <DialogButton label="Edit sides">
      {(close) => (
        <Form submitLabel="Compare" send={(typed) => choose(typed("sides"))} onDone={close}>
          {(field) => (
            <Textarea
              {...field("sides")}
              className="mono"
              label="Sides"
              description="One a line: a run as 12, a group of runs as 12,14,15, a variant as 12:build=old, latest:fio:branch=main, or baseline:fio."
              rows={6}
              defaultValue={selectors.join("\n")}
              data-autofocus
            />
          )}
        </Form>
      )}
    </DialogButton>
  );
}
