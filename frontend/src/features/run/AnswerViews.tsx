import { Box, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { ButtonLink } from "@/components/ButtonLink";
import { ComparisonView } from "@/components/comparison/ComparisonView";
import { MarkdownCopy } from "@/components/comparison/MarkdownCopy";
import { comparisonQuery } from "@/components/comparison/queries";
import { DialogButton } from "@/components/DialogButton";
import { Loaded } from "@/components/Loaded";
import { Layers } from "@/components/layers/Layers";
import { Spikes } from "@/components/layers/Spikes";
import { Section } from "@/components/Page";
import { SweepView } from "@/components/sweeps/SweepView";
import { choicesOf, type Sweep, VIEWS } from "@/components/sweeps/sweep";
import { sweepSearch } from "@/components/sweeps/useSweep";
import type { Schemas } from "@/lib/api";
import { type Run, revisionOf } from "./queries";

type View = Schemas["AnswerViewOut"];
type CompareQuery = { base: string; candidate: string[] };

const saysItself = ({ view, sides }: View) => sides.length > 0 || view === "layers" || view === "spikes";

export function AnswerViews({ run, question, views }: { run: Run; question?: string; views: View[] }) {
  const sentences = [...new Set(views.filter((view) => !saysItself(view)).flatMap((view) => view.sentences))];
  const traced = { selectors: [String(run.id)], revision: revisionOf(run) };
  return (
    <>
      {sentences.length > 0 && (
        <Box component="section" aria-label="Answer" className="notice" data-tone="busy">
          {question && <Text c="dimmed">{question}</Text>}
          {sentences.map((sentence, index) => (
            <Text key={sentence} className="prose" mt={2} {...(index === 0 && { size: "lg", fw: 500 })}>
              {sentence}
            </Text>
          ))}
        </Box>
      )}
      {views.map(({ view, title, sweep, sides: [base, ...candidate] }, index) => {
        if (view === "layers") return <Layers key={index} {...traced} />;
        if (view === "spikes") return <Spikes key={index} {...traced} />;
        if (base)
          return <Verdict key={index} run={run} title={title || question} query={{ base, candidate }} />;
        return sweep && <Swept key={index} run={run} title={title} sweep={sweep} />;
      })}
    </>
  );
}

function Swept({ run, title, sweep }: { run: Run; title: string | null; sweep: Sweep }) {
  // Its sentences are at the top of the answer.
  const silent = useMemo(
    () => ({ ...sweep, panels: sweep.panels.map((panel) => ({ ...panel, sentences: [] })) }),
    [sweep],
  );
  const heading = title ?? VIEWS[sweep.view];
  const explore = (
    <ButtonLink
      to="/runs/$id"
      params={{ id: String(run.id) }}
      search={{ tab: "sweep", ...sweepSearch({ ...choicesOf(sweep), within: String(sweep.within) }) }}
      aria-label={`Explore: ${heading}`}
    >
      Explore
    </ButtonLink>
  );
  return (
    <Section title={heading} actions={explore}>
      <SweepView sweep={silent} />
    </Section>
  );
}

function Verdict({ run, title, query }: { run: Run; title?: string; query: CompareQuery }) {
  // A live run is compared again as each trial ends, and the last verdict stays in sight meanwhile.
  const comparison = useQuery({
    ...comparisonQuery(query, revisionOf(run)),
    placeholderData: keepPreviousData,
  });
  const actions = (
    <>
      <ButtonLink to="/compare" search={{ run: [query.base, ...query.candidate] }}>
        Open the comparison
      </ButtonLink>
      <DialogButton label="Pull request comment" variant="filled">
        {() => <MarkdownCopy query={query} />}
      </DialogButton>
    </>
  );
  return (
    <Section title={title || "Comparison"} actions={actions}>
      <Loaded query={comparison}>{(found) => <ComparisonView comparison={found} />}</Loaded>
    </Section>
  );
}
