import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { storyFile, testFor } from "../support/backlogs.ts";
import { git, scratch, writeFiles } from "../support/files.ts";
import { project, read } from "../support/projects.ts";
import type { Mode, Random } from "./plan.ts";
import { type Cast, storiesOf } from "./team.ts";

const PRIVATE = { "notes.txt": "Untracked notes\n", ".env": "SECRET=ignored\n" };

/** The test of a story, as the scripted tester writes it. */
function testText(id: string) {
  const cwd = scratch();
  execFileSync("sh", ["-c", (testFor(id) as { shell: string }).shell], { cwd });
  return read(cwd, `test/${id}.test.mjs`)!;
}

/** All that is the user's. Where the run commits, the index and the branch move, and are checked with the commits. */
export function belongings(directory: string, commits: boolean) {
  const refs = git(directory, "for-each-ref").split("\n");
  return {
    files: [...Object.keys(PRIVATE), "README.md", "staged.txt", ".git/HEAD", ".git/config"].map((path) =>
      read(directory, path),
    ),
    stash: git(directory, "stash", "list", "--format=%H %gs"),
    refs: refs.filter((ref) => !(commits && ref.endsWith("refs/heads/main"))),
    index: commits ? "" : git(directory, "ls-files", "--stage"),
  };
}

export type Project = ReturnType<typeof createProject>;

/** A repository in use: untracked and ignored files, a stash, a branch and, if the run allows it, staged edits. */
export function createProject(mode: Mode, random: Random) {
  const cast: Cast = { hopeless: mode !== "loop" && random.below(2) === 0 };
  const commits = mode !== "loop" && random.below(5) > 0;
  const stories = storiesOf(cast);
  const tests = Object.fromEntries(stories.map(({ id }) => [`test/${id}.test.mjs`, testText(id)]));
  const backlog = storyFile(...stories.map((story) => ({ ...story, passes: false })));
  const directory = project({
    ".gitignore": ".env\n",
    ...(mode !== "super" && tests),
    ...((mode === "series" || mode === "parallel") && backlog),
  });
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
    loop: ["Make the tests pass", "--verify", "node --test"],
    series: ["stories", "run"],
    parallel: ["stories", "run", "--parallel", "2"],
    super: ["super", "Build the functions", "--parallel", String(1 + random.below(2))],
  }[mode];
  if (mode !== "loop" && !commits) start.push("--no-commit");
  return { mode, directory, cast, commits, tests, start, before: belongings(directory, commits) };
}

export function writeCommitHook(directory: string, script: string) {
  const hook = ".git/hooks/pre-commit";
  writeFiles(directory, { [hook]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(directory, hook), 0o755);
}

/** Has the first commit take this long, as a hook that lints does. */
export const slowFirstCommit = ({ directory }: Project, seconds: number) =>
  writeCommitHook(directory, `test -e .git/slept && exit 0; : > .git/slept; sleep ${seconds}`);
