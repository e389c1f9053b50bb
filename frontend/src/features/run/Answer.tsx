import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { api, dataOf, type Schemas } from "@/lib/api";
import { isActive, runPath } from "@/lib/runs";
import { AnswerViews } from "./AnswerViews";
import { Findings } from "./Findings";
import { type Run, revisionOf } from "./queries";

/** The views that the spec names as the answer to its question. */
export function Answer({ run, about }: { run: Run; about: Schemas["About"] | undefined }) {
  const answer = useQuery({
    queryKey: ["run", run.id, "answer", revisionOf(run)],
    queryFn: () => dataOf(api.GET("/api/v1/runs/{run_id}/answer", runPath(run.id))),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={answer}>
      {({ views }) =>
        views.length === 0 ? (
          <Empty title={isActive(run) ? "No answer yet" : "No answer"}>
            {isActive(run)
              ? "It takes shape as trials end. Steps shows the output meanwhile."
              : "No trial gave what the answer needs. Steps shows what each one printed."}
          </Empty>
        ) : (
          <>
            {isActive(run) && <Notice tone="quiet">The run has not finished, so this may change.</Notice>}
            <AnswerViews run={run} question={about?.question} views={views} />
            <Findings run={run} />
          </>
        )
      }
    </Loaded>
  );
}
