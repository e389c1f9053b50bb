import { useQuery } from "@tanstack/react-query";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Page } from "@/components/Page";
import { experimentQuery } from "@/lib/queries";
import { useHasRole } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";
import { SpecEditor } from "./SpecEditor";
import starter from "./starter.yaml?raw";

export function NewExperimentPage() {
  const url = useUrlState();
  const original = url.one("copy");
  const isMember = useHasRole("member");
  return (
    <Page
      title="New experiment"
      about="Edit the spec below. It is checked as you type, and saved under its name."
    >
      {!isMember && <Empty title="Viewers cannot add experiments">Ask an admin for the member role.</Empty>}
      {isMember &&
        (original ? (
          <Copy name={original} version={url.number("version")} />
        ) : (
          <SpecEditor source={starter} />
        ))}
    </Page>
  );
}

function Copy({ name, version }: { name: string; version: number | undefined }) {
  return (
    <Loaded query={useQuery(experimentQuery(name, version))}>
      {(original) => (
        <SpecEditor source={original.source.replace(/^name:.*/m, `name: ${name}-copy`)} original={original} />
      )}
    </Loaded>
  );
}
