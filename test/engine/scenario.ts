import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import type { Run } from "../../src/core/run.ts";
import { settingsSchema } from "../../src/core/settings.ts";
import type { Host } from "../../src/lifecycle/host.ts";
import { newRunId, resumeRun, startRun } from "../../src/lifecycle/launch.ts";
import type { Live } from "../../src/lifecycle/supervise.ts";
import { newLoop } from "../../src/modes/loop/mode.ts";
import { newStories } from "../../src/modes/stories/mode.ts";
import { newSuper } from "../../src/modes/super/mode.ts";
import { git, scratch } from "../support/files.ts";
import { type Script, scriptedHost } from "../support/in-process.ts";
import { verdictWith } from "../support/model/script.ts";

export { BUILDER, DONE, failure, type Script, sh, type Turn } from "../support/in-process.ts";
export const NEEDFIX = verdictWith("unmet | It needs a comment. | read the change");
export const BLOCKED = "I need a key.\n<promise>BLOCKED</promise>";

/** Gives the test file a home of its own, and a git that knows nothing of the machine's user. */
export function useScratchHome() {
  beforeAll(() => {
    const home = scratch();
    for (const kind of ["STATE", "CONFIG", "CACHE", "DATA"]) vi.stubEnv(`XDG_${kind}_HOME`, join(home, kind));
    vi.stubEnv("HOME", home);
    vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, ".gitconfig"));
  });
  afterAll(() => void vi.unstubAllEnvs());
}

/** `git status` without the files that a run keeps beside its story file. */
export const status = (directory: string) =>
  git(directory, "status", "--short")
    .split("\n")
    .filter((line) => line && !/prd\.json|progress\.txt|\.ralph-|learnings\.md|workspace\//.test(line));

async function drive(directory: string, script: Script, begin: (host: Host) => Promise<Live>) {
  const { host, turns, follow } = scriptedHost(directory, script);
  const run = await follow(await begin(host));
  return {
    run,
    turns,
    ending: [run.status, run.detail].filter(Boolean).join(": "),
    /** What came of each iteration. */
    outcomes: run.iterations.map(({ outcome, summary }) => summary || outcome),
    prompts: (role: string) => turns.filter((turn) => turn.role === role).map(({ prompt }) => prompt),
    resume: (next = script, given = {}) => drive(directory, next, (again) => resumeRun(run, given, again)),
  };
}

const launch = (run: Run, script: Script) => drive(run.directory, script, (host) => startRun(run, host));

function startOf(directory: string, request: string, settings: object) {
  const startedAt = Date.now();
  mkdirSync(directory, { recursive: true });
  return {
    id: newRunId(startedAt),
    directory,
    request,
    startedAt,
    warnings: [],
    settings: settingsSchema.parse({ state: false, ...settings }),
  };
}

export const loop = (directory: string, settings: object, script: Script) =>
  launch(newLoop(startOf(directory, "Do the work", { max: 4, ...settings })), script);

export const stories = async (directory: string, settings: object, script: Script) =>
  launch(await newStories(startOf(directory, "", settings), { file: join(directory, "prd.json") }), script);

export const superRalph = async (directory: string, settings: object, script: Script, options = {}) =>
  launch(await newSuper(startOf(directory, "Build it", settings), { setup: "oneshot", ...options }), script);

/** A worker that runs one command a turn. */
export const doing = (...commands: string[]): Script => ({ worker: ({ n, sh }) => sh(commands[n - 1] ?? "true") });
