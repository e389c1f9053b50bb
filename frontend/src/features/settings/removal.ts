import type { Schemas } from "@/lib/api";
import { formatValue, plural } from "@/lib/format";

const SPARED: Record<string, string> = {
  starred: "starred",
  baseline: "pinned as a baseline",
  cited: "cited in a report",
  busy: "still in use",
  shared: "imported together with a run that stays",
};

export function describeRemoval({ runs, bytes, spared }: Schemas["RemovalOut"]): string {
  const kept = Object.entries(spared)
    .filter(([, count]) => count)
    .map(([reason, count]) => `${count.toLocaleString("en-US")} ${SPARED[reason]}`);
  const size = runs ? ` (${formatValue(bytes, "B")})` : "";
  return `${plural(runs, "run")}${size}${kept.length ? `, sparing ${kept.join(", ")}` : ""}`;
}
