import { Group } from "@mantine/core";
import type { Schemas } from "@/lib/api";
import { formatValue } from "@/lib/format";
import { Properties } from "./Properties";

function joined(...parts: (string | null | false)[]) {
  return parts.filter(Boolean).join(" · ") || null;
}

function describeDevice({ name, size_bytes, model, rotational, scheduler, write_cache }: Schemas["Device"]) {
  return joined(
    name,
    formatValue(size_bytes, "B"),
    model,
    rotational && "rotational",
    scheduler,
    write_cache,
  );
}

export function HostFacts({ facts }: { facts: Schemas["Facts"] }) {
  const tools = Object.entries(facts.tools)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, version]) => (
      <span key={name}>
        {name} <span className="muted">{version}</span>
      </span>
    ));
  const mounts = facts.mounts.map(({ path, device, type, options }) => joined(path, device, type, options));
  return (
    <Properties
      items={{
        Machine: facts.hostname,
        User: joined(facts.user, facts.sudo ? "can use sudo" : "no sudo"),
        System: joined(facts.os, facts.kernel, facts.architecture),
        CPU: joined(
          facts.cpus !== null && `${facts.cpus} × ${facts.cpu_model ?? "unknown model"}`,
          facts.cpu_governor,
        ),
        Memory: facts.memory_bytes && formatValue(facts.memory_bytes, "B"),
        Devices: facts.devices.map(describeDevice).join("\n") || null,
        Mounts: mounts.length > 0 && (
          <details>
            <summary>{mounts.length} mounted</summary>
            <code>{mounts.join("\n")}</code>
          </details>
        ),
        Tools: tools.length ? <Group gap="0 16px">{tools}</Group> : "None of the known tools",
        "Not installed": facts.missing_tools.join(", ") || null,
      }}
    />
  );
}
