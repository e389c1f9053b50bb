/** What the address of a comparison asks the server for. */

import { chartsQuery, chartsRequest } from "@/components/charts/useCharts";
import { comparisonQuery } from "@/components/comparison/queries";
import { queryClient } from "@/lib/queryClient";
import { MOST_COMPARED } from "@/lib/runs";
import type { SearchReader } from "@/lib/search";

export const selectorsOf = (url: SearchReader) => [...new Set(url.all("run"))];

export const areComparable = ({ length }: string[]) => length >= 2 && length <= MOST_COMPARED;

export function compareRequest(url: SearchReader, selectors: string[]) {
  // The baseline is named apart from the order, so that choosing another changes no colour.
  const base = selectors.find((selector) => selector === url.one("base")) ?? (selectors[0] as string);
  return {
    base,
    candidate: selectors.filter((selector) => selector !== base),
    primary: url.all("primary"),
    ignore: url.all("ignore"),
    threshold: url.all("threshold"),
  };
}

export function prefetchComparison(url: SearchReader) {
  const selectors = selectorsOf(url);
  if (!areComparable(selectors)) return;
  void queryClient.prefetchQuery(comparisonQuery(compareRequest(url, selectors)));
  void queryClient.prefetchQuery(chartsQuery(chartsRequest(url, selectors)));
}
