import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, dataOf, type Schemas } from "@/lib/api";
import type { Search } from "@/lib/search";
import { useUrlState } from "@/lib/useUrlState";

// The page's other views keep their state in the same address.
const PREFIX = "sweep.";
const NAMES = ["view", "x", "colour", "facet", "at", "metric", "maximise", "within", "flip"] as const;

const REFRESH_MS = 5000;

export type SweepChanges = Partial<Record<(typeof NAMES)[number], Search[string]>>;

export function sweepSearch(changes: SweepChanges): Search {
  return Object.fromEntries(Object.entries(changes).map(([name, value]) => [PREFIX + name, value]));
}

/** The view of a sweep that the address asks for. A new `revision` fetches it again. */
export function useSweep(select: string[], revision?: string) {
  const url = useUrlState();
  const query = {
    select,
    view: url.one(`${PREFIX}view`) as Schemas["SweepOut"]["view"] | undefined,
    x: url.one(`${PREFIX}x`),
    colour: url.one(`${PREFIX}colour`),
    facet: url.one(`${PREFIX}facet`),
    at: url.all(`${PREFIX}at`),
    metric: url.all(`${PREFIX}metric`),
    maximise: url.all(`${PREFIX}maximise`),
    within: url.number(`${PREFIX}within`),
  };
  const sweep = useQuery({
    queryKey: ["sweep", query, revision],
    queryFn: ({ signal }) => dataOf(api.GET("/api/v1/sweep", { params: { query }, signal })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.running && state.data.cells ? REFRESH_MS : false),
  });
  const change = (changes: SweepChanges) => url.set(sweepSearch(changes), { replace: true });
  return {
    sweep,
    query,
    flipped: url.all(`${PREFIX}flip`),
    isChosen: NAMES.some((name) => url.one(PREFIX + name) !== undefined),
    change,
    reset: () => change(Object.fromEntries(NAMES.map((name) => [name, undefined]))),
  };
}
