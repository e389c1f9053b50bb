import { useIntersection } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Loaded } from "@/components/Loaded";
import { PinView } from "@/components/pins/PinView";
import { Prose } from "@/components/prose/Prose";
import { api, dataOf, type Schemas } from "@/lib/api";

const PIN_HEIGHT = 360; // held for one that has not come, so that few are near at once

/** Each pin is fetched by itself as it nears the window, so the text waits for none of them. */
export function LiveProse({ content }: { content: Schemas["ProseNode"][] }) {
  return <Prose content={content} drawPin={(text) => <LivePin text={text} />} />;
}

function LivePin({ text }: { text: string }) {
  const { ref, entry } = useIntersection({ rootMargin: "300px" });
  const pin = useQuery({
    queryKey: ["pin", text],
    queryFn: ({ signal }) => dataOf(api.GET("/api/v1/pin", { params: { query: { text } }, signal })),
    staleTime: 30_000,
    enabled: Boolean(entry?.isIntersecting),
  });
  return (
    <div ref={ref} style={{ minHeight: pin.isPending ? PIN_HEIGHT : undefined }}>
      <Loaded query={pin}>{(resolved) => <PinView pin={resolved} />}</Loaded>
    </div>
  );
}
