import { NativeSelect, SimpleGrid, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type Field, Form, type Typed } from "@/components/Form";
import { PairsInput } from "@/components/PairsInput";
import { Unfolding } from "@/components/Unfolding";
import { api, dataOf, type Schemas } from "@/lib/api";
import { linesToPairs, pairsToLines } from "@/lib/pairs";
import { hostsQuery } from "@/lib/queries";
import { OpenTo, openToSettings } from "./OpenTo";

type Host = Schemas["HostOut"];

/** The server itself, of which only the variables can change. */
export const LOCAL = "local";

function save(host: Host | undefined, typed: Typed) {
  const variables = linesToPairs(typed("variables"), "variables");
  const settings = {
    name: typed("name"),
    destination: typed("destination"),
    jump: typed("jump") || null,
    exec_prefix: typed("exec_prefix") || null,
    ...openToSettings(typed),
    variables,
    // Left out when empty, since sending null would replace the key or forget the pin.
    queue: typed("queue") || undefined,
    private_key: typed("private_key") || undefined,
    host_key: typed("host_key") || undefined,
  };
  if (!host) return dataOf(api.POST("/api/v1/hosts", { body: settings }));
  const body = host.name === LOCAL ? { variables } : settings;
  return dataOf(api.PATCH("/api/v1/hosts/{name}", { params: { path: { name: host.name } }, body }));
}

export function HostForm({ host, onDone }: { host?: Host; onDone: () => void }) {
  const navigate = useNavigate();
  const others = (useQuery(hostsQuery).data ?? [])
    .map(({ name }) => name)
    .filter((name) => name !== host?.name);
  function show({ name }: Host) {
    onDone();
    void navigate({ to: "/hosts/$name", params: { name } });
  }
  return (
    <Form submitLabel={host ? "Save" : "Add host"} send={(typed) => save(host, typed)} onDone={show}>
      {(field) => (host?.name === LOCAL ? variablesField(field, host) : allFields(field, host, others))}
    </Form>
  );
}

// These are no components: the form must see each field asked for while it renders.

function allFields(field: Field, host: Host | undefined, others: string[]) {
  let hasFoldedError = false;
  const folded = optionalFields(
    (name) => {
      const props = field(name);
      hasFoldedError ||= Boolean(props.error);
      return props;
    },
    host,
    others,
  );
  return (
    <>
      <SimpleGrid cols={2} spacing="sm">
        <TextInput
          {...field("name")}
          label="Name"
          placeholder="db-1"
          defaultValue={host?.name}
          data-autofocus
        />
        <TextInput
          {...field("destination")}
          label="SSH address"
          placeholder="USER@ADDRESS[:PORT]"
          defaultValue={host?.destination}
        />
      </SimpleGrid>
      {host ? (
        folded
      ) : (
        <>
          <Text c="dimmed">Next you get a line to add to that user's ~/.ssh/authorized_keys.</Text>
          <Unfolding hasProblem={hasFoldedError}>
            <Text component="summary" fw={500}>
              Keys, jump host, access and variables
            </Text>
            {folded}
          </Unfolding>
        </>
      )}
    </>
  );
}

function variablesField(field: Field, host: Host | undefined) {
  return (
    <PairsInput
      {...field("variables")}
      label="Variables"
      description="Every script on this host gets them. One NAME=VALUE a line."
      defaultValue={pairsToLines(host?.variables ?? {})}
    />
  );
}

function optionalFields(field: Field, host: Host | undefined, others: string[]) {
  const jumps = [...new Set([...others, host?.jump ?? ""])].filter(Boolean);
  return (
    <Stack gap="sm" mt={host ? 0 : "sm"}>
      <Textarea
        {...field("private_key")}
        label="Private key"
        description={
          host
            ? "Leave it empty to keep the present key."
            : "Leave it empty, and Tailbook makes a key pair of its own. A key is never shown again."
        }
        className="mono"
        autosize
        minRows={2}
        maxRows={5}
        spellCheck={false}
        autoComplete="off"
      />
      <TextInput
        {...field("host_key")}
        label="Host key"
        description={
          host?.host_key_fingerprint
            ? "Leave it empty to keep the pinned one."
            : "Leave it empty to pin the one that the host shows at first contact."
        }
        placeholder="ssh-ed25519 AAAA…"
      />
      <SimpleGrid cols={2} spacing="sm">
        <NativeSelect
          {...field("jump")}
          label="Jump host"
          description="The host through which this one is reached."
          data={[{ value: "", label: "None" }, ...jumps]}
          defaultValue={host?.jump ?? ""}
        />
        <TextInput
          {...field("queue")}
          label="Worker queue"
          description="For a host that only some workers reach."
          defaultValue={host?.queue}
        />
      </SimpleGrid>
      <TextInput
        {...field("exec_prefix")}
        label="Exec prefix"
        description="Steps run behind this command."
        placeholder="docker exec -i db"
        defaultValue={host?.exec_prefix ?? ""}
      />
      <OpenTo host={host} />
      {variablesField(field, host)}
    </Stack>
  );
}
