import { ActionIcon, Menu, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Ellipsis } from "lucide-react";
import { ActionButton } from "@/components/ActionButton";
import { ButtonLink } from "@/components/ButtonLink";
import { DialogButton } from "@/components/DialogButton";
import { Form, type Typed } from "@/components/Form";
import { PairsInput } from "@/components/PairsInput";
import { Refusal } from "@/components/Refusal";
import { API_ROOT, api, dataOf } from "@/lib/api";
import { linesToPairs, pairsToLines } from "@/lib/pairs";
import { isActive, runPath } from "@/lib/runs";
import { useHasRole } from "@/lib/session";
import { findingsQuery, type Run } from "./queries";

export function RunActions({ run }: { run: Run }) {
  const navigate = useNavigate();
  const { data: findings = [], isPending } = useQuery(findingsQuery(run));
  if (!useHasRole("member")) return null;
  const path = runPath(run.id);
  const hasFailedCells =
    run.trials.length > 1 &&
    run.trials.some(({ state }) => ["failed", "invalid", "cancelled"].includes(state));
  const mayRunAgain =
    run.version !== null && !isPending && findings.every(({ code }) => code !== "from-archive");
  return (
    <>
      <DialogButton label="Edit">{(close) => <EditForm run={run} onDone={close} />}</DialogButton>
      {isActive(run) && !run.cancel_requested && (
        <ActionButton
          action={() => api.POST("/api/v1/runs/{run_id}/cancel", path)}
          confirm="The current step stops and teardown runs. What was collected is kept."
        >
          Cancel run
        </ActionButton>
      )}
      {run.trashed_at && (
        <ActionButton action={() => api.POST("/api/v1/runs/{run_id}/restore", path)}>Restore</ActionButton>
      )}
      {!isActive(run) && mayRunAgain && hasFailedCells && (
        <ActionButton
          action={() => dataOf(api.POST("/api/v1/runs/{run_id}/retry", path))}
          onDone={({ id }) => navigate({ to: "/runs/$id", params: { id: String(id) } })}
        >
          Retry failed cells
        </ActionButton>
      )}
      {!run.version && (
        <ButtonLink to="/imports/$id" params={{ id: String(run.id) }}>
          Correct the import
        </ButtonLink>
      )}
      {mayRunAgain && (
        <>
          <ButtonLink to="/schedules" search={{ from: String(run.id) }}>
            Schedule
          </ButtonLink>
          <ButtonLink to="/runs/new" search={{ from: String(run.id) }}>
            Run again
          </ButtonLink>
        </>
      )}
      {!isActive(run) && <MoreActions run={run} />}
    </>
  );
}

function MoreActions({ run }: { run: Run }) {
  const path = runPath(run.id);
  const parse = useMutation({ mutationFn: () => api.POST("/api/v1/runs/{run_id}/parse", path) });
  const trash = useMutation({ mutationFn: () => api.DELETE("/api/v1/runs/{run_id}", path) });
  return (
    <>
      <Menu shadow="md" position="bottom-end">
        <Menu.Target>
          <ActionIcon
            variant="default"
            size={30}
            aria-label="More"
            title="More"
            loading={parse.isPending || trash.isPending}
          >
            <Ellipsis />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item component="a" href={`${API_ROOT}/runs/${run.id}/archive`}>
            Download archive
          </Menu.Item>
          <Menu.Item onClick={() => parse.mutate()}>Parse again</Menu.Item>
          {!run.trashed_at && <Menu.Item onClick={() => trash.mutate()}>Move to trash</Menu.Item>}
        </Menu.Dropdown>
      </Menu>
      <Refusal title="Parse again" of={parse} />
      <Refusal title="Move to trash" of={trash} />
    </>
  );
}

function EditForm({ run, onDone }: { run: Run; onDone: () => void }) {
  function save(typed: Typed) {
    const body = { title: typed("title"), labels: linesToPairs(typed("labels"), "labels") };
    return api.PATCH("/api/v1/runs/{run_id}", { ...runPath(run.id), body });
  }
  return (
    <Form submitLabel="Save" send={save} onDone={onDone}>
      {(field) => (
        <>
          <TextInput {...field("title")} label="Title" defaultValue={run.title} data-autofocus />
          <PairsInput {...field("labels")} label="Labels" defaultValue={pairsToLines(run.labels)} />
        </>
      )}
    </Form>
  );
}
