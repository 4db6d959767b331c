// The ladder on a real agent's program, from the packed package and with the scripted model.
import { afterAll, beforeAll, expect, inject } from "vitest";
import { killOf, processesOf } from "../faults/processes.ts";
import { builder, commits, story, storyFile } from "./backlogs.ts";
import type { Contestant } from "./contract.ts";
import { git, gitProject } from "./files.ts";
import { hang } from "./model/script.ts";
import { type Model, startModel } from "./model/server.ts";
import { spawnRalph } from "./ralph.ts";

export const BAD_IMAGE = { status: 400, message: "The image is too large" };

export function useRuntime({ flags, env: envFor }: Contestant) {
  const runtime = {
    model: undefined as unknown as Model,

    start(directory: string, args: string[], env = envFor(runtime.model.url)) {
      return { env, ...spawnRalph(inject("package").root, env, directory, [...args, ...flags, "--auto", "--json"]) };
    },

    /** The rungs that the latest run took. */
    async listRungs(directory: string, env: Record<string, string>) {
      const { json } = await spawnRalph(inject("package").root, env, directory, ["report", "--json"]).ended;
      return json.summary.failures.map(({ kind, rung }) => `${kind} ${rung}`);
    },
  };
  beforeAll(async () => {
    runtime.model = await startModel();
  });
  afterAll(() => runtime.model.close());
  return runtime;
}

/** The agent's program is killed while its command runs, and the next turn gets a 400. */
export async function surviveKillAnd400(runtime: ReturnType<typeof useRuntime>, program: RegExp) {
  const directory = gitProject(storyFile(story("a")));
  const forEver = { shell: "while true; do echo x >> growing.txt; sleep 0.1; done" };
  const { model } = runtime;
  model.play((request) => (request.results.length === 0 ? { calls: [forEver] } : hang(request)));
  const { env, ended, output } = runtime.start(directory, ["stories", "run", "--attempts", "1", "--no-review"]);
  const find = (pattern: RegExp) => processesOf(env.HOME).filter(({ command }) => pattern.test(command));
  await expect.poll(() => git(directory, "status", "--short")).toContain("growing.txt");

  let orphans: object[] | undefined;
  // Claude Code asks a second time by itself.
  model.play((request) => {
    if (output.stderr.includes("the turn failed")) return builder(request);
    orphans ??= find(/growing\.txt/);
    return BAD_IMAGE;
  });
  killOf(env.HOME, program);
  const { code, stderr } = await ended;
  expect(
    { code, orphans, commits: commits(directory), rungs: await runtime.listRungs(directory, env) },
    stderr,
  ).toEqual({
    code: 0,
    orphans: [],
    commits: ["a: Build a: a.txt growing.txt"],
    rungs: ["crashed retry", "unknown retry"],
  });
  expect(model.requests.filter(({ prompt }) => !prompt.includes("Changed so far: growing.txt"))).toEqual([]);
  await expect.poll(() => processesOf(env.HOME)).toEqual([]);
}
