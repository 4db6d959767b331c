import { pathToFileURL } from "node:url";
import * as z from "zod";
import { packageRoot } from "../../adapters/disk/package.ts";
import type { Launcher } from "../../adapters/process/launcher.ts";
import type { Agent } from "../../engine/agent.ts";
import { parseJson } from "../../lib/json.ts";
import type { Opening } from "../runtime.ts";
import type { OpenCodeOptions } from "./connection.ts";
import { refuseUnpricedModels } from "./models.ts";
import { keepServerAlive } from "./own-server.ts";
import { lackedTools } from "./reader.ts";
import { detectGeneration, openServer, type Server } from "./server.ts";
import { openCode1Agent } from "./v1/agent.ts";
import { wrapClient } from "./v1/api.ts";
import { openCode2Agent } from "./v2/agent.ts";
import { buildUrl, createHttpApi } from "./v2/api.ts";

async function openAgentOn(server: Server, { run, watchdog }: Opening): Promise<Agent> {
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
  const { createOpencodeClient } = await import("@opencode-ai/sdk/client");
  const api = wrapClient(createOpencodeClient({ baseUrl: url, headers }));
  const agent = await openCode1Agent(api, run, options);
  // A new server loads its providers on first use, which is a third of its start. Asked now, it loads them while we
  // take the first snapshot and run the tests. If that fails, the first turn meets the same error and reports it.
  if (!run.settings.attach) void api.call("GET", "/config/providers", run.directory).catch(() => undefined);
  return agent;
}

async function connect(opening: Opening): Promise<Agent> {
  const server = await openServer(opening);
  try {
    await refuseUnpricedModels(server, opening.run);
    const agent = await openAgentOn(server, opening);
    return { ...agent, close: () => agent.close().finally(server.close) };
  } catch (error) {
    await server.close();
    throw error;
  }
}

const configSchema = z.looseObject({ plugin: z.array(z.unknown()).default([]) });

/** Starts an OpenCode that loads our plugin, with no change to the user's files. */
function withPlugin(launcher: Launcher): Launcher {
  const config = parseJson(configSchema, launcher.env.OPENCODE_CONFIG_CONTENT);
  const plugin = [...(config?.plugin ?? []), pathToFileURL(packageRoot).href];
  return launcher.with({ OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }) });
}

/**
 * OpenCode from outside: the server behind --attach, or one of our own for as long as the run lasts. If a read-only turn
 * needs the reader agent and the user has not installed the plugin, such turns get a second server that has it.
 */
export async function connectOpenCode(opening: Opening): Promise<Agent> {
  const { attach, parallel } = opening.run.settings;
  const first = await connect(opening);
  if (attach) return first;
  const agent = keepServerAlive(() => connect(opening), parallel > 1, first);
  const readers = keepServerAlive(() => connect({ ...opening, launcher: withPlugin(opening.launcher) }), parallel > 1);
  let needsReaders = false;
  return {
    async turn(request, report, signal) {
      if (!needsReaders || !request.readOnly) {
        const end = await agent.turn(request, report, signal);
        if (!lackedTools(request, end)) return end;
      }
      needsReaders = true;
      return readers.turn(request, report, signal);
    },
    async close() {
      await Promise.all([agent.close(), readers.close()]);
    },
  };
}
