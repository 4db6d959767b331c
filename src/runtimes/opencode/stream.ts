import { createParser } from "eventsource-parser";

/** The JSON values of a stream of server-sent events, until the signal aborts. */
export async function* readServerEvents(
  body: ReadableStream<Uint8Array>,
  signal: AbortSignal,
): AsyncGenerator<unknown> {
  const reader = body.getReader();
  // Node links a Request to its signal only weakly: once the Request is collected, an abort leaves the stream open.
  signal.addEventListener("abort", () => void reader.cancel().catch(() => undefined));
  const decoder = new TextDecoder();
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    parser.feed(decoder.decode(chunk.value, { stream: true }));
    for (const data of events.splice(0)) yield JSON.parse(data);
  }
}

const REMEMBERED_EVENTS = 2000;

/** Tells whether an event is a repeat. A repeated "busy" would hang a turn, and a repeated "idle" would end it. */
export type EchoTest = (key: string) => boolean;

export function createEchoTest(): EchoTest {
  const seen = new Set<string>();
  return (key) => {
    if (seen.has(key)) return true;
    seen.add(key);
    if (seen.size > REMEMBERED_EVENTS) seen.delete(seen.values().next().value ?? "");
    return false;
  };
}
