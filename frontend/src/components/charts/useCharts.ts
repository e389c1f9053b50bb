import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, dataOf } from "@/lib/api";
import type { SearchReader } from "@/lib/search";
import { useUrlState } from "@/lib/useUrlState";

const PIXELS = 500;

/** What the address asks for. */
export function chartsRequest(url: SearchReader, select: string[]) {
  const [start, end] = [url.number("start"), url.number("end")];
  return {
    select,
    chart: url.all("chart"),
    pixels: PIXELS,
    band: url.one("band") ? true : undefined,
    ...(start !== undefined && end !== undefined && { start, end }),
  };
}

export const chartsQuery = (query: ReturnType<typeof chartsRequest>, revision?: string) =>
  queryOptions({
    queryKey: ["charts", query, revision],
    queryFn: ({ signal }) => dataOf(api.GET("/api/v1/charts", { params: { query }, signal })),
    placeholderData: keepPreviousData,
    staleTime: 30_000,
  });

/** The charts of some selections, zoomed as the address says. A new `revision` fetches them again. */
export function useCharts(select: string[], revision?: string) {
  const query = chartsRequest(useUrlState(), select);
  const { start, end } = query;
  const zoom = useMemo(
    () => (start === undefined || end === undefined ? undefined : { start, end }),
    [start, end],
  );
  return { charts: useQuery(chartsQuery(query, revision)), zoom, query };
}
