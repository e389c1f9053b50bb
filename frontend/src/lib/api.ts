import createClient from "openapi-fetch";
import type { Readable } from "openapi-typescript-helpers";
import type { components, paths } from "./api.gen";

/** As the client types its replies, which widens tuples to arrays. */
export type Schemas = Readable<components["schemas"]>;
export type Problem = Schemas["Problem"];
export type Value = Schemas["RunSummary"]["params"][string];

export const API_ROOT = "/api/v1";

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 where the server did not answer. */
    readonly status: number,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

/** Sent with every request, and kept up to date by `session.ts`. */
export const sessionHeaders: Record<string, string> = {};

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    for (const [name, value] of Object.entries(sessionHeaders)) request.headers.set(name, value);
  },
  async onResponse({ response }) {
    if (response.ok) return;
    const reply: Partial<Schemas["ErrorOut"]> = await response.json().catch(() => ({}));
    const message =
      reply.message ?? `The server failed with status ${response.status}. Its log has the cause.`;
    throw new ApiError(message, response.status, reply.problems);
  },
  onError: () => new ApiError("The server is not answering. Check that it runs, and try again.", 0),
});

/** The body of a reply. Failures have been thrown by then. */
export async function dataOf<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}

export function artifactUrl(id: number): string {
  return `${API_ROOT}/artifacts/${id}`;
}

/** Not through `fetch`, which says nothing of an upload's progress. */
export function uploadFile(file: File, onProgress?: (bytes: number) => void): Promise<Schemas["FileOut"]> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${API_ROOT}/files`);
    for (const [name, value] of Object.entries(sessionHeaders)) request.setRequestHeader(name, value);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress?.(loaded);
    request.onloadend = () => {
      const { status, response } = request;
      if (status === 201) resolve(response);
      else
        reject(
          new ApiError(
            `${file.name} was not stored. ${response?.message ?? "The connection broke."}`,
            status,
          ),
        );
    };
    request.send(file);
  });
}
