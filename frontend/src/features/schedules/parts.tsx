/** What the list, the details and the form of schedules share. */

import type { ReactNode } from "react";
import { Properties } from "@/components/Properties";
import { Tags } from "@/components/Tags";
import type { Schemas, Value } from "@/lib/api";

export type Schedule = Schemas["ScheduleOut"];
export type Request = Schedule["request"];

const FAR_MS = 300 * 86_400_000; // beyond this, a day needs its year

export function schedulePath({ name }: Schedule) {
  return { params: { path: { name } } };
}

/** In the schedule's zone, so that they read like its expression. */
export function NextTimes({ times, zone }: { times: string[]; zone: string }) {
  const isFar = times.some((at) => Date.parse(at) - Date.now() > FAR_MS);
  const format = new Intl.DateTimeFormat(undefined, {
    weekday: "short",
    year: isFar ? "numeric" : undefined,
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZone: zone,
    timeZoneName: "short",
  });
  return times.map((at) => (
    <div key={at}>
      <time dateTime={at} title={new Date(at).toString()} className="nowrap">
        {format.format(new Date(at))}
      </time>
    </div>
  ));
}

export function tagsOf(pairs: Record<string, Value | Value[]> = {}) {
  return Object.keys(pairs).length > 0 && <Tags pairs={pairs} />;
}

export function RequestFacts({ request, more }: { request: Request; more?: Record<string, ReactNode> }) {
  const hosts = Object.entries(request.hosts ?? {});
  return (
    <Properties
      items={{
        Experiment: request.experiment,
        Hosts: hosts.length === 1 ? [hosts[0]?.[1]].flat().join(", ") : tagsOf(request.hosts),
        Parameters: tagsOf(request.params),
        Swept: tagsOf(request.sweep),
        Rounds: request.repeat,
        Collectors: request.observe?.map(({ use }) => use).join(", ") || null,
        Files: Object.keys(request.files ?? {}).join(", ") || null,
        ...more,
      }}
    />
  );
}
