import { useQuery } from "@tanstack/react-query";
import { ButtonLink } from "@/components/ButtonLink";
import { experimentQuery } from "@/lib/queries";
import { MOST_COMPARED, selectorFor } from "@/lib/runs";
import type { Run } from "./queries";

/** A comparison for each swept parameter. The spec's own choice stands out, and starts at its baseline. */
export function CompareVariants({ run }: { run: Run }) {
  const compare = useQuery({ ...experimentQuery(run.experiment, run.version), enabled: run.version !== null })
    .data?.spec.compare;
  return Object.entries(run.matrix).map(([name, values]) => {
    const isBaseline = (value: unknown) =>
      Number(name === compare?.by && String(value) === String(compare.baseline));
    const succeeded = new Set(
      run.trials.filter(({ state }) => state === "succeeded").map(({ params }) => params[name]),
    );
    const measured = values.filter((value) => succeeded.has(value));
    if (measured.length < 2) return null;
    const ordered = measured.toSorted((a, b) => isBaseline(b) - isBaseline(a)).slice(0, MOST_COMPARED);
    return (
      <ButtonLink
        key={name}
        to="/compare"
        search={{ run: ordered.map((value) => selectorFor(run.id, name, value)) }}
        variant={name === compare?.by ? "filled" : "default"}
      >
        Compare by {name}
      </ButtonLink>
    );
  });
}
