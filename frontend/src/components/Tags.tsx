import { Group } from "@mantine/core";
import type { Value } from "@/lib/api";

export function Tags({ pairs }: { pairs: Record<string, Value | Value[]> }) {
  if (Object.keys(pairs).length === 0) return null;
  return (
    <Group component="span" display="inline-flex" gap={4} maw="100%">
      {Object.entries(pairs).map(([name, values]) => {
        const text = [values].flat().join(", ");
        return (
          <span key={name} className="tag" title={`${name}=${text}`}>
            <span className="muted">{name}=</span>
            {text}
          </span>
        );
      })}
    </Group>
  );
}
