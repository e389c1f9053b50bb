import { Box, SimpleGrid, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ChartGrid } from "@/components/charts/ChartGrid";
import { useCharts } from "@/components/charts/useCharts";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Layers } from "@/components/layers/Layers";
import { MetricName } from "@/components/MetricName";
import { Ticked } from "@/components/Ticked";
import type { Schemas } from "@/lib/api";
import { formatRange, plural } from "@/lib/format";
import { isActive } from "@/lib/runs";
import { Findings } from "./Findings";
import { findingsQuery, finishedTrials, type Run, revisionOf, summaryQuery } from "./queries";
import { SourceLink } from "./SourceLink";
import { useScope } from "./scope";

export function Results({ run }: { run: Run }) {
  if (isActive(run) && finishedTrials(run) === 0) {
    return (
      <Empty title="No results yet">They appear as each trial ends. Steps shows the output meanwhile.</Empty>
    );
  }
  return <Measured run={run} />;
}

function Measured({ run }: { run: Run }) {
  const scope = useScope(run);
  const summary = useQuery(summaryQuery(run));
  const parsedSoFar = isActive(run) && summary.data?.cells.map(({ metrics }) => metrics[0]?.n);
  const revision = `${revisionOf(run)} ${parsedSoFar}`;
  const charts = useCharts([scope.selector], revision);
  return (
    <>
      <Findings run={run} />
      <Warnings run={run} trials={scope.trial ? [scope.trial] : run.trials} />
      {run.trials.length === 1 && (
        <Loaded query={summary}>{({ headline }) => <Headline metrics={headline} />}</Loaded>
      )}
      <Layers selectors={[scope.selector]} revision={revision} />
      <ChartGrid {...charts} />
    </>
  );
}

function Warnings({ run, trials }: { run: Run; trials: Run["trials"] }) {
  const { data: findings = [], isPending } = useQuery(findingsQuery(run));
  const byMessage = new Map(trials.flatMap(({ warnings }) => warnings).map((one) => [one.message, one]));
  const warnings = [...byMessage.values()];
  // A finding may quote the only one.
  if (isPending || warnings.every(({ message }) => findings.some((one) => one.message.includes(message))))
    return null;
  return (
    <details>
      <summary>{plural(warnings.length, "warning")} from reading the output</summary>
      {warnings.map((warning) => (
        <Text key={warning.message} mt={4}>
          <Ticked text={warning.message} /> <SourceLink {...warning} />
        </Text>
      ))}
    </details>
  );
}

function Headline({ metrics }: { metrics: Schemas["RunMetricOut"][] }) {
  return (
    <SimpleGrid component="section" aria-label="Headline numbers" cols={{ base: 2, sm: 4 }} spacing="sm">
      {metrics.map(({ metric, low, high, unit, better }) => (
        <Box key={`${metric} ${unit}`} className="panel" px="sm" py={10}>
          <Text fz={12} truncate>
            <MetricName metric={metric} />
          </Text>
          <Text fz={22} fw={600} lh={1.35}>
            {formatRange(low, high, unit)}
          </Text>
          {better && (
            <Text fz={12} c="dimmed">
              {better} is better
            </Text>
          )}
        </Box>
      ))}
    </SimpleGrid>
  );
}
