import { NativeSelect } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { ActionButton } from "@/components/ActionButton";
import { ButtonLink } from "@/components/ButtonLink";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { api, dataOf, type Schemas } from "@/lib/api";
import { experimentQuery } from "@/lib/queries";
import { useHasRole } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";
import { SpecEditor } from "./SpecEditor";

type Props = { loaded: Schemas["ExperimentOut"]; versions: Schemas["VersionOut"][] };

const experimentPath = (name: string) => ({ params: { path: { name } } });

export function ExperimentPage() {
  const { name } = useParams({ from: "/signed-in/experiments/$name" });
  const version = useUrlState().number("version");
  const query = useQuery({
    queryKey: ["experiments", name, version, "with versions"],
    async queryFn({ client }): Promise<Props> {
      const versions = await dataOf(api.GET("/api/v1/experiments/{name}/versions", experimentPath(name)));
      return {
        versions,
        loaded: await client.fetchQuery(experimentQuery(name, version ?? versions[0]?.number)),
      };
    },
    gcTime: 0,
  });
  return <Loaded query={query}>{(props) => <Experiment key={version} {...props} />}</Loaded>;
}

function Experiment(props: Props) {
  // A version that someone else saves meanwhile must not replace the one that is being edited.
  const [{ loaded, versions }] = useState(props);
  const { name, builtin, spec, source, version } = loaded;
  const url = useUrlState();
  const navigate = useNavigate();
  const isMember = useHasRole("member");
  const newest = Math.max(
    0,
    ...versions.filter(({ from_archive }) => !from_archive).map(({ number }) => number),
  );
  const isOld = version.number < newest;
  const here = { version: String(version.number) };
  const actions = (
    <>
      <NativeSelect
        aria-label="Version"
        value={here.version}
        data={versions.map(({ number, author, created_at }) => ({
          value: String(number),
          label: `Version ${number} · ${author ?? "built in"} · ${created_at.slice(0, 10)}`,
        }))}
        onChange={(event) => url.set({ version: event.currentTarget.value })}
      />
      {isMember && !builtin && (
        <ActionButton
          action={() => api.DELETE("/api/v1/experiments/{name}", experimentPath(name))}
          onDone={() => navigate({ to: "/experiments" })}
          confirm="It leaves the list. Its runs stay, and saving it again brings it back."
        >
          Archive
        </ActionButton>
      )}
      {isMember && (
        <ButtonLink to="/new-experiment" search={{ copy: name, ...here }}>
          Copy and edit
        </ButtonLink>
      )}
      {isMember && !version.from_archive && (
        <ButtonLink to="/runs/new" search={{ experiment: name, ...here }} variant="filled">
          Run
        </ButtonLink>
      )}
    </>
  );
  const about = (
    <>
      {spec.description}{" "}
      <Link to="/history" search={{ experiment: name }}>
        Past runs
      </Link>
    </>
  );
  return (
    <Page title={name} about={about} actions={actions}>
      {builtin && (
        <Notice tone="quiet">A built-in experiment cannot change. Copy it to make your own.</Notice>
      )}
      {spec.about.untested && <Notice tone="warn">{spec.about.untested}</Notice>}
      {version.from_archive && (
        <Notice tone="warn">
          This version came in a run's archive, and is never run. To use it, read it and save it as your own.
        </Notice>
      )}
      {isOld && !version.from_archive && (
        <Notice tone="warn">
          This is version {version.number} of {newest}.
        </Notice>
      )}
      <SpecEditor
        source={source}
        original={loaded}
        editing={{ name, version: newest, isOld: isOld || version.from_archive }}
        readOnly={builtin || !isMember}
      />
    </Page>
  );
}
