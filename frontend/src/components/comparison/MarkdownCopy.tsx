import { useQuery } from "@tanstack/react-query";
import { Copyable } from "@/components/Copyable";
import { Loaded } from "@/components/Loaded";
import { api, dataOf } from "@/lib/api";
import type { CompareRequest } from "./queries";

export function MarkdownCopy({ query }: { query: CompareRequest }) {
  const markdown = useQuery({
    queryKey: ["compare markdown", query],
    queryFn: () => dataOf(api.GET("/api/v1/compare/markdown", { params: { query }, parseAs: "text" })),
  });
  return <Loaded query={markdown}>{(text) => <Copyable label="Markdown" text={text} />}</Loaded>;
}
