import { queryOptions } from "@tanstack/react-query";
import { api, dataOf } from "@/lib/api";
import type { paths } from "@/lib/api.gen";

export type CompareRequest = paths["/api/v1/compare"]["get"]["parameters"]["query"];

/** A new `revision` fetches it again. */
export const comparisonQuery = (query: CompareRequest, revision?: string) =>
  queryOptions({
    queryKey: ["compare", query, revision],
    queryFn: ({ signal }) => dataOf(api.GET("/api/v1/compare", { params: { query }, signal })),
    // Long enough that the page does not ask again for what its route has just fetched.
    staleTime: 2000,
  });
