import { Group, NumberInput, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { DialogButton } from "@/components/DialogButton";
import { Form } from "@/components/Form";
import { Moment } from "@/components/Moment";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { Properties } from "@/components/Properties";
import { api, dataOf, type Schemas } from "@/lib/api";
import { plural } from "@/lib/format";
import { describeRemoval } from "./removal";

type Rules = Schemas["RetentionOut"];

export function Retention({ rules }: { rules: Rules }) {
  const after = (days: number | null) => (days ? `After ${plural(days, "day")}` : "Never");
  const isOn = Boolean(rules.run_days || rules.trash_days);
  return (
    <Section title="Retention" about="Starred, baseline and cited runs always stay.">
      <Properties
        items={{
          "Runs go to the trash": after(rules.run_days),
          "Trashed runs are deleted": after(rules.trash_days),
          "Last applied": rules.working
            ? "Now…"
            : isOn && rules.applied_at && <Moment at={rules.applied_at} />,
        }}
      />
      <Group gap="xs">
        <DialogButton label="Change the rules">
          {(close) => <RulesForm rules={rules} onDone={close} />}
        </DialogButton>
      </Group>
    </Section>
  );
}

function RulesForm({ rules, onDone }: { rules: Rules; onDone: () => void }) {
  const [days, setDays] = useState({ run_days: rules.run_days, trash_days: rules.trash_days });
  const preview = useQuery({
    queryKey: ["retention", "preview", days],
    queryFn: () => dataOf(api.GET("/api/v1/storage/retention/preview", { params: { query: days } })),
  });
  const input = (name: keyof typeof days) => ({
    defaultValue: days[name] ?? "",
    onChange: (value: string | number) => setDays({ ...days, [name]: value === "" ? null : Number(value) }),
    placeholder: "Never",
    allowDecimal: false,
    allowNegative: false,
    hideControls: true,
  });
  const { trashed, deleted } = preview.data ?? {};
  return (
    <Form
      submitLabel="Save and apply"
      send={() => api.PUT("/api/v1/storage/retention", { body: days })}
      onDone={onDone}
    >
      {(field) => (
        <>
          <NumberInput
            {...field("run_days")}
            {...input("run_days")}
            label="Days until a run goes to the trash"
            data-autofocus
          />
          <NumberInput
            {...field("trash_days")}
            {...input("trash_days")}
            label="Days in the trash until it is deleted"
          />
          <Notice tone={deleted?.runs ? "warn" : "quiet"}>
            <Stack gap={2}>
              {preview.isPending && "Counting…"}
              {preview.error?.message}
              {trashed && <div>Moves to the trash now: {describeRemoval(trashed)}.</div>}
              {deleted && <div>Deletes for good now: {describeRemoval(deleted)}.</div>}
              {preview.data && !trashed && !deleted && "Every run is kept."}
            </Stack>
          </Notice>
        </>
      )}
    </Form>
  );
}
