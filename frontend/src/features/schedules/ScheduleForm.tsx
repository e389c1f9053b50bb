import { Autocomplete, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Field, Form, type Typed } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { PairsInput } from "@/components/PairsInput";
import { ApiError, api, dataOf } from "@/lib/api";
import { linesToPairs, pairsToLines } from "@/lib/pairs";
import { runRequestQuery } from "@/lib/queries";
import { useUser } from "@/lib/session";
import { NextTimes, type Request, RequestFacts, type Schedule, schedulePath } from "./parts";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const TYPING_MILLISECONDS = 250;

type Props = { schedule?: Schedule; fromRun?: string; onDone: (saved: Schedule) => void };

/** Makes a schedule or, given one, changes it. */
export function ScheduleForm({ schedule, fromRun = "", onDone }: Props) {
  const user = useUser();
  const isOwn = !schedule || schedule.owner.id === user?.id;
  const [run, setRun] = useState(fromRun);
  const runId = Number(/^\s*#?(\d{1,15})\b/.exec(run)?.[1]);
  const copied = useQuery({ ...runRequestQuery(runId), enabled: runId > 0 });
  const request = run.trim() ? copied.data : schedule?.request;

  function requestOf(typed: Typed): Request {
    const message = copied.error?.message ?? "choose the run to repeat, or write its number";
    if (!request) throw new ApiError(message, 422, [{ field: "run", message, line: null }]);
    const version = typed("pinned") ? request.version : null;
    return { ...request, version, labels: linesToPairs(typed("labels"), "labels") };
  }

  async function save(typed: Typed) {
    const times = { cron: typed("cron"), zone: typed("zone") };
    if (!schedule) {
      const body = { ...times, name: typed("name"), request: requestOf(typed) };
      return dataOf(api.POST("/api/v1/schedules", { body }));
    }
    const body = isOwn ? { ...times, request: requestOf(typed) } : times;
    return dataOf(api.PATCH("/api/v1/schedules/{name}", { ...schedulePath(schedule), body }));
  }

  return (
    <Form submitLabel={schedule ? "Save" : "Create schedule"} send={save} onDone={onDone}>
      {(field) => {
        const runField = field("run");
        return (
          <>
            {!schedule && <TextInput {...field("name")} label="Name" placeholder="nightly" data-autofocus />}
            <TimesFields cron={field("cron")} zone={field("zone")} schedule={schedule} />
            {isOwn ? (
              <RunField
                value={run}
                onChange={setRun}
                error={copied.error?.message ?? (request ? undefined : runField.error)}
                isOptional={schedule !== undefined}
              />
            ) : (
              <Notice tone="quiet">Only {schedule?.owner.name} may change what it runs.</Notice>
            )}
            {isOwn && request && (
              <RequestFields key={runId} request={request} labels={field("labels")} isStored={!run.trim()} />
            )}
          </>
        );
      }}
    </Form>
  );
}

type Named = ReturnType<Field>;

function TimesFields(props: { cron: Named; zone: Named; schedule?: Schedule }) {
  const [cron, setCron] = useState(props.schedule?.cron ?? "30 2 * * *");
  const [zone, setZone] = useState(props.schedule?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const [settledCron] = useDebouncedValue(cron, TYPING_MILLISECONDS);
  const [settledZone] = useDebouncedValue(zone, TYPING_MILLISECONDS);
  const query = { cron: settledCron, zone: settledZone };
  const timetable = useQuery({
    queryKey: ["timetable", query],
    queryFn: async () => ({
      ...(await dataOf(api.GET("/api/v1/timetable", { params: { query } }))),
      ...query,
    }),
    placeholderData: keepPreviousData,
  });
  const problems = timetable.error instanceof ApiError ? timetable.error.problems : [];
  const errorAt = ({ name, error }: Named) =>
    timetable.isSuccess ? undefined : (problems.find(({ field }) => field === name)?.message ?? error);
  return (
    <>
      <Group grow align="start">
        <TextInput
          name="cron"
          error={errorAt(props.cron)}
          label="Cron expression"
          description="Minute, hour, day, month and weekday."
          className="mono"
          spellCheck={false}
          value={cron}
          onChange={(event) => setCron(event.currentTarget.value)}
        />
        <Autocomplete
          name="zone"
          error={errorAt(props.zone)}
          label="Time zone"
          description="Daylight saving is followed."
          data={ZONES}
          limit={30}
          value={zone}
          onChange={setZone}
        />
      </Group>
      <div role="status" aria-label="Next times">
        {timetable.data && (
          <>
            <Text fw={500}>{timetable.data.in_words}</Text>
            <Group c="dimmed" style={{ rowGap: 0 }}>
              <NextTimes times={timetable.data.next_times.slice(0, 3)} zone={timetable.data.zone} />
            </Group>
          </>
        )}
      </div>
    </>
  );
}

type RunFieldProps = { value: string; onChange: (text: string) => void; error?: string; isOptional: boolean };

function RunField({ isOptional, ...input }: RunFieldProps) {
  const recent = useQuery({
    queryKey: ["runs", "to-schedule"],
    queryFn: () => dataOf(api.GET("/api/v1/runs", { params: { query: { limit: 50 } } })),
  });
  const names = recent.data?.runs.map(({ id, experiment, title }) =>
    [id, experiment, title].filter(Boolean).join(" · "),
  );
  return (
    <Autocomplete
      {...input}
      label="Run to repeat"
      description={`Its experiment, hosts and parameters are copied.${isOptional ? " Leave it empty to keep these." : ""}`}
      placeholder="A run's number"
      data={names}
    />
  );
}

function RequestFields({
  request,
  labels,
  isStored,
}: {
  request: Request;
  labels: Named;
  isStored: boolean;
}) {
  // The server gives each run this label itself.
  const { schedule: _, ...own } = request.labels ?? {};
  return (
    <>
      <div className="panel" style={{ padding: 12 }}>
        <RequestFacts request={request} />
      </div>
      <PairsInput {...labels} label="Labels" defaultValue={pairsToLines(own)} />
      {request.version && (
        <Checkbox
          name="pinned"
          label={`Keep to version ${request.version} of the spec, and not the newest`}
          defaultChecked={isStored}
        />
      )}
    </>
  );
}
