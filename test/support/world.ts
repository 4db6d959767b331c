import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, expect, inject } from "vitest";
import { type Chat, openCode1Chat, openCode2Chat } from "./chat.ts";
import { type Model, startModel } from "./model/server.ts";
import { opencodeEnv, opencodeVersion, type Server, serve } from "./opencode.ts";
import { read } from "./projects.ts";
import { spawnRalph } from "./ralph.ts";

/**
 * For one test file: the packed package, a scripted model, and a scratch home whose OpenCode has the plugin.
 * `opencode serve` starts when a test first needs it.
 */
export function useWorld(config: object = {}) {
  const { root } = inject("package") as { root: string };
  const children: ReturnType<typeof spawnRalph>[] = [];
  const opened = new Set<string>();
  let server: Promise<Server> | undefined;

  const world = {
    root,
    model: undefined as unknown as Model,
    env: {} as Record<string, string>,

    server() {
      server ??= serve(world.env);
      return server;
    },

    async killServer() {
      await (await server)?.kill();
      server = undefined;
      opened.clear();
    },

    async chat(directory: string): Promise<Chat> {
      opened.add(directory);
      return (opencodeVersion === 1 ? openCode1Chat : openCode2Chat)(await world.server(), directory);
    },

    spawn(directory: string, args: string[], { input = "", env = {} } = {}) {
      const ralph = spawnRalph(root, { ...world.env, ...env }, directory, args, input);
      children.push(ralph);
      return ralph;
    },

    ralph: (directory: string, ...args: string[]) => world.spawn(directory, args).ended,

    /** The executable on this file's server, which spares starting one. */
    async attach(directory: string, ...args: string[]) {
      const { url, password } = await world.server();
      opened.add(directory);
      return world.spawn(directory, [...args, "--attach", url], { env: password });
    },

    attached: async (directory: string, ...args: string[]) => (await world.attach(directory, ...args)).ended,

    /** The JSON state file, if it is about this project. */
    state(directory: string) {
      const state = JSON.parse(read(world.env.HOME, ".config/opencode/state/ralph-wiggum.json") ?? "{}");
      return state.directory === directory ? state : {};
    },

    /** Waits for a session's next report, and gives all its notices. */
    async report(chat: Chat, count = 1) {
      const reports = async () => (await chat.notices()).match(/^(NOT DONE|DONE|PLANNED):.*\n\d/gm)?.length ?? 0;
      await expect.poll(reports).toBeGreaterThanOrEqual(count);
      return chat.notices();
    },

    turnsReach: (count: number, role?: string) =>
      expect.poll(() => world.model.turns(role).length).toBeGreaterThanOrEqual(count),
  };

  beforeAll(async () => {
    world.model = await startModel();
    world.env = opencodeEnv(world.model.url, { plugin: [pathToFileURL(root).href], ...config });
  });
  afterEach(async () => {
    for (const { child } of children.splice(0)) child.kill("SIGKILL");
    // Each open project holds some 100 MB.
    const [method, path] = opencodeVersion === 1 ? ["POST", "/instance/dispose"] : ["DELETE", "/api/debug/location"];
    for (const directory of opened) await (await server)?.request(method, path, directory);
    opened.clear();
  });
  afterAll(async () => {
    await world.killServer();
    world.model.close();
  });
  return world;
}
