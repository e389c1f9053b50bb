import { Button, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ActionButton } from "@/components/ActionButton";
import { ButtonLink } from "@/components/ButtonLink";
import { DataTable } from "@/components/DataTable";
import { Dialog } from "@/components/Dialog";
import { DialogButton } from "@/components/DialogButton";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Page, Section } from "@/components/Page";
import { Properties } from "@/components/Properties";
import { RunLink } from "@/components/RunLink";
import { Status } from "@/components/Status";
import { api, dataOf } from "@/lib/api";
import { useHasRole, useUser } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";
import { NextTimes, RequestFacts, type Schedule, schedulePath, tagsOf } from "./parts";
import { ScheduleForm } from "./ScheduleForm";

export function SchedulesPage() {
  const url = useUrlState();
  const [user, isMember] = [useUser(), useHasRole("member")];
  const mayManage = ({ owner }: Schedule) => isMember && (user?.role === "admin" || user?.id === owner.id);
  const schedules = useQuery({
    queryKey: ["schedules"],
    queryFn: () => dataOf(api.GET("/api/v1/schedules")),
    refetchInterval: 3000,
  });
  const [from, shown] = [url.one("from"), schedules.data?.find(({ name }) => name === url.one("name"))];
  return (
    <Page
      title="Schedules"
      about="Each runs with its owner's rights. A time is skipped while its last run has not ended."
      actions={
        isMember && (
          <Button variant="filled" aria-haspopup="dialog" onClick={() => url.set({ from: "" })}>
            New schedule
          </Button>
        )
      }
    >
      <Dialog
        opened={isMember && from !== undefined}
        onClose={() => url.set({ from: undefined })}
        title="New schedule"
      >
        <ScheduleForm fromRun={from} onDone={({ name }) => url.set({ from: undefined, name })} />
      </Dialog>
      <Loaded query={schedules}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty title="No schedules">
              A member can repeat any run by the clock: open the run, and press Schedule.
            </Empty>
          ) : (
            <ScheduleTable rows={rows} shown={shown} mayManage={mayManage} />
          )
        }
      </Loaded>
      {shown && <Details key={shown.name} schedule={shown} mayManage={mayManage(shown)} />}
    </Page>
  );
}

type TableProps = { rows: Schedule[]; shown?: Schedule; mayManage: (schedule: Schedule) => boolean };

function ScheduleTable({ rows, shown, mayManage }: TableProps) {
  return (
    <DataTable
      label="Schedules"
      rows={rows}
      rowKey={({ name }) => name}
      isSelected={(row) => row === shown}
      columns={[
        {
          title: "Name",
          cell: ({ name, request }) => (
            <>
              <Text fw={500}>
                <Link to="/schedules" search={{ name }} resetScroll={false}>
                  {name}
                </Link>
              </Text>
              <span className="muted nowrap">{request.experiment}</span>
            </>
          ),
        },
        {
          title: "Next",
          cell: ({ paused, next_times, zone, in_words }) => (
            <>
              <div>
                {paused ? (
                  <Status state="excluded" label="Paused" />
                ) : (
                  <NextTimes times={next_times.slice(0, 1)} zone={zone} />
                )}
              </div>
              <span className="muted">{in_words}</span>
            </>
          ),
        },
        { title: "Last result", width: "26%", cell: (schedule) => <LastResult schedule={schedule} /> },
        {
          title: "Actions",
          header: null,
          isNumber: true,
          cell: (schedule) => mayManage(schedule) && <RowActions schedule={schedule} />,
        },
      ]}
    />
  );
}

function LastResult({ schedule: { outcome, reason, fired_at, last_run } }: { schedule: Schedule }) {
  if (reason && fired_at) {
    return (
      <>
        {outcome === "refused" ? (
          <Status state="failed" label="Could not submit" />
        ) : (
          <Status state="cancelled" label="Skipped" />
        )}
        <div className="muted prose">
          <Moment at={fired_at} /> · {reason}
        </div>
      </>
    );
  }
  if (!last_run) return <span className="muted">No run yet</span>;
  return (
    <>
      <Status state={last_run.state} />
      <div className="muted">
        <Moment at={last_run.created_at} /> · <RunLink id={last_run.id} />
      </div>
    </>
  );
}

function RowActions({ schedule }: { schedule: Schedule }) {
  const path = schedulePath(schedule);
  const body = { paused: !schedule.paused };
  return (
    <Group gap="xs" justify="end" wrap="nowrap">
      <ActionButton action={() => api.POST("/api/v1/schedules/{name}/run", path)}>Run now</ActionButton>
      <ActionButton w={80} action={() => api.PATCH("/api/v1/schedules/{name}", { ...path, body })}>
        {schedule.paused ? "Resume" : "Pause"}
      </ActionButton>
    </Group>
  );
}

function Details({ schedule, mayManage }: { schedule: Schedule; mayManage: boolean }) {
  const { name, request, next_times, zone } = schedule;
  const actions = (
    <>
      <ButtonLink to="/history" search={{ label: `schedule=${name}` }}>
        Its runs
      </ButtonLink>
      {mayManage && (
        <>
          <DialogButton label="Edit">
            {(close) => <ScheduleForm schedule={schedule} onDone={close} />}
          </DialogButton>
          <ActionButton
            action={() => api.DELETE("/api/v1/schedules/{name}", schedulePath(schedule))}
            confirm={`${name} submits no more runs. Those that it made stay.`}
          >
            Remove
          </ActionButton>
        </>
      )}
    </>
  );
  return (
    <Section title={name} actions={actions}>
      <Group className="panel" p="sm" align="start" grow>
        <Stack>
          <RequestFacts
            request={request}
            more={{
              Version: request.version ?? "The newest",
              Labels: tagsOf(request.labels),
              "Runs as": schedule.owner.name,
            }}
          />
        </Stack>
        <Properties
          items={{
            Cron: <code>{schedule.cron}</code>,
            "Time zone": zone,
            "Next times": schedule.paused ? (
              "None while it is paused"
            ) : (
              <NextTimes times={next_times} zone={zone} />
            ),
          }}
        />
      </Group>
    </Section>
  );
}
