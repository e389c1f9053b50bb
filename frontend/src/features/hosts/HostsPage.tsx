import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Claims } from "@/components/Claims";
import { DataTable } from "@/components/DataTable";
import { DialogButton } from "@/components/DialogButton";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Page } from "@/components/Page";
import { formatValue, plural } from "@/lib/format";
import { hostsQuery } from "@/lib/queries";
import { useHasRole } from "@/lib/session";
import { HostForm } from "./HostForm";
import { Reachability } from "./Reachability";

export function HostsPage() {
  const isAdmin = useHasRole("admin");
  const hosts = useQuery({ ...hostsQuery, refetchInterval: 5000 });
  return (
    <Page
      title="Hosts"
      about={`A host needs sshd and a POSIX shell, and no agent.${isAdmin ? "" : " Admins add and change them."}`}
      actions={
        isAdmin && (
          <DialogButton label="Add a host" variant="filled">
            {(close) => <HostForm onDone={close} />}
          </DialogButton>
        )
      }
    >
      <Loaded query={hosts}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty title="No hosts yet">Runs need one. An admin adds it with its SSH address.</Empty>
          ) : (
            <DataTable
              label="Hosts"
              rows={rows}
              rowKey={({ name }) => name}
              columns={[
                {
                  title: "Name",
                  cell: ({ name, admin_only, people }) => (
                    <>
                      <Text span fw={500} mr={8}>
                        <Link to="/hosts/$name" params={{ name }}>
                          {name}
                        </Link>
                      </Text>
                      {admin_only && (
                        <span className="tag muted">{people.length ? "limited" : "admins only"}</span>
                      )}
                    </>
                  ),
                },
                {
                  title: "Address",
                  cell: ({ destination, jump }) => (
                    <>
                      {destination} {jump && <span className="muted">through {jump}</span>}
                    </>
                  ),
                },
                { title: "Last check", cell: (host) => <Reachability host={host} /> },
                {
                  title: "Machine",
                  cell: ({ facts }) =>
                    [
                      facts?.cpus && plural(facts.cpus, "CPU"),
                      facts?.memory_bytes && formatValue(facts.memory_bytes, "B"),
                    ]
                      .filter(Boolean)
                      .join(" · "),
                },
                {
                  title: "Now",
                  cell: ({ claims }) =>
                    claims.length ? (
                      <Claims claims={claims.slice(0, 1)} />
                    ) : (
                      <span className="muted">Free</span>
                    ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Page>
  );
}
