import type { Run } from "../../../core/run.ts";
import type { Agent } from "../../../engine/agent.ts";
import type { Watchdog } from "../../process/watchdog.ts";
import type { OpenCodeOptions } from "./host.ts";
import { attachServer, generationBehind, type Server, startServer } from "./server.ts";

async function agentOn(server: Server, run: Run, watchdog: Watchdog): Promise<Agent> {
  const { url, headers } = server;
  /** A server of our own dies with us. On any other, the watchdog has to stop the sessions. */
  const options = (stopUrl: (session: string) => string): OpenCodeOptions => ({
    attended: false,
    onSessions(sessions) {
      if (run.settings.attach) watchdog.stopWith(sessions.map((id) => ({ url: stopUrl(id), headers })));
    },
  });
  if ((await generationBehind(server)) === 2) {
    const [{ httpApi, urlOf }, { openCode2Agent }] = await Promise.all([
      import("../opencode2/api.ts"),
      import("../opencode2/agent.ts"),
    ]);
    return openCode2Agent(
      httpApi(server, run.directory),
      run,
      options((id) => urlOf(server, "interrupt", id)),
    );
  }
  const [{ createOpencodeClient }, { apiOf }, { openCode1Agent }] = await Promise.all([
    import("@opencode-ai/sdk/client"),
    import("../opencode1/api.ts"),
    import("../opencode1/agent.ts"),
  ]);
  return openCode1Agent(
    apiOf(createOpencodeClient({ baseUrl: url, headers })),
    run,
    options((id) => `${url}/session/${id}/abort`),
  );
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
