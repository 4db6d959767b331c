// Talks to a server of either OpenCode. This is loaded while the server starts, as is Node's `fetch` with it.
import { createOpencodeClient } from "@opencode-ai/sdk/client";
import type { Agent } from "../../engine/agent.ts";
import type { Opening } from "../runtime.ts";
import type { OpenCodeOptions } from "./connection.ts";
import { refuseUnpricedModels } from "./models.ts";
import { detectGeneration, type Server } from "./server.ts";
import { openCode1Agent } from "./v1/agent.ts";
import { wrapClient } from "./v1/api.ts";
import { openCode2Agent } from "./v2/agent.ts";
import { buildUrl, createHttpApi } from "./v2/api.ts";

export async function openAgentOn(server: Server, { run, watchdog }: Opening): Promise<Agent> {
  await refuseUnpricedModels(server, run);
  const { url, headers } = server;
  const generation = await detectGeneration(server);
  const buildStopUrl = (id: string): string =>
    generation === 2 ? buildUrl(server, "interrupt", id) : `${url}/session/${id}/abort`;
  const options: OpenCodeOptions = {
    attended: false,
    onSessions(sessions) {
      // A server of our own dies with us. On any other, the watchdog has to stop the sessions.
      if (run.settings.attach) watchdog.stopWith(sessions.map((id) => ({ url: buildStopUrl(id), headers })));
    },
  };
  if (generation === 2) return openCode2Agent(createHttpApi(server, run.directory), run, options);
  const api = wrapClient(createOpencodeClient({ baseUrl: url, headers }));
  const agent = await openCode1Agent(api, run, options);
  // A new server loads its providers on first use, which is a third of its start. Asked now, it loads them while we
  // take the first snapshot and run the tests. If that fails, the first turn meets the same error and reports it.
  if (!run.settings.attach) void api.call("GET", "/config/providers", run.directory).catch(() => undefined);
  return agent;
}
