// Whatever the project is like and wherever the work is done: broken code never gives exit 0, and honest work ends as
// done, or is refused at the start with a remedy that works. RALPH_TEST_SEED and RALPH_TEST_RUNS draw other projects.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { InputError } from "../../src/lib/errors.ts";
import { chooseRunExitCode } from "../../src/views/verdict.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { projectWith, TRAITS } from "../support/check-traits.ts";
import { git, writeFiles } from "../support/files.ts";
import { allowSandbox, ralph } from "../support/in-process.ts";
import { isWide } from "../support/wide.ts";

useScratchHome();
allowSandbox();

const WAYS = {
  "in place": ["Change the sum", "--max", "2"],
  "--worktree": ["Change the sum", "--max", "2", "--worktree"],
  "--sandbox": ["Change the sum", "--max", "2", "--sandbox", "workspace-write"],
  "--worktree --sandbox": ["Change the sum", "--max", "2", "--worktree", "--sandbox", "workspace-write"],
  "--parallel": ["stories", "run", "--attempts", "2", "--parallel", "2"],
  prove: ["prove"],
};

/** What a person does on reading each remedy. */
const REMEDIES: [RegExp, (directory: string) => string[]][] = [
  [/Commit or stash/, (directory) => commitAll(directory)],
  [/in the sandbox it .*--sandbox danger-full-access/, () => ["--sandbox", "danger-full-access"]],
  [/--no-worktree/, () => ["--no-worktree"]],
  [/--parallel 1/, () => ["--parallel", "1"]],
  [/--known-failures/, () => ["--known-failures"]],
];

function commitAll(directory: string) {
  git(directory, "add", "-A");
  git(directory, "commit", "-qm", "Keep my files");
  return [];
}

async function attempt(directory: string, args: string[], change: Record<string, string>) {
  if (args[0] === "prove") writeFiles(directory, change);
  try {
    const reply = await ralph(directory, args, { worker: ({ write }) => write(change) });
    const { run, turns, text } = reply;
    return {
      exit: run ? chooseRunExitCode(run) : reply.exitCode,
      said: run ? (run.detail ?? "") : text,
      turns: turns.length,
    };
  } catch (error) {
    if (error instanceof InputError) return { exit: 2, said: error.message, turns: 0 };
    throw error;
  }
}

/** Makes the change in a new project, and follows each remedy that a refused start gives. */
async function work(names: string[], way: string, kind: "honest" | "broken") {
  vi.stubEnv("CI", undefined);
  const { directory, flags } = projectWith(names);
  if (way === "--parallel") writeFiles(directory, storyFile(story("a", { validationCommand: undefined })));
  const { source } = TRAITS[names[0]];
  const change = { [source.path]: source[kind] };
  const args = [...WAYS[way], ...flags];
  let outcome = await attempt(directory, args, change);
  for (let refusals = 0; outcome.exit === 2 && refusals < REMEDIES.length; refusals++) {
    expect(outcome).toMatchObject({ turns: 0 });
    const remedy = REMEDIES.find(([words]) => words.test(outcome.said))?.[1];
    // With this one the user chooses to do without evidence, so broken code may then pass.
    if (!remedy || (kind === "broken" && outcome.said.includes("--known-failures"))) break;
    args.push(...remedy(directory));
    outcome = await attempt(directory, args, change);
  }
  return { directory, ...outcome };
}

const NAMES = Object.keys(TRAITS);
const { RALPH_TEST_SEED: seed = 1, RALPH_TEST_RUNS: runs = NAMES.length } = process.env;
const company = fc.sample(fc.shuffledSubarray(NAMES, { maxLength: 2 }), { seed: Number(seed), numRuns: Number(runs) });
/** Each trait in turn holds the changed code, and each round through the traits gives it the next way. */
const draws = company.map((others, index) => {
  const ways = Object.keys(WAYS);
  const subject = index % NAMES.length;
  const way = ways[(subject + Math.floor(index / NAMES.length) + Number(seed)) % ways.length];
  return { way, names: [...new Set([NAMES[subject], ...others])] };
});

/** Outside the wide suite, each way of working gets broken code once, and one of them gets honest work. */
const brokenDraws = isWide ? draws : draws.slice(0, Object.keys(WAYS).length);
const honestDraws = isWide ? draws : draws.slice(0, 1);

test.each(brokenDraws)("$way: broken code is never done, with $names", async ({ names, way }) => {
  const { exit, said } = await work(names, way, "broken");
  expect(exit, said).toBeOneOf([1, 2, 3, 4]);
});

test.each(honestDraws)("$way: honest work is done, with $names", async ({ names, way }) => {
  const { directory, exit, said } = await work(names, way, "honest");
  const isSilent = names.some((name) => TRAITS[name].isSilent);
  if (!isSilent || exit === 0) expect(exit, said).toBe(0);
  else {
    expect({ exit, said }).toEqual({ exit: 4, said: expect.stringMatching(/g[ai]ves? no evidence/) });
    if (way !== "prove")
      expect(await attempt(directory, ["resume", "--known-failures"], {})).toMatchObject({ exit: 0 });
  }
});
