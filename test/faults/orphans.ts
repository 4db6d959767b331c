// Measures how long an agent's command goes on editing after kill -9. It is timed, and so is no test.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { story, storyFile } from "../support/backlogs.ts";
import { openCode1Chat } from "../support/chat.ts";
import { removeScratch, scratch } from "../support/files.ts";
import { installPacked } from "../support/install-package.ts";
import { work } from "../support/model/script.ts";
import { startModel } from "../support/model/server.ts";
import { opencodeEnv, serve } from "../support/opencode.ts";
import { isAlive, project, read } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";
import { HOST, killOf, until } from "./processes.ts";
import { writeCommitHook } from "./project.ts";

const ROUNDS = 5;
const LIMIT_MS = 5000;
const EDIT_FOR_EVER = "echo $$ > .git/pid; while true; do echo x >> growing.txt; sleep 0.05; done";

const { root } = installPacked(scratch());
const model = await startModel();
type Env = Record<string, string>;

function ownServer(env: Env, directory: string) {
  const { child } = spawnRalph(root, env, directory, ["Work"]);
  return { executable: () => child.kill("SIGKILL"), host: () => killOf(env.HOME, HOST) };
}

async function attached(env: Env, directory: string) {
  const server = await serve(env);
  const { child } = spawnRalph(root, { ...env, ...server.password }, directory, ["Work", "--attach", server.url]);
  return { executable: () => child.kill("SIGKILL"), host: server.kill };
}

/** Each starts a run, and gives the way to kill it. */
const CASES: Record<string, (env: Env, directory: string) => Promise<() => unknown>> = {
  "The executable": async (env, directory) => ownServer(env, directory).executable,
  "The server that the executable started": async (env, directory) => ownServer(env, directory).host,
  async "The executable, while a commit hook runs"(env, directory) {
    model.play((request) => work(request, [{ shell: "echo built > one.txt" }], "Built."));
    writeCommitHook(directory, EDIT_FOR_EVER);
    const { child } = spawnRalph(root, env, directory, ["stories", "run", "--no-review"]);
    return () => child.kill("SIGKILL");
  },
  async "OpenCode, with the loop in its plugin"(env, directory) {
    const server = await serve(env);
    await (await openCode1Chat(server, directory)).command("ralph-loop", "Work");
    return server.kill;
  },
  "The executable, with `--attach`": async (env, directory) => (await attached(env, directory)).executable,
  "The server behind `--attach`, which has the plugin": async (env, directory) => (await attached(env, directory)).host,
};

async function lifetime(start: (typeof CASES)[string]): Promise<number> {
  const env = opencodeEnv(model.url, { plugin: [pathToFileURL(root).href] }, 1);
  const directory = project(storyFile(story("one")));
  model.play((request) => work(request, [{ shell: EDIT_FOR_EVER }], "Never."));
  try {
    const kill = await start(env, directory);
    if (!(await until(() => existsSync(join(directory, "growing.txt")), 120_000)))
      throw new Error("nothing is editing");
    const pid = Number(read(directory, ".git/pid"));
    const killedAt = performance.now();
    void kill();
    return (await until(() => !isAlive(pid), LIMIT_MS, 2)) ? performance.now() - killedAt : Infinity;
  } finally {
    await until(() => killOf(env.HOME) === 0, LIMIT_MS);
  }
}

const shown = (ms: number) => (ms === Infinity ? `over ${LIMIT_MS / 1000} s` : `${ms.toFixed(0)} ms`);
console.log(`| Killed | Median of ${ROUNDS} | Longest |\n|---|---|---|`);
try {
  for (const [name, start] of Object.entries(CASES)) {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await lifetime(start));
    times.sort((a, b) => a - b);
    console.log(`| ${name} | ${shown(times[ROUNDS >> 1])} | ${shown(times.at(-1)!)} |`);
  }
} finally {
  model.close();
  await removeScratch();
}
