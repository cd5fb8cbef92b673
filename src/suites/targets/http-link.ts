// A server at a URL. Every exchange is noted, no redirect is followed, and an endless answer is cut off.
import { type FetchLike, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { withDeadline } from "../deadlines.ts";
import { type Exchange, FLOOD_BYTES, type Link, type Lose, networkReason, type Observations } from "./link.ts";

const MAX_EXCHANGES = 1000;
const GOODBYE_MS = 1000;

function watched(body: ReadableStream<Uint8Array>, exchange: Exchange, lose: Lose): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let bytes = 0;
  return new ReadableStream({
    async pull(controller) {
      const { value } = await reader.read().catch((error: unknown) => {
        lose(`broke off its answer (${networkReason(error)})`);
        throw error;
      });
      if (!value) return controller.close();
      if (bytes < 2 * LIMITS.fieldChars) exchange.responseBody += decoder.decode(value, { stream: true });
      bytes += value.length;
      if (bytes <= FLOOD_BYTES) return controller.enqueue(value);
      lose(`flooded the connection: over ${formatBytes(FLOOD_BYTES)} in one answer`);
      controller.close();
      await reader.cancel();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

function watchingFetch(seen: Observations, lose: Lose): FetchLike {
  return async (url, init = {}) => {
    const { method = "GET" } = init;
    // Only a POST carries a request of ours. A server may drop the stream that a GET opens, and we abort our own.
    const loseIfAsked: Lose = (what) => method === "POST" && !init.signal?.aborted ? lose(what) : undefined;
    const started = Date.now();
    const response = await fetch(url, { ...init, redirect: "manual" }).catch((error: unknown) => {
      loseIfAsked(`could not be reached at ${url} (${networkReason(error)})`);
      throw error;
    });
    const { status, statusText, headers, body } = response;
    const exchange: Exchange = {
      startedAt: new Date(started).toISOString(),
      ms: Date.now() - started,
      method,
      url: String(url),
      requestHeaders: Object.fromEntries(new Headers(init.headers)),
      requestBody: typeof init.body === "string" ? init.body : "",
      status,
      statusText,
      responseHeaders: Object.fromEntries(headers),
      responseBody: "",
    };
    if (seen.traffic.length < MAX_EXCHANGES) seen.traffic.push(exchange);
    if (status >= 300 && status < 400) {
      await body?.cancel();
      loseIfAsked(`redirects to ${headers.get("location")} (redirects are refused: give the final address as the url)`);
      throw new Error("Redirects are refused");
    }
    if (!body || status === 204) return response;
    return new Response(watched(body, exchange, loseIfAsked), { status, statusText, headers });
  };
}

export function httpLink(url: URL, headers: Record<string, string>, seen: Observations, lose: Lose): Link {
  const fetch = watchingFetch(seen, lose);
  const transport = new StreamableHTTPClientTransport(url, { fetch, requestInit: { headers } });
  return {
    transport,
    async close() {
      const sayGoodbye = (late: AbortSignal): Promise<void> => {
        late.addEventListener("abort", () => transport.close());
        return transport.terminateSession();
      };
      await withDeadline(GOODBYE_MS, new AbortController().signal, () => new Error("late"), sayGoodbye).catch(() => {});
      await transport.close();
    },
  };
}
