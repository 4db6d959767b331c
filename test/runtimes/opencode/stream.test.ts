import { expect, test } from "vitest";
import { readServerEvents } from "../../../src/runtimes/opencode/stream.ts";

test("events are read however the stream is cut, until the signal aborts", async () => {
  const bytes = Buffer.from(': ping\n\nevent: a\r\ndata: {"a":\r\ndata: "種"}\r\n\r\ndata:2\n\n');
  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      for (const byte of bytes) stream.enqueue(Uint8Array.of(byte));
    },
  });
  const stop = new AbortController();
  const events: unknown[] = [];
  for await (const event of readServerEvents(body, stop.signal)) if (events.push(event) === 2) stop.abort();
  expect(events).toEqual([{ a: "種" }, 2]);
});
