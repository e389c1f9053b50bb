import { Group, Stack, Text, Title } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { ButtonLink } from "@/components/ButtonLink";
import { Section } from "@/components/Page";
import type { Schemas } from "@/lib/api";
import { useHasRole } from "@/lib/session";
import classes from "./gallery.module.css";

type Experiment = Schemas["ExperimentOut"];

/** A card for each experiment, with its variants inside it. Those that end in an answer come first. */
export function Gallery({ experiments }: { experiments: Experiment[] }) {
  const names = new Set(experiments.map(({ name }) => name));
  const families = Map.groupBy(experiments, ({ spec: { about } }) =>
    about.variant_of && names.has(about.variant_of) ? about.variant_of : null,
  );
  const rank = ({ spec }: Experiment) => Number(spec.answer.length > 0);
  return (
    <Section title="Built in">
      <div className={classes.gallery}>
        {(families.get(null) ?? [])
          .toSorted((a, b) => rank(b) - rank(a))
          .map((experiment) => (
            <div key={experiment.name} className="panel">
              <Entry experiment={experiment} />
              {families.get(experiment.name)?.map((variant) => (
                <Entry key={variant.name} experiment={variant} isVariant />
              ))}
            </div>
          ))}
      </div>
    </Section>
  );
}

function Entry({ experiment: { name, spec }, isVariant }: { experiment: Experiment; isVariant?: boolean }) {
  const { question, needs, takes, untested, guide } = spec.about;
  const isMember = useHasRole("member");
  return (
    <Stack
      component="article"
      aria-label={name}
      gap={6}
      p={14}
      className={isVariant ? classes.variant : undefined}
    >
      <div>
        <Title order={isVariant ? 4 : 3} fz={isVariant ? 13 : 15}>
          {question || name}
        </Title>
        <Text c="dimmed" mt={2}>
          <Link to="/experiments/$name" params={{ name }}>
            {name}
          </Link>
          {!isVariant && ` · ${spec.description}`}
        </Text>
      </div>
      <dl className={classes.facts}>
        {Object.entries({
          Needs: needs.join(", "),
          Takes: takes,
          Guide: isVariant || !guide ? "" : `${guide}, in Tailbook's source`,
        }).map(
          ([label, text]) =>
            text && (
              <div key={label}>
                <dt className="muted">{label}</dt>
                <dd>{text}</dd>
              </div>
            ),
        )}
      </dl>
      {untested && <Text c="var(--warn)">{untested}</Text>}
      <Group gap="xs" mt={2}>
        {isMember && (
          <>
            <ButtonLink
              to="/runs/new"
              search={{ experiment: name }}
              variant={isVariant ? "default" : "filled"}
              aria-label={`Run ${name}`}
            >
              Run
            </ButtonLink>
            <ButtonLink to="/new-experiment" search={{ copy: name }} aria-label={`Copy and edit ${name}`}>
              Copy and edit
            </ButtonLink>
          </>
        )}
        <Link to="/history" search={{ experiment: name }} aria-label={`Past runs of ${name}`}>
          Past runs
        </Link>
      </Group>
    </Stack>
  );
}
