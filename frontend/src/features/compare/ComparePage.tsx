import { Button, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { ButtonLink } from "@/components/ButtonLink";
import { ChartGrid } from "@/components/charts/ChartGrid";
import { useCharts } from "@/components/charts/useCharts";
import { Benchstat } from "@/components/comparison/Benchstat";
import { Changes } from "@/components/comparison/Changes";
import { Differences } from "@/components/comparison/Differences";
import { MarkdownCopy } from "@/components/comparison/MarkdownCopy";
import { comparisonQuery } from "@/components/comparison/queries";
import { sidesOf } from "@/components/comparison/sides";
import { Verdicts } from "@/components/comparison/Verdicts";
import { DialogButton } from "@/components/DialogButton";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Layers } from "@/components/layers/Layers";
import { Page } from "@/components/Page";
import { PinButton } from "@/components/pins/PinButton";
import { SweepExplorer } from "@/components/sweeps/SweepExplorer";
import { API_ROOT, type Schemas } from "@/lib/api";
import { MOST_COMPARED } from "@/lib/runs";
import { stringifySearch } from "@/lib/search";
import { useHasRole } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";
import { Controls, SidesButton } from "./Controls";
import { ExcludeButton, IncludeButton } from "./Exclusions";
import { RerunButton } from "./RerunButton";
import { areComparable, compareRequest, selectorsOf } from "./requests";

const VERDICT_ACTIONS = {
  rerun: (offer: Schemas["RerunOut"]) => <RerunButton rerun={offer} />,
  excluded: (trial: Schemas["ExclusionOut"]) => <IncludeButton trial={trial} />,
};

export function ComparePage() {
  const listed = JSON.stringify(selectorsOf(useUrlState()));
  // One array for as long as the sides stay, so that filtering the table redraws no chart.
  const selectors = useMemo((): string[] => JSON.parse(listed), [listed]);
  if (areComparable(selectors)) return <Comparison selectors={selectors} />;
  return (
    <Page title="Compare" actions={<SidesButton selectors={selectors} />}>
      <Empty
        title={`Choose 2 to ${MOST_COMPARED} runs`}
        action={<ButtonLink to="/history">Go to the history</ButtonLink>}
      >
        Tick them in the history, and press Compare.
      </Empty>
    </Page>
  );
}

function Comparison({ selectors }: { selectors: string[] }) {
  const url = useUrlState();
  const query = compareRequest(url, selectors);
  const comparison = useQuery(comparisonQuery(query));
  const charts = useCharts(selectors);
  const groups = charts.charts.data?.groups;
  const sides = useMemo(
    () => comparison.data && sidesOf(comparison.data, selectors, groups ?? []),
    [comparison.data, selectors, groups],
  );
  const mayChange = useHasRole("member");
  const sideOf = (selector: string) => sides?.find((side) => side.selector === selector);
  // The variants of one run share its title, which then tells nothing.
  const titles = selectors.map((selector) => sideOf(selector)?.title);
  const actions = (
    <>
      <Text component="label" htmlFor="baseline" c="dimmed">
        Baseline
      </Text>
      <NativeSelect
        id="baseline"
        maw={260}
        value={query.base}
        data={selectors.map((value) => ({ value, label: sideOf(value)?.label ?? value }))}
        onChange={(event) => url.set({ base: event.currentTarget.value })}
      />
      <DialogButton label="Copy as Markdown">{() => <MarkdownCopy query={query} />}</DialogButton>
    </>
  );
  return (
    <Page title="Compare" actions={actions}>
      <Loaded query={comparison}>
        {() => sides && <Verdicts sides={sides} actions={mayChange ? VERDICT_ACTIONS : undefined} />}
      </Loaded>
      {!comparison.isPending && <Controls selectors={selectors} sides={sides} />}
      {sides && (
        <>
          <Changes
            sides={sides}
            filter={{ only: url.one("only") ?? "", text: url.one("filter") ?? "" }}
            onFilter={({ only, text }) =>
              url.set({ only: only || undefined, filter: text || undefined }, { replace: true })
            }
            trialActions={(line) => mayChange && <ExcludeButton line={line} sides={sides} />}
            actions={
              <>
                <Button component="a" href={`${API_ROOT}/compare/csv${stringifySearch(query)}`} download>
                  CSV
                </Button>
                <PinButton
                  view="compare"
                  title={sides
                    .map(({ label }) => label)
                    .toReversed()
                    .join(" against ")}
                  query={query}
                />
              </>
            }
          />
          <Benchstat sides={sides} />
          <Differences sides={sides} />
        </>
      )}
      {!comparison.error && <ChartGrid {...charts} captions={new Set(titles).size > 1 ? titles : []} />}
      {/* These lie far down the page, so the verdict and the charts get the server first. */}
      {!comparison.isPending && !charts.charts.isPending && (
        <>
          <SweepExplorer selectors={selectors} />
          <Layers selectors={selectors} />
        </>
      )}
    </Page>
  );
}
