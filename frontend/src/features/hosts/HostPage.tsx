import { Box, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { ActionButton } from "@/components/ActionButton";
import { ButtonLink } from "@/components/ButtonLink";
import { Claims } from "@/components/Claims";
import { Copyable } from "@/components/Copyable";
import { DialogButton } from "@/components/DialogButton";
import { HostFacts } from "@/components/HostFacts";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Properties } from "@/components/Properties";
import { Tags } from "@/components/Tags";
import { api, dataOf, type Schemas } from "@/lib/api";
import { useHasRole } from "@/lib/session";
import { HostForm, LOCAL } from "./HostForm";
import { Reachability } from "./Reachability";

type Host = Schemas["HostOut"];

const hostPath = (name: string) => ({ params: { path: { name } } });
const isLetIn = (host: Host) => host.checked_at !== null && !host.check_error;

export function HostPage() {
  const { name } = useParams({ from: "/signed-in/hosts/$name" });
  const host = useQuery({
    queryKey: ["hosts", name],
    queryFn: () => dataOf(api.GET("/api/v1/hosts/{name}", hostPath(name))),
  });
  return <Loaded query={host}>{(loaded) => <HostView host={loaded} />}</Loaded>;
}

function HostView({ host }: { host: Host }) {
  const about = (
    <Group gap={14}>
      <Reachability host={host} />
      {host.checked_at && (
        <span>
          checked <Moment at={host.checked_at} />
        </span>
      )}
      <Link to="/history" search={{ host: host.name }}>
        Past runs
      </Link>
    </Group>
  );
  const keysFile = `~/.ssh/authorized_keys of ${host.destination}`;
  const key = host.name !== LOCAL && (
    <Section
      title={isLetIn(host) ? "Tailbook's key" : "Let Tailbook in"}
      about={
        isLetIn(host)
          ? `This line in ${keysFile} lets Tailbook in.`
          : `Add this line to ${keysFile}, then press Check.`
      }
    >
      <Copyable label="Line for authorized_keys" text={host.authorized_keys_line} />
    </Section>
  );
  return (
    <Page title={host.name} about={about} actions={<HostActions host={host} />}>
      {host.offered_fingerprint ? (
        <ChangedKey host={host} offered={host.offered_fingerprint} />
      ) : (
        host.check_error && <Notice tone="bad">{host.check_error}</Notice>
      )}
      {!isLetIn(host) && key}
      <Section title="Connection">
        <Box className="panel" p="sm">
          <Properties
            items={{
              Address: host.destination,
              "Jump host": host.jump,
              "Host key": host.host_key_fingerprint ? (
                <code>{host.host_key_fingerprint}</code>
              ) : (
                "Pinned at first contact"
              ),
              "Worker queue": host.queue,
              "Exec prefix": host.exec_prefix && <code>{host.exec_prefix}</code>,
              Variables: Object.keys(host.variables).length > 0 && <Tags pairs={host.variables} />,
              "Open to": openTo(host),
              Now: host.claims.length ? <Claims claims={host.claims} /> : "Free",
            }}
          />
        </Box>
      </Section>
      <Section title="Facts">
        <Box className="panel" p="sm">
          {host.facts ? (
            <HostFacts facts={host.facts} />
          ) : (
            <Text c="dimmed">A check logs in, and reports the system, sudo and which tools are there.</Text>
          )}
        </Box>
      </Section>
      {isLetIn(host) && key}
    </Page>
  );
}

function openTo({ admin_only, people, jump }: Host): string {
  const who = admin_only ? ["Admins", ...people.map(({ name }) => name)].join(", ") : "Members and admins";
  return jump ? `${who}, if they may use ${jump} too` : who;
}

function HostActions({ host }: { host: Host }) {
  const navigate = useNavigate();
  const [isMember, isAdmin] = [useHasRole("member"), useHasRole("admin")];
  return (
    <>
      {isAdmin && host.name !== LOCAL && (
        <ActionButton
          action={() => api.DELETE("/api/v1/hosts/{name}", hostPath(host.name))}
          onDone={() => navigate({ to: "/hosts" })}
          confirm={`No new run can use ${host.name}. Its past runs keep their facts.`}
        >
          Remove
        </ActionButton>
      )}
      {isAdmin && (
        <DialogButton label="Edit">{(close) => <HostForm host={host} onDone={close} />}</DialogButton>
      )}
      {isMember && host.usable && (
        <ActionButton
          variant={isLetIn(host) ? "default" : "filled"}
          action={() => api.POST("/api/v1/hosts/{name}/check", hostPath(host.name))}
        >
          Check
        </ActionButton>
      )}
      {isMember && host.usable && isLetIn(host) && (
        <ButtonLink to="/runs/new" search={{ host: host.name }} variant="filled">
          Run here
        </ButtonLink>
      )}
    </>
  );
}

function ChangedKey({ host, offered }: { host: Host; offered: string }) {
  const trust = useHasRole("admin") && (
    <ActionButton
      action={() =>
        api.POST("/api/v1/hosts/{name}/trust", { ...hostPath(host.name), body: { fingerprint: offered } })
      }
      confirm={`Trust ${offered} only if the host itself shows that fingerprint, as with ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub.`}
    >
      Trust the new key
    </ActionButton>
  );
  return (
    <Notice tone="bad" title="The host showed another key than the pinned one" action={trust}>
      <Text mb={6}>
        It was reinstalled, or something else answers at its address. Tailbook refuses it until an admin
        trusts the new key.
      </Text>
      <Properties
        items={{ Pinned: <code>{host.host_key_fingerprint}</code>, Shown: <code>{offered}</code> }}
      />
    </Notice>
  );
}
