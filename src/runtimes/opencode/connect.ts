import { pathToFileURL } from "node:url";
import * as z from "zod";
import { packageRoot } from "../../adapters/disk/package.ts";
import type { Launcher } from "../../adapters/process/launcher.ts";
import type { Agent } from "../../engine/agent.ts";
import { parseJson } from "../../lib/json.ts";
import type { Opening } from "../runtime.ts";
import { keepServerAlive } from "./own-server.ts";
import { lackedTools } from "./reader.ts";
import { openServer } from "./server.ts";

async function connect(opening: Opening): Promise<Agent> {
  const starting = openServer(opening);
  const loading = Promise.all([import("./client.ts"), opening.whileStarting?.()]);
  // A failure to load is met below, where the server can be closed.
  loading.catch(() => undefined);
  const server = await starting;
  try {
    const [{ openAgentOn }] = await loading;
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
 * OpenCode from outside: the server behind --attach, or one of our own for as long as the run lasts. If a read-only
 * turn needs the reader agent and the user has not installed the plugin, such turns get a second server that has it.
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
