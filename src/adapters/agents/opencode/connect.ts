import type { Run } from "../../../core/run.ts";
import type { Agent } from "../../../engine/agent.ts";
import type { Watchdog } from "../../process/watchdog.ts";
import { attachServer, generationBehind, type Server, startServer } from "./server.ts";

async function agentOn(server: Server, run: Run, watchdog: Watchdog): Promise<Agent> {
  const { url, headers } = server;
  await generationBehind(server);
  const [{ createOpencodeClient }, { apiOf }, { openCode1Agent }] = await Promise.all([
    import("@opencode-ai/sdk/client"),
    import("../opencode1/api.ts"),
    import("../opencode1/agent.ts"),
  ]);
  return openCode1Agent(apiOf(createOpencodeClient({ baseUrl: url, headers })), run, {
    attended: false,
    onSessions(sessions) {
      if (run.settings.attach)
        watchdog.stopWith(sessions.map((id) => ({ url: `${url}/session/${id}/abort`, headers })));
    },
  });
}

/** OpenCode from outside: the server behind --attach, or one of our own for as long as the run lasts. */
export async function connectOpenCode(run: Run, env: NodeJS.ProcessEnv, watchdog: Watchdog): Promise<Agent> {
  const { attach } = run.settings;
  const server = attach ? attachServer(attach, env) : await startServer(run.directory, env);
  try {
    const agent = await agentOn(server, run, watchdog);
    return { ...agent, close: () => agent.close().finally(server.close) };
  } catch (error) {
    await server.close();
    throw error;
  }
}
