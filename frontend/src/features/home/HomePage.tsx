import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Claims } from "@/components/Claims";
import { DataTable } from "@/components/DataTable";
import { NoRuns } from "@/components/history/NoRuns";
import { RunTable } from "@/components/history/RunTable";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Page, Section } from "@/components/Page";
import { RunLink } from "@/components/RunLink";
import { Status } from "@/components/Status";
import { TrialProgress } from "@/components/TrialProgress";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatChange, plural } from "@/lib/format";
import { runName } from "@/lib/runs";
import { FirstSteps } from "./FirstSteps";

const MOST_RUNNING = 6;

export function HomePage() {
  const home = useQuery({
    queryKey: ["home"],
    queryFn: () => dataOf(api.GET("/api/v1/home")),
    refetchInterval: ({ state }) => (state.data?.running.length ? 1500 : 10_000),
  });
  return (
    <Page title="Home">
      <Loaded query={home}>
        {({ running, finished, regressions }) =>
          running.length + finished.length === 0 ? (
            <NoRuns />
          ) : (
            <>
              {[...running.map(({ run }) => run), ...finished].every(({ labels }) => labels.demo) && (
                <FirstSteps />
              )}
              <Section title="Regressed" actions={<Link to="/trends">All trends</Link>}>
                <Regressions changes={regressions} />
              </Section>
              <Section
                title="Running"
                actions={
                  <Link to="/queue">
                    {running.length > MOST_RUNNING ? `All ${plural(running.length, "run")}` : "Whole queue"}
                  </Link>
                }
              >
                <Running entries={running.slice(0, MOST_RUNNING)} />
              </Section>
              <Section title="Finished" actions={<Link to="/history">All runs</Link>}>
                {finished.length ? (
                  <RunTable label="Finished" runs={finished} />
                ) : (
                  <Quiet>No run has finished yet.</Quiet>
                )}
              </Section>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Quiet({ children }: { children: string }) {
  return (
    <Text className="panel" c="dimmed" px="sm" py="xs">
      {children}
    </Text>
  );
}

function Regressions({ changes }: { changes: Schemas["ChangePointOut"][] }) {
  if (!changes.length)
    return <Quiet>No regression is open. Tailbook looks for them as results arrive.</Quiet>;
  return (
    <DataTable
      label="Regressions"
      rows={changes}
      rowKey={({ id }) => id}
      columns={[
        {
          title: "Change",
          cell: ({ change }) => (
            <Status state="worse" label={change === null ? undefined : formatChange(change)} />
          ),
        },
        {
          title: "What",
          width: "70%",
          cell: ({ id, experiment, sentence }) => (
            <>
              <Text span fw={500} className="prose">
                <Link to="/trends" search={{ experiment, change: String(id) }}>
                  {experiment}
                </Link>
              </Text>
              <div className="prose">{sentence}</div>
            </>
          ),
        },
        { title: "State", cell: ({ state }) => (state === "new" ? "New" : "Investigating") },
        { title: "Since", isNumber: true, cell: ({ at }) => <Moment at={at} /> },
      ]}
    />
  );
}

function Running({ entries }: { entries: Schemas["QueueEntry"][] }) {
  if (!entries.length) return <Quiet>Nothing is running or waiting.</Quiet>;
  return (
    <DataTable
      label="Running"
      rows={entries}
      rowKey={({ run }) => run.id}
      columns={[
        {
          title: "Run",
          width: "35%",
          cell: ({ run }) => (
            <Text span fw={500} className="prose">
              <RunLink id={run.id}>
                <span className="muted">#{run.id}</span> {runName(run)}
              </RunLink>
            </Text>
          ),
        },
        { title: "Progress", width: "35%", cell: (entry) => <Stage entry={entry} /> },
        { title: "Hosts", cell: ({ hosts }) => hosts.join(", ") },
        { title: "By", isNumber: true, cell: ({ run }) => run.user },
      ]}
    />
  );
}

function Stage({ entry }: { entry: Schemas["QueueEntry"] }) {
  switch (entry.stage) {
    case "waiting":
      return entry.waiting_for.length ? <Claims claims={entry.waiting_for} /> : <Status state="queued" />;
    case "working":
      return (
        <TrialProgress
          finished={entry.finished_trials}
          trials={entry.trials}
          secondsLeft={entry.seconds_left}
        />
      );
    case "teardown":
      return <Status state="running" label="Tearing down" />;
    case "quarantine":
      return <Status state="partial" label="Its hosts are in quarantine" />;
  }
}
