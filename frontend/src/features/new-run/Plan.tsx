import { Text } from "@mantine/core";
import { Claims } from "@/components/Claims";
import { Notice } from "@/components/Notice";
import { Status } from "@/components/Status";
import { Tags } from "@/components/Tags";
import type { Schemas } from "@/lib/api";
import { formatDuration, plural } from "@/lib/format";
import type { Observe } from "./observing";

type Props = { preview: Schemas["Preview"] | undefined; detectable: string | undefined; observe: Observe[] };

export function Plan({ preview, detectable, observe }: Props) {
  if (!preview) return <Status state="loading" label="Checking" />;
  const { trials, cells, rounds, estimated_seconds, matrix, warnings, waiting_for } = preview;
  return (
    <>
      <div role="status">
        <Text size="xl" fw={600}>
          {plural(trials, "trial")}
        </Text>
        <Text c="dimmed">
          {plural(cells, "cell")} × {plural(rounds, "round")}
        </Text>
        <Text c="dimmed">
          {estimated_seconds === null
            ? "No estimate of the time until it has run once"
            : `About ${formatDuration(estimated_seconds)}`}
        </Text>
        {observe.length > 0 && (
          <Text c="dimmed">With {[...new Set(observe.map(({ use }) => use))].join(", ")}</Text>
        )}
      </div>
      {cells > 1 && <Tags pairs={matrix} />}
      {cells > 1 && rounds === 1 && (
        <Notice tone="quiet">One round cannot tell a difference between cells from noise.</Notice>
      )}
      {cells > 1 && rounds > 1 && detectable && <Notice tone="quiet">{detectable}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {waiting_for.length > 0 && (
        <Notice tone="warn" title="It will wait">
          <Claims claims={waiting_for} />
        </Notice>
      )}
    </>
  );
}
