import { lazy, Suspense } from "react";
import { Loading } from "@/components/Loaded";
import { useSweep } from "./useSweep";

const Explorer = lazy(async () => ({ default: (await import("./Explorer")).Explorer }));

/** Draws nothing, and loads no more code, unless a parameter varies within some selection. */
export function SweepExplorer({ selectors, revision }: { selectors: string[]; revision?: string }) {
  const state = useSweep(selectors, revision);
  // Beside a comparison, a bad selector has been reported already.
  const hasOwnError = state.sweep.isError && (selectors.length === 1 || state.isChosen);
  if (!state.sweep.data?.cells && !hasOwnError) return null;
  return (
    <Suspense fallback={<Loading />}>
      <Explorer {...state} />
    </Suspense>
  );
}
