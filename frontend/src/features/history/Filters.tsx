import { ActionIcon, Button, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Star, X } from "lucide-react";
import { Checklist } from "@/components/Checklist";
import { SearchInput } from "@/components/SearchInput";
import type { Schemas } from "@/lib/api";
import { namesQuery } from "@/lib/history";
import { toggled } from "@/lib/search";
import { DateFilter } from "./DateFilter";
import { TextFilter } from "./FilterMenus";
import { useFacets } from "./useFacets";
import { FILTERS, type FilterName, useHistoryQuery } from "./useHistoryQuery";

const STATES: Schemas["RunSummary"]["state"][] = [
  "queued",
  "running",
  "succeeded",
  "partial",
  "failed",
  "cancelled",
];

function pairsOf(values: Record<string, string[]>) {
  return Object.entries(values).flatMap(([name, some]) => some.map((value) => `${name}=${value}`));
}

export function Filters() {
  const { view, change } = useHistoryQuery();
  const facets = useFacets(view.experiment);
  const { experiments = [], hosts = [] } = useQuery(namesQuery).data ?? {};
  const bind = (name: FilterName) => ({
    chosen: view[name],
    onChange: (chosen: string[]) => change({ [name]: chosen }),
  });
  const active = [
    ...FILTERS.flatMap((name) =>
      view[name].map((value) => ({ name, value, rest: toggled<string>(view[name], value) })),
    ),
    ...(["since", "until", "baseline"] as const)
      .filter((name) => view[name])
      .map((name) => ({ name, value: String(view[name]), rest: [] })),
  ];
  return (
    <>
      <Group gap={6}>
        <SearchInput
          label="Search runs"
          placeholder="Search runs and notes"
          hotkey="/"
          flex="1 1 8rem"
          maw={320}
          text={view.q}
          onSearch={(q) => change({ q })}
        />
        <Checklist label="Experiment" options={experiments} {...bind("experiment")} />
        <Checklist label="State" options={STATES} {...bind("state")} />
        <Checklist label="Host" options={hosts} {...bind("host")} />
        <Checklist label="Person" options={facets.users} {...bind("user")} />
        <DateFilter />
        <TextFilter label="Label" example="branch=main" hints={pairsOf(facets.labels)} {...bind("label")} />
        <TextFilter
          label="Parameter"
          example="block_size=4k"
          hints={pairsOf(facets.params)}
          {...bind("param")}
        />
        <TextFilter
          label="Metric"
          example="fio.latency.p99 < 5 ms"
          hints={facets.metrics}
          {...bind("metric")}
        />
        <ActionIcon
          variant="default"
          size={30}
          aria-label="Only starred runs"
          title="Only starred runs"
          aria-pressed={view.starred}
          c={view.starred ? "var(--warn)" : undefined}
          onClick={() => change({ starred: view.starred ? undefined : "true" })}
        >
          <Star fill={view.starred ? "currentColor" : "none"} />
        </ActionIcon>
      </Group>
      {active.length > 0 && (
        <Group gap={6} mt={-6}>
          {active.map(({ name, value, rest }) => (
            <Button
              key={`${name} ${value}`}
              size="compact-xs"
              variant="light"
              rightSection={<X />}
              aria-label={`Remove the filter ${name}: ${value}`}
              onClick={() => change({ [name]: rest })}
            >
              {name}: {value}
            </Button>
          ))}
        </Group>
      )}
    </>
  );
}
