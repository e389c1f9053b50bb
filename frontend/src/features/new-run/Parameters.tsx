import { Button, Checkbox, Text } from "@mantine/core";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { Unfolding } from "@/components/Unfolding";
import type { Schemas } from "@/lib/api";
import { formatPairs, plural } from "@/lib/format";
import { toggled } from "@/lib/search";
import { type Draft, isChanged, isSetByVariants, VARIANT, withCopiedValues, withValues } from "./draft";
import { FormRow } from "./FormRow";
import { ParamField } from "./ParamField";

type Props = {
  spec: Schemas["Spec"];
  draft: Draft;
  errors: Record<string, string | undefined>;
  onChange: (draft: Draft) => void;
};

const MOST_CELLS = 8;

export function Parameters({ spec, draft, errors, onChange }: Props) {
  const params = Object.entries(spec.params);
  const variants = Object.entries(spec.variants);
  const chosen = draft.values[VARIANT] ?? [];
  const advanced = params.filter(([, param]) => param.advanced);
  const startsOpen = advanced.some(([name]) => isChanged(spec, draft, name));
  const set = (name: string, values: string[]) =>
    onChange(withValues(draft, { ...draft.values, [name]: values }));
  const field = ([name, param]: [string, Schemas["Param"]]) => (
    <ParamField
      key={name}
      name={name}
      param={param}
      values={draft.values[name] ?? []}
      onChange={(values) => set(name, values)}
      error={errors[name]}
      isSetByVariants={isSetByVariants(spec, draft, name)}
    />
  );
  if (params.length + variants.length === 0) return null;
  return (
    <Section title="Parameters" about="Give a parameter several values, with +, to sweep it.">
      {draft.cells && (
        <Notice
          tone="quiet"
          title={`Only ${plural(draft.cells.length, "cell")}, as in the earlier run`}
          action={<Button onClick={() => onChange({ ...draft, cells: null })}>Run every cell</Button>}
        >
          {draft.cells.slice(0, MOST_CELLS).map(formatPairs).join("; ")}
          {draft.cells.length > MOST_CELLS && "; …"}
        </Notice>
      )}
      <div className="panel">
        {variants.length > 0 && (
          <FormRow
            label="Variants"
            description="Each sets several parameters together."
            error={errors[VARIANT]}
          >
            {() =>
              variants.map(([name, settings]) => (
                <Checkbox
                  key={name}
                  w="100%"
                  label={name}
                  description={formatPairs(withCopiedValues(settings, draft))}
                  checked={chosen.includes(name)}
                  onChange={() => set(VARIANT, toggled(chosen, name))}
                />
              ))
            }
          </FormRow>
        )}
        {params.filter(([, param]) => !param.advanced).map(field)}
      </div>
      {advanced.length > 0 && (
        <Unfolding
          className="panel"
          startsOpen={startsOpen}
          hasProblem={advanced.some(([name]) => errors[name])}
        >
          <Text component="summary" fw={500} px={14} py={8}>
            Advanced
          </Text>
          {advanced.map(field)}
        </Unfolding>
      )}
    </Section>
  );
}
