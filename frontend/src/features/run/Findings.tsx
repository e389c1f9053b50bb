import { useQuery } from "@tanstack/react-query";
import { Notice } from "@/components/Notice";
import { Ticked } from "@/components/Ticked";
import { findingsQuery, type Run } from "./queries";
import { SourceLink } from "./SourceLink";

// These say what limits a result, and not that anything is wrong with it.
const NEUTRAL = ["cpu-bound", "io-bound"];

export function Findings({ run }: { run: Run }) {
  const { data, error } = useQuery(findingsQuery(run));
  if (error) return <Notice tone="bad">{error.message}</Notice>;
  return data?.map(({ code, message, evidence }) => (
    <Notice
      key={message}
      tone={NEUTRAL.includes(code) ? "quiet" : "warn"}
      action={evidence[0] && <SourceLink {...evidence[0]} />}
    >
      <Ticked text={message} />
    </Notice>
  ));
}
