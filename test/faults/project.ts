import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { commits as history, storyFile, testFor } from "../support/backlogs.ts";
import { git, scratch, writeFiles } from "../support/files.ts";
import { project, read } from "../support/projects.ts";
import { stateOf } from "../support/repositories.ts";
import { TRAITS } from "../support/traits.ts";
import type { Mode, Random } from "./plan.ts";
import { SECRETS } from "./secrets.ts";
import { type Cast, storiesOf } from "./team.ts";
import { verify } from "./verify.ts";

const PRIVATE = {
  "notes.txt": "Untracked notes\n",
  ".env": `SECRET=${SECRETS["the ignored .env"]}\n`,
  // Too large for the run's copies.
  "dev.sqlite": "A row\n".repeat(200_000),
  "data/customers.csv": "Ada\n",
};

/** The test of a story, as the scripted tester writes it. */
function testText(id: string) {
  const cwd = scratch();
  execFileSync("sh", ["-c", (testFor(id) as { shell: string }).shell], { cwd });
  return read(cwd, `test/${id}.test.mjs`)!;
}

/** All that is the user's. Where the run commits, the index and the branch move, and are checked with the commits. */
function belongings(directory: string, commits: boolean, paths: string[]) {
  const refs = git(directory, "for-each-ref").split("\n");
  return {
    ...Object.fromEntries(paths.map((path) => [path, stateOf(directory, path)])),
    stash: git(directory, "stash", "list", "--format=%H %gs"),
    refs: refs.filter((ref) => !(commits && ref.endsWith("refs/heads/main"))),
    index: commits ? "" : git(directory, "ls-files", "--stage"),
  };
}

const statusPaths = (directory: string) =>
  git(directory, "status", "--porcelain", "--untracked-files=all", "--ignored")
    .split("\n")
    .map((line) => line.slice(3));

export interface Project {
  mode: Mode;
  directory: string;
  cast: Cast;
  commits: boolean;
  traits: string[];
  /** The first command. */
  start: string[];
  /** Holds the ended run against its promises. Each line is a broken one. */
  verify(state: { status: string; runId: string }, stateFolder: string): string[];
}

/** Those that are in the repository, and not in its check. Every project here has the last. */
const DRAWN = Object.keys(TRAITS).filter((name) => !/^a check|^a stash/.test(name));
const drawTraits = (random: Random) => [...new Set(Array.from({ length: 3 }, () => random.pick(DRAWN)))];

/** A repository in use: its traits, untracked and ignored files, a stash, a branch and, if the run allows it, staged edits. */
export function createProject(mode: Mode, random: Random, given?: string[]): Project {
  const traits = given ?? drawTraits(random);
  const cast: Cast = {
    hopeless: mode !== "loop" && (given !== undefined || random.below(2) === 0),
    scribbled: traits.flatMap((name) => TRAITS[name].scribbled ?? []),
    hidesCode: traits.includes("an ignore rule that hides source"),
  };
  const commits = mode !== "loop" && (given !== undefined || random.below(5) > 0);
  const stories = storiesOf(cast);
  const tests = Object.fromEntries(stories.map(({ id }) => [`test/${id}.test.mjs`, testText(id)]));
  const backlog = storyFile(...stories.map((story) => ({ ...story, passes: false })));
  const directory = project({
    ".gitignore": ".env\ndev.sqlite\ndata/\nresults/\n",
    ...(mode !== "super" && tests),
    ...((mode === "series" || mode === "parallel") && backlog),
  });
  for (const name of traits) TRAITS[name].make(directory);
  writeFiles(directory, { "README.md": "Stashed\n" });
  git(directory, "stash");
  git(directory, "branch", "feature");
  writeFiles(directory, PRIVATE);
  if (!commits) {
    writeFiles(directory, { "staged.txt": "Staged\n", "README.md": "Staged\n" });
    git(directory, "add", "staged.txt", "README.md");
    writeFiles(directory, { "README.md": "Staged, then edited\n" });
  }
  const start = {
    loop: [
      `Use postgres://shop:${SECRETS["the task"]}@db/shop to make the tests pass`,
      "--verify",
      `node --test ${Object.keys(tests).join(" ")}`,
    ],
    series: ["stories", "run"],
    parallel: ["stories", "run", "--parallel", "2"],
    super: ["super", "Build the functions", "--parallel", String(1 + random.below(2))],
  }[mode];
  if (mode !== "loop" && !commits) start.push("--no-commit");
  const own = [...Object.keys(PRIVATE), "README.md", "staged.txt", ".git/HEAD", ".git/config", ...cast.scribbled!];
  const now = () => belongings(directory, commits, own);
  const before = { tests, belongings: now(), commits: history(directory).length, status: statusPaths(directory) };
  const made: Project = {
    ...{ mode, directory, cast, commits, traits, start },
    verify: (state, stateFolder) =>
      verify(made, before, { ...state, belongings: now(), paths: statusPaths(directory) }, stateFolder),
  };
  return made;
}

export function writeCommitHook(directory: string, script: string) {
  const hook = ".git/hooks/pre-commit";
  writeFiles(directory, { [hook]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(directory, hook), 0o755);
}

/** Has the first commit take this long, as a hook that lints does. */
export const slowFirstCommit = ({ directory }: Project, seconds: number) =>
  writeCommitHook(directory, `test -e .git/slept && exit 0; : > .git/slept; sleep ${seconds}`);
