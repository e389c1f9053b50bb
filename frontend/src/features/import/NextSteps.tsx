import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { ButtonLink } from "@/components/ButtonLink";
import type { Schemas } from "@/lib/api";
import { MOST_COMPARED, selectorFor } from "@/lib/runs";

const MOST_BUTTONS = 3;

/** Where an import leads: to its runs, and to the comparisons that they allow. */
export function NextSteps({ runs }: { runs: Schemas["RunSummary"][] }) {
  const comparisons: [string, string[]][] =
    runs.length > 1
      ? [["Compare the runs", runs.slice(0, MOST_COMPARED).map(({ id }) => String(id))]]
      : runs.flatMap(({ id, matrix }) =>
          Object.entries(matrix)
            .filter(([, values]) => values.length > 1 && values.length <= MOST_COMPARED)
            .map(([name, values]): [string, string[]] => [
              `Compare by ${name}`,
              values.map((value) => selectorFor(id, name, value)),
            ]),
        );
  return (
    <>
      {runs.slice(0, MOST_BUTTONS).map(({ id, title }) => (
        <ButtonLink
          key={id}
          to="/runs/$id"
          params={{ id: String(id) }}
          maw={200}
          variant={comparisons.length ? "default" : "filled"}
        >
          <Text span inherit truncate>
            {runs.length > 1 ? `#${id} ${title}` : "Open the run"}
          </Text>
        </ButtonLink>
      ))}
      {runs.length > MOST_BUTTONS && <Link to="/history">{runs.length - MOST_BUTTONS} more</Link>}
      {comparisons.slice(0, MOST_BUTTONS).map(([label, run], index) => (
        <ButtonLink
          key={label}
          to="/compare"
          search={{ run }}
          maw={260}
          variant={index ? "default" : "filled"}
        >
          <Text span inherit truncate>
            {label}
          </Text>
        </ButtonLink>
      ))}
    </>
  );
}
