import { Button, Group, NativeSelect } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { DataTable } from "@/components/DataTable";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Section } from "@/components/Page";
import { RunLink } from "@/components/RunLink";
import { SearchInput } from "@/components/SearchInput";
import { Tags } from "@/components/Tags";
import { api, dataOf, type Schemas, type Value } from "@/lib/api";
import { usersQuery } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";

type Entry = Schemas["AuditEntryOut"];

const worded = (action: string) => action.charAt(0).toUpperCase() + action.slice(1).replaceAll("_", " ");

export function Audit() {
  const url = useUrlState();
  const query = {
    user: url.one("user"),
    action: url.one("action"),
    text: url.one("text"),
    before: url.number("before"),
  };
  const page = useQuery({
    queryKey: ["audit", query],
    queryFn: ({ signal }) => dataOf(api.GET("/api/v1/audit", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });
  const users = useQuery(usersQuery).data ?? [];
  const actions = useQuery({
    queryKey: ["audit", "actions"],
    queryFn: () => dataOf(api.GET("/api/v1/audit/actions")),
  }).data;
  const filter = (name: string, value?: string) =>
    url.set({ [name]: value || undefined, before: undefined }, { replace: true });
  return (
    <Section
      title="Audit log"
      about="Who ran or changed what, and what they were refused. It holds no secret."
    >
      <Group gap="xs">
        <NativeSelect
          aria-label="Person"
          w={260}
          data={[
            { value: "", label: "Everyone" },
            { value: "owner", label: "Server owner" },
            ...users.map(({ email }) => email),
          ]}
          value={query.user ?? ""}
          onChange={(event) => filter("user", event.currentTarget.value)}
        />
        <NativeSelect
          aria-label="Action"
          w={200}
          data={[
            { value: "", label: "Every action" },
            ...(actions ?? []).map((value) => ({ value, label: worded(value) })),
          ]}
          value={query.action ?? ""}
          onChange={(event) => filter("action", event.currentTarget.value)}
        />
        <SearchInput
          label="Search the log"
          placeholder="A host, a run, an experiment…"
          flex={1}
          text={query.text}
          onSearch={(text) => filter("text", text)}
        />
      </Group>
      <Loaded query={page}>
        {({ entries, next }) => (
          <>
            {entries.length === 0 ? (
              <Empty title="No entry matches">Choose another person or action, or search for less.</Empty>
            ) : (
              <Entries entries={entries} />
            )}
            <Group gap="xs">
              {query.before && <Button onClick={() => url.set({ before: undefined })}>Newest</Button>}
              {next && <Button onClick={() => url.set({ before: String(next) })}>Older</Button>}
            </Group>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Entries({ entries }: { entries: Entry[] }) {
  return (
    <DataTable
      label="Audit entries"
      rows={entries}
      rowKey={({ id }) => id}
      columns={[
        { title: "When", width: 110, cell: ({ created_at }) => <Moment at={created_at} /> },
        {
          title: "Who",
          width: "29%",
          cell: ({ user, token, address }) => (
            <div className="prose">
              <span title={user?.name}>{user?.email ?? "Unknown"}</span>
              <div className="muted">{[token, address ?? "by the server"].filter(Boolean).join(" · ")}</div>
            </div>
          ),
        },
        {
          title: "Did",
          width: "24%",
          cell: ({ action, path, refused }) => (
            <div className="prose">
              {worded(action)} {refused && <b style={{ color: "var(--mantine-color-error)" }}>refused</b>}
              <div className="muted">{path}</div>
            </div>
          ),
        },
        { title: "Details", cell: ({ details }) => <Details details={details} /> },
      ]}
    />
  );
}

function Details({ details: { run, reason, ...rest } }: { details: Entry["details"] }) {
  return (
    <>
      {typeof run === "number" && <RunLink id={run} />} {typeof reason === "string" && reason}{" "}
      <Tags pairs={rest as Record<string, Value | Value[]>} />
    </>
  );
}
