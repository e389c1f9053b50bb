import { NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Page } from "@/components/Page";
import { RunLink } from "@/components/RunLink";
import type { Schemas } from "@/lib/api";
import { experimentQuery, experimentsQuery, hostsQuery, runRequestQuery } from "@/lib/queries";
import type { Search } from "@/lib/search";
import { useHasRole } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";
import { FIELD, FormRow } from "./FormRow";
import { RunForm } from "./RunForm";

// Built in, and quick to run on any host.
const FIRST_EXPERIMENT = "fio";

export function NewRunPage() {
  const from = useUrlState().number("from");
  if (!useHasRole("member")) {
    return (
      <Page title="New run">
        <Empty title="Viewers cannot start runs">Ask an admin for the member role.</Empty>
      </Page>
    );
  }
  return (
    <Page
      title="New run"
      about={
        from && (
          <>
            Filled in from <RunLink id={from} />.
          </>
        )
      }
    >
      {from ? <Again runId={from} /> : <Choice earlier={{}} />}
    </Page>
  );
}

function Again({ runId }: { runId: number }) {
  const earlier = useQuery(runRequestQuery(runId));
  return <Loaded query={earlier}>{(request) => <Choice key={runId} earlier={request} />}</Loaded>;
}

function Choice({ earlier }: { earlier: Schemas["RunRequest-Input"] }) {
  const url = useUrlState();
  const experiments = useQuery(experimentsQuery);
  const hosts = useQuery(hostsQuery);
  const name = earlier.experiment ?? url.one("experiment") ?? FIRST_EXPERIMENT;
  const chosen = useQuery(experimentQuery(name, url.number("version") ?? earlier.version));
  const newest = experiments.data?.find((experiment) => experiment.name === name)?.version.number ?? 0;
  const version = chosen.data?.version.number ?? newest;
  const about = chosen.data?.spec.about;
  const builtIn = experiments.data?.flatMap((one) => (one.builtin ? [one.name] : [])) ?? [];
  // The chosen one may be archived, and so not be listed.
  const all = new Set([...(experiments.data ?? []).map((one) => one.name), name]);
  const groups = [
    { group: "Your team's", items: [...all].filter((one) => !builtIn.includes(one)) },
    { group: "Built in", items: builtIn },
  ];
  const picker = (
    <FormRow
      label="Experiment"
      description={`${about?.question ?? ""} ${chosen.data?.spec.description ?? ""}`}
    >
      {(labelled) => (
        <>
          <NativeSelect
            {...labelled}
            w={FIELD}
            data={groups.filter(({ items }) => items.length > 0)}
            value={name}
            onChange={(event) =>
              url.set({ experiment: event.currentTarget.value, from: undefined, version: undefined })
            }
          />
          {about && about.needs.length > 0 && (
            <Text c="dimmed" w="100%">
              Needs {about.needs.join(", ")}.
            </Text>
          )}
          {about?.untested && (
            <Text c="var(--warn)" w="100%">
              {about.untested}
            </Text>
          )}
          {version < newest && (
            <span>
              This is version {version}.{" "}
              <Link to="/runs/new" search={(old: Search) => ({ ...old, version: String(newest) })}>
                Use version {newest}
              </Link>
            </span>
          )}
        </>
      )}
    </FormRow>
  );
  if (!hosts.data) return <Loaded query={hosts}>{() => null}</Loaded>;
  if (!experiments.data) return <Loaded query={experiments}>{() => null}</Loaded>;
  return (
    <Loaded query={chosen}>
      {(experiment) => (
        <RunForm
          key={`${experiment.name} ${version}`}
          picker={picker}
          experiment={experiment}
          hosts={hosts.data}
          earlier={earlier}
        />
      )}
    </Loaded>
  );
}
