import { Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { RunMarks } from "@/components/history/RunMarks";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Notes } from "@/components/notes/Notes";
import { Page } from "@/components/Page";
import { Status } from "@/components/Status";
import { SweepExplorer } from "@/components/sweeps/SweepExplorer";
import { Tags } from "@/components/Tags";
import { UrlTabs } from "@/components/UrlTabs";
import { formatDuration } from "@/lib/format";
import { experimentQuery } from "@/lib/queries";
import { runName } from "@/lib/runs";
import { Answer } from "./Answer";
import { Artifacts } from "./Artifacts";
import { Metrics } from "./Metrics";
import { isLive, type Run, revisionOf, runQuery } from "./queries";
import { Results } from "./Results";
import { RunActions } from "./RunActions";
import { RunNotices } from "./RunNotices";
import { Setup } from "./Setup";
import { Steps } from "./Steps";
import { Tables, useTables } from "./Tables";
import { TrialGrid } from "./TrialGrid";

export function RunPage() {
  const { id } = useParams({ from: "/signed-in/runs/$id" });
  return <Loaded query={useQuery(runQuery(Number(id)))}>{(run) => <RunView run={run} />}</Loaded>;
}

function RunView({ run }: { run: Run }) {
  const hasResults = run.trials.some(({ state }) => state === "succeeded" || state === "invalid");
  const isSweep = Object.keys(run.matrix).length > 0;
  const tables = useTables(run);
  const experiment = useQuery({
    ...experimentQuery(run.experiment, run.version),
    enabled: run.version !== null,
  });
  const hasAnswer = run.version !== null && Boolean(experiment.data?.spec.answer.length);
  const isOver = hasResults && (!isLive(run) || run.stage === "quarantine");
  const grid = run.trials.length > 1 && <TrialGrid key={run.id} run={run} />;
  // An answer is of the whole run and comes first, so the grid moves into the tabs that it narrows.
  const narrowed = (content: ReactNode) => (
    <>
      {hasAnswer && grid}
      {content}
    </>
  );
  return (
    <Page title={`#${run.id} ${runName(run)}`} actions={<RunActions run={run} />}>
      {/* Not in the heading, where the actions would squeeze it. */}
      <Byline run={run} />
      <RunNotices run={run} />
      {!experiment.isLoading && !hasAnswer && grid}
      {!experiment.isLoading && (
        <UrlTabs
          initial={isOver ? (hasAnswer ? "answer" : "results") : run.version ? "steps" : "artifacts"}
          tabs={[
            hasAnswer && {
              id: "answer",
              label: "Answer",
              content: <Answer run={run} about={experiment.data?.spec.about} />,
            },
            { id: "results", label: "Results", content: narrowed(<Results run={run} />) },
            isSweep && {
              id: "sweep",
              label: "Sweep",
              content: <SweepExplorer selectors={[String(run.id)]} revision={revisionOf(run)} />,
            },
            { id: "metrics", label: "All metrics", content: narrowed(<Metrics run={run} />) },
            tables !== undefined && {
              id: "tables",
              label: "Tables",
              content: narrowed(<Tables run={run} {...tables} />),
            },
            run.version !== null && { id: "steps", label: "Steps", content: narrowed(<Steps run={run} />) },
            { id: "artifacts", label: "Artifacts", content: narrowed(<Artifacts run={run} />) },
            { id: "setup", label: "Parameters and hosts", content: <Setup run={run} /> },
            { id: "notes", label: "Notes", content: <Notes runId={run.id} /> },
          ]}
        />
      )}
    </Page>
  );
}

function Byline({ run }: { run: Run }) {
  const { started_at, finished_at } = run;
  return (
    <Group gap="2px 14px" className="muted" mt={-12}>
      <span role="status" aria-label="State of the run">
        <Status state={run.state} />
      </span>
      {run.version ? (
        <Link
          to="/experiments/$name"
          params={{ name: run.experiment }}
          search={{ version: String(run.version) }}
        >
          {run.experiment} v{run.version}
        </Link>
      ) : (
        run.experiment
      )}
      {run.nodes.length > 0 && <span>on {[...new Set(run.nodes.map(({ host }) => host))].join(", ")}</span>}
      <span>by {run.user}</span>
      <Moment at={started_at ?? run.created_at} />
      {started_at && finished_at && (
        <span>took {formatDuration((Date.parse(finished_at) - Date.parse(started_at)) / 1000)}</span>
      )}
      <Tags pairs={run.labels} />
      <RunMarks run={run} />
    </Group>
  );
}
