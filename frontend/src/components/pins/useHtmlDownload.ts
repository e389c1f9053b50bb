import { useMutation } from "@tanstack/react-query";
import { saveFile } from "@/lib/saving";

type Reply = { data?: Blob; response: Response };

/** Fetched and not linked, so that a refusal can be shown instead of being saved as the file. */
export function useHtmlDownload(request: () => Promise<Reply>) {
  return useMutation({
    async mutationFn() {
      const { data, response } = await request();
      const name = response.headers.get("Content-Disposition")?.split('"')[1] ?? "report.html";
      saveFile(name, new Blob([data ?? ""], { type: "text/html" }));
    },
  });
}
