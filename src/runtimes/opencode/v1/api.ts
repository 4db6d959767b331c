import type { OpencodeClient } from "@opencode-ai/sdk";
import * as z from "zod";
import { toOneLine } from "../../../lib/text.ts";
import { HostRefusal } from "../host.ts";
import { readServerEvents } from "../stream.ts";

export interface Api {
  call(method: "GET" | "POST" | "PATCH", url: string, directory: string, body?: object): Promise<unknown>;
  /** The events of every project that the host has open. */
  events(signal: AbortSignal): Promise<AsyncIterable<unknown>>;
}

interface Transport {
  request(options: object): Promise<{ data?: unknown; error?: unknown; response: Response }>;
}

/**
 * Goes through the client's transport, which in the terminal UI is in-process. The client's own methods lack the
 * routes for questions and message parts, and its event stream bypasses the transport.
 */
export function wrapClient(client: Record<keyof OpencodeClient, unknown>): Api {
  const transport: Transport = Reflect.get(client, "_client");
  async function request(options: object): ReturnType<Transport["request"]> {
    const result = await transport.request(options);
    if (result.response.ok) return result;
    const said = z.object({ data: z.object({ message: z.string() }) }).safeParse(result.error).data?.data.message;
    throw new HostRefusal(
      result.response.status,
      `OpenCode answered ${result.response.status}: ${toOneLine(said ?? JSON.stringify(result.error), 300)}`,
    );
  }
  return {
    async call(method, route, directory, body) {
      const [url, search] = route.split("?");
      const query = { ...Object.fromEntries(new URLSearchParams(search)), directory };
      return (await request({ method, url, body, query })).data;
    },
    async events(signal) {
      const { response } = await request({ method: "GET", url: "/global/event", parseAs: "stream", signal });
      if (!response.body) throw new Error("OpenCode sent no events");
      return readServerEvents(response.body, signal);
    },
  };
}
