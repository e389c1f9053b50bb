import { Button, Stack, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Approval } from "@/components/Approval";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { PairsInput } from "@/components/PairsInput";
import type { Schemas } from "@/lib/api";
import { sortProblems } from "@/lib/problems";
import { useUrlState } from "@/lib/useUrlState";
import { Collectors, collectorErrors, useCollectors } from "./Collectors";
import { type Draft, draftFrom } from "./draft";
import { FilesField } from "./FilesField";
import { FIELD, FormRow } from "./FormRow";
import classes from "./form.module.css";
import { HostsField } from "./HostsField";
import { Parameters } from "./Parameters";
import { Plan } from "./Plan";
import { useSubmission } from "./useSubmission";

type Props = {
  picker: ReactNode;
  experiment: Schemas["ExperimentOut"];
  hosts: Schemas["HostOut"][];
  earlier: Schemas["RunRequest-Input"];
};

export function RunForm({ picker, experiment, hosts, earlier }: Props) {
  const { spec } = experiment;
  const roles = Object.entries(spec.roles).filter(([, role]) => !role.provisioned);
  const usable = hosts.filter((host) => host.usable).map(({ name }) => name);
  const asked = useUrlState().one("host");
  const [draft, setDraft] = useState(() => {
    const first = usable.length === 1 ? usable : usable.filter((name) => name === asked);
    return draftFrom(spec, { hosts: Object.fromEntries(roles.map(([role]) => [role, first])), ...earlier });
  });
  const change = (changes: Partial<Draft>) => setDraft((old) => ({ ...old, ...changes }));
  const { preview, detectable, error, wasSubmitted, isSubmitting, submit } = useSubmission(experiment, draft);
  const collectors = useCollectors();
  const problems = sortProblems(error);
  const paramErrors = Object.fromEntries(
    Object.keys(draft.values).map((name) => [name, problems.at(`params.${name}`, `sweep.${name}`)]),
  );

  // A host that is not chosen yet is no mistake until the form is sent.
  const isUnchosen = (role: string) => !wasSubmitted && !draft.hosts[role]?.some(Boolean);
  const hostErrors = Object.fromEntries(roles.map(([name]) => [name, problems.at(`hosts.${name}`)]));
  const advice = roles.some(([name]) => hostErrors[name] && isUnchosen(name))
    ? "Choose a host"
    : "Mend the marked fields";

  const fields = (
    <Stack>
      <div className="panel">
        {picker}
        {roles.map(([name, role]) => (
          <HostsField
            key={name}
            label={roles.length > 1 ? `Host for ${name}` : "Host"}
            role={role}
            hosts={hosts}
            chosen={draft.hosts[name] ?? []}
            error={isUnchosen(name) ? undefined : hostErrors[name]}
            onChange={(chosen) => change({ hosts: { ...draft.hosts, [name]: chosen } })}
          />
        ))}
      </div>
      <Parameters spec={spec} draft={draft} errors={paramErrors} onChange={setDraft} />
      <Section title="This run">
        <div className="panel">
          <FormRow
            label="Rounds"
            description="Each round runs every cell once, in a shuffled order. A verdict needs several."
            error={problems.at("repeat")}
          >
            {(labelled) => (
              <TextInput
                {...labelled}
                type="number"
                w={FIELD}
                value={draft.repeat}
                onChange={(event) => change({ repeat: event.currentTarget.value })}
              />
            )}
          </FormRow>
          <FormRow label="Title" description="What you want to find out." error={problems.at("title")}>
            {(labelled) => (
              <TextInput
                {...labelled}
                flex={1}
                value={draft.title}
                onChange={(event) => change({ title: event.currentTarget.value })}
              />
            )}
          </FormRow>
          <FormRow
            label="Labels"
            description="To find it by, one NAME=VALUE a line."
            error={problems.at("labels")}
          >
            {(labelled) => (
              <PairsInput
                {...labelled}
                description={null}
                flex={1}
                placeholder="branch=main"
                value={draft.labels}
                onChange={(event) => change({ labels: event.currentTarget.value })}
              />
            )}
          </FormRow>
          <FilesField
            files={draft.files}
            error={problems.at("files")}
            onChange={(files) => change({ files })}
          />
        </div>
      </Section>
      <Collectors
        spec={spec}
        observe={draft.observe}
        errors={collectorErrors(problems, draft.observe, collectors.data)}
        onChange={(observe) => change({ observe })}
      />
    </Stack>
  );
  const [approval, copied] = [problems.at("approval"), problems.at("copied_from")];
  const rest = problems.rest();
  return (
    <form
      className={classes.form}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {fields}
      <Stack component="aside" aria-label="Plan" className="panel" p={14} gap="sm" pos="sticky" top={18}>
        {approval || copied ? (
          <Approval
            experiment={experiment}
            approval={approval}
            copied={copied}
            onAdopt={() => change({ copiedFrom: [] })}
          />
        ) : error ? (
          <Notice tone={rest ? "bad" : "quiet"}>{rest ?? `${advice} to see the plan.`}</Notice>
        ) : (
          <Plan preview={preview} detectable={detectable} observe={draft.observe} />
        )}
        <Button type="submit" variant="filled" size="sm" loading={isSubmitting}>
          Start run
        </Button>
      </Stack>
    </form>
  );
}
