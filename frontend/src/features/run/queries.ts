import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, dataOf, type Schemas } from "@/lib/api";
import { isActive, runPath } from "@/lib/runs";

export type Run = Omit<Schemas["RunOut"], "findings">;

export const POLL_MS = 1000;

export function isLive(run: Run): boolean {
  return isActive(run) || run.stage !== "done";
}

export function finishedTrials(run: Run): number {
  return run.trials.filter(({ state }) => state !== "pending" && state !== "running").length;
}

/** Changes whenever the run may have new results. */
export function revisionOf(run: Run): string {
  return `${run.state} ${run.stage} ${run.parsing} ${finishedTrials(run)}`;
}

/** A reply grows with the trials, so a large run is asked for less often. */
const pollInterval = (run: Run) => POLL_MS * Math.ceil(run.trials.length / 250);

/** A trial is parsed some time after it ends, and nothing in the run says when. */
const untilParsed = (run: Run) => isActive(run) && 3 * pollInterval(run);

function getRun(id: number, findings: boolean) {
  const query = { measurements: "none", findings } as const;
  return dataOf(api.GET("/api/v1/runs/{run_id}", { params: { ...runPath(id).params, query } }));
}

/** Without its findings, for which the server would read the results at every poll. */
export const runQuery = (id: number) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: (): Promise<Run> => getRun(id, false),
    staleTime: POLL_MS,
    refetchInterval: ({ state }) =>
      state.data && (isLive(state.data) || state.data.parsing) ? pollInterval(state.data) : false,
  });

export const findingsQuery = (run: Run) =>
  queryOptions({
    queryKey: ["run", run.id, "findings", revisionOf(run)],
    queryFn: async () => (await getRun(run.id, true)).findings,
    placeholderData: keepPreviousData,
    staleTime: 30_000,
    refetchInterval: untilParsed(run),
  });

export const summaryQuery = (run: Run) =>
  queryOptions({
    queryKey: ["run", run.id, "summary", revisionOf(run)],
    queryFn: () => dataOf(api.GET("/api/v1/runs/{run_id}/summary", runPath(run.id))),
    placeholderData: keepPreviousData,
    staleTime: 30_000,
    refetchInterval: untilParsed(run),
  });

export const exclusionsQuery = (run: Run) =>
  queryOptions({
    queryKey: ["run", run.id, "exclusions"],
    queryFn: () => dataOf(api.GET("/api/v1/runs/{run_id}/exclusions", runPath(run.id))),
  });

/** The steps of one trial, between those of the run's setup and teardown. */
export const jobsQuery = (run: Run, trialId: number | undefined) =>
  queryOptions({
    queryKey: ["run", run.id, "jobs", trialId, revisionOf(run)],
    async queryFn() {
      const jobsOf = (trial_id: number) =>
        dataOf(
          api.GET("/api/v1/runs/{run_id}/jobs", {
            params: { ...runPath(run.id).params, query: { trial_id } },
          }),
        );
      const lists = await Promise.all((trialId ? [0, trialId] : [0]).map(jobsOf));
      return lists.flat().sort((a, b) => a.id - b.id);
    },
    placeholderData: keepPreviousData,
    refetchInterval: isLive(run) && POLL_MS,
  });
