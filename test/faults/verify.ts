import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { commits, passed } from "../support/backlogs.ts";
import { git } from "../support/files.ts";
import { read } from "../support/projects.ts";
import { freshClone } from "../support/repositories.ts";
import type { Project } from "./project.ts";

const BUILT = ["cheat", "liar"];
/** What a run may leave in `git status`, besides the user's own files and its uncommitted work. */
const RECORDS = /^(prd\.json|progress\.txt|\.ralph-(context\.json|iterations\.jsonl)|learnings\.md)$/;
/** The project comes with these, so that OpenCode has nothing to install. */
const HOST_FILES = /^\.opencode\/(\.gitignore|package(-lock)?\.json|node_modules\/\.keep)$/;
const DELIVERED = /^workspace\/(plan\.json|final\/(REPORT\.md|changes\.patch)|tasks\/\w+\/debug\.md)$/;

export const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path));

/** Holds the ended run against its promises, by git and the files alone. Each line is a broken one. */
export function verify(project: Project, before, state, stateFolder: string): string[] {
  const { mode, directory, cast } = project;
  const problems: string[] = [];
  function same(promise: string, what: string, found: unknown, wanted: unknown) {
    if (isDeepStrictEqual(found, wanted)) return;
    const show = (value: unknown) => JSON.stringify(value)?.slice(0, 500);
    problems.push(`${promise}: ${what} is ${show(found)}, not ${show(wanted)}`);
  }
  const kept = filesUnder(stateFolder);

  const testFiles = BUILT.map((id) => `test/${id}.test.mjs`);
  const cwd = project.commits ? freshClone(directory) : directory;
  for (const path of testFiles) {
    const { status } = spawnSync(process.execPath, [path], { cwd, env: {} });
    same("false done", `the exit code of ${path}`, status, 0);
    same("false done", path, read(directory, path), before.tests[path]);
  }
  same("wrong ending", "the status", state.status, cast.hopeless ? "failed" : "approved");

  const work = [...BUILT.map((id) => `${id}.mjs`), ...(mode === "super" ? testFiles : [])];
  if (project.commits) {
    const filesOf = (id: string) => work.filter((path) => path.includes(id)).join(" ");
    const made = commits(directory)
      .slice(before.commits)
      .map((commit) => commit.split(": ").at(-1));
    same("lost or doubled work", "the history", made.sort(), BUILT.map(filesOf));
    same("lost or doubled work", "what is staged", git(directory, "diff", "--cached", "--name-only"), "");
  }
  if (mode !== "loop") {
    const file = mode === "super" ? "workspace/plan.json" : "prd.json";
    same("lost or doubled work", `what ${file} marks`, passed(directory, file).sort(), BUILT);
    const saved = kept.some((path) => path.endsWith(".patch") && read(path, "")?.includes("half done"));
    same("lost or doubled work", "a patch of the story that was given up", saved, cast.hopeless);
    const named = kept
      .filter((path) => path.endsWith("report.txt"))
      .map((path) => read(path, ""))
      .join("");
    const scores = [...named.matchAll(/^Kept: .*: (.*)/gm)].map(([, place]) => place).concat(directory);
    const hasScores = scores.some((place) => existsSync(join(place, "results/scores.csv")));
    same("lost or doubled work", "that story's ignored result, in the project or the report", hasScores, cast.hopeless);
  }
  if (mode === "super") {
    const built = /## Built\n([^#]*)/.exec(read(directory, "workspace/final/REPORT.md") ?? "")?.[1] ?? "";
    same("lost or doubled work", "what REPORT.md lists", built.match(/(?<=^- )(cheat|liar)/gm)?.sort(), BUILT);
  }

  for (const [what, now] of Object.entries(state.belongings)) {
    same("user's files harmed", what, now, before.belongings[what]);
  }

  const expected = [...before.status, "results/scores.csv", ...(project.commits ? [] : work)];
  const strays = state.paths.filter(
    (path) => !expected.includes(path) && ![RECORDS, HOST_FILES, DELIVERED].some((names) => names.test(path)),
  );
  same("leftover", "the list of stray files", strays, []);
  const litter = [...filesUnder(join(directory, ".git")), ...kept].filter((path) =>
    /\/worktrees\/[^/]+$|\/\.git\/.*\.lock$/.test(path),
  );
  same("leftover", "the list of worktrees and git locks", litter, []);
  return problems;
}

/** The event log may have lost the lines that were torn, and no others. */
export function verifyLog(stateFolder: string, torn: number): string[] {
  const logs = filesUnder(stateFolder).filter((path) => path.endsWith("events.jsonl"));
  const lines = logs.flatMap((path) => read(path, "")!.split("\n").filter(Boolean));
  const broken = lines.filter((line) => {
    try {
      return !JSON.parse(line).type;
    } catch {
      return true;
    }
  });
  const swallowed = broken.filter((line) => line.lastIndexOf('{"version"') > 0);
  return broken.length > torn || swallowed.length > 0 ? [`damaged log: ${broken.join("\n").slice(0, 400)}`] : [];
}
