import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "./plan.ts";

/** Stands before a server on loopback. Of its events, some are held up, some doubled, and some come again later. */
export async function startEchoProxy(target: string, random: Random) {
  let echoes = 0;

  async function relayEvents(from: IncomingMessage, to: ServerResponse) {
    const send = (event: string) => to.destroyed || to.writableEnded || to.write(`${event}\n\n`);
    let pending = "";
    for await (const text of from.setEncoding("utf8")) {
      const events = (pending + text).split("\n\n");
      pending = events.pop()!;
      for (const event of events) {
        if (random.below(30) === 0) await sleep(random.below(200));
        send(event);
        if (random.below(2) === 0) continue;
        echoes++;
        if (random.below(2) === 0) send(event);
        else setTimeout(send, random.below(1000), event);
      }
    }
    to.end();
  }

  const server = createServer((incoming, response) => {
    const drop = () => response.destroy();
    const onward = request(target + incoming.url, { method: incoming.method, headers: incoming.headers }, (answer) => {
      response.writeHead(answer.statusCode!, answer.headers);
      if (answer.headers["content-type"]?.includes("event-stream")) relayEvents(answer, response).catch(drop);
      else answer.on("error", drop).pipe(response);
    });
    incoming.pipe(onward.on("error", drop));
    response.on("close", () => response.writableEnded || onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    echoes: () => echoes,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
