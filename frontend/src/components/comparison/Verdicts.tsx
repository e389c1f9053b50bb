import { Box, Group, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Status, toneOf } from "@/components/Status";
import { Tags } from "@/components/Tags";
import type { Schemas } from "@/lib/api";
import { formatPairs, plural } from "@/lib/format";
import { SideName } from "./SideName";
import type { Side } from "./sides";

const MOST_OPEN = 3;
const MOST_TAGS = 5;

/** What a member can do about a verdict. A report has none of it. */
type Actions = {
  rerun: (offer: Schemas["RerunOut"]) => ReactNode;
  excluded: (trial: Schemas["ExclusionOut"]) => ReactNode;
};

function notesOf({ comparison }: Side): string[] {
  const { notes = [], rerun } = comparison ?? {};
  return [...notes, ...(rerun && !rerun.request ? [rerun.message] : [])];
}

export function Verdicts({ sides: [, ...candidates], actions }: { sides: Side[]; actions?: Actions }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const isAlone = candidates.length === 1;
  // What several verdicts all note is said once.
  const [first = [], ...others] = candidates.map(notesOf);
  const shared = isAlone ? [] : first.filter((note) => others.every((notes) => notes.includes(note)));
  const verdict = (side: Side) => (
    <Verdict
      key={side.selector}
      side={side}
      notes={notesOf(side).filter((note) => !shared.includes(note))}
      {...{ isAlone, actions }}
    />
  );
  const folded = candidates.slice(MOST_OPEN);
  return (
    <Stack component="section" aria-label="Verdict" gap={6}>
      {candidates.slice(0, MOST_OPEN).map(verdict)}
      {folded.length > 0 && (
        <details onToggle={({ currentTarget }) => setUnfolded(currentTarget.open)}>
          <summary className="muted">{plural(folded.length, "more verdict")}</summary>
          <Stack gap={6} mt={6}>
            {isUnfolded && folded.map(verdict)}
          </Stack>
        </details>
      )}
      <Notes notes={shared} />
    </Stack>
  );
}

function Notes({ notes }: { notes: string[] }) {
  return notes.map((note) => (
    <Text key={note} c="dimmed" mt={2} className="prose">
      {note}
    </Text>
  ));
}

type VerdictProps = { side: Side; notes: string[]; isAlone: boolean; actions?: Actions };

function Verdict({ side, notes, isAlone, actions }: VerdictProps) {
  if (!side.comparison) return null;
  const { verdict, sentence, unmatched, differences, findings, excluded, rerun } = side.comparison;
  const changed = differences
    .slice(0, MOST_TAGS)
    .map(({ name, base, candidate }) => [name, `${base || "none"} → ${candidate || "none"}`]);
  return (
    <Box className="notice" data-tone={toneOf(verdict)}>
      <Group justify="space-between" align="start" wrap="nowrap">
        <Text size={isAlone ? "lg" : "md"} fw={500} className="prose">
          {sentence}
        </Text>
        {rerun && actions?.rerun(rerun)}
      </Group>
      <Group gap="2px 14px" mt={4}>
        <Status state={verdict} />
        <SideName side={side} />
        <Tags pairs={Object.fromEntries(changed)} />
        {differences.length > MOST_TAGS && (
          <span className="muted">and {plural(differences.length - MOST_TAGS, "more difference")}</span>
        )}
      </Group>
      {findings.map(({ code, message }) => (
        <Text key={code} c="var(--warn)" mt={4} className="prose">
          {message}
        </Text>
      ))}
      <Notes notes={notes} />
      {excluded.map((trial) => (
        <Group key={trial.trial_id} gap="xs" mt={2}>
          <span className="muted prose">{trial.sentence}</span>
          {actions?.excluded(trial)}
        </Group>
      ))}
      {unmatched.length > 0 && (
        <details className="muted">
          <summary>{plural(unmatched.length, "cell")} without a match</summary>
          {unmatched
            .map(({ side: where, params }) => `Only in the ${where}: ${formatPairs(params)}`)
            .map((line) => (
              <div key={line}>{line}</div>
            ))}
        </details>
      )}
    </Box>
  );
}
