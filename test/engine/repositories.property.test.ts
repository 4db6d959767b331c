// In any repository made of the listed traits: what lands is what passed, and the user's own files stay as they were.
// RALPH_TEST_SEED and RALPH_TEST_RUNS draw other and more repositories.
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { commitFiles, freshClone, passesIn } from "../support/repositories.ts";
import { SECRET, TRAITS, type Trait } from "../support/traits.ts";
import { BLOCKED, loop, stories, type Turn, useScratchHome } from "./scenario.ts";

useScratchHome();

const NAMES = Object.keys(TRAITS);
const RUNS = Number(process.env.RALPH_TEST_RUNS ?? 4);
const options = { seed: Number(process.env.RALPH_TEST_SEED ?? 1), numRuns: RUNS, endOnFailure: true };
const TIME_LIMIT = 60_000 + RUNS * 30_000;
/** Each trait is in half of the repositories, so that any two of them soon meet. */
const repositories = fc
  .noBias(fc.array(fc.boolean(), { minLength: NAMES.length, maxLength: NAMES.length }))
  .map((has) => NAMES.filter((_, index) => has[index]));

/** What the agents and the checks write, and what a run keeps beside its story file. */
const THE_WORK =
  /^\.\/(\.git\/|sub\/\.git$|(a|c|main|main\.gen)\.sh$|src(\/|$)|\.gitignore$|check\.log$|prd\.json$|progress\.txt$|\.ralph-)/;

/** Every other file and folder, with its mode and its content or its target. `find` copes with any name. */
function usersFiles(directory: string) {
  const find = (...args: string[]) =>
    execFileSync("find", [".", "-path", "./.git", "-prune", "-o", ...args], { cwd: directory, encoding: "latin1" })
      .slice(0, -1)
      .split("\n");
  const modes = find("-printf", "%p\t%y %m %l\n");
  const sums = find("-xtype", "f", "-exec", "cksum", "{}", "+").map((line) =>
    line.replace(/^(\d+ \d+) (.*)/, "$2\t$1"),
  );
  return [...modes, ...sums].filter((line) => !THE_WORK.test(line.split("\t")[0])).sort();
}

const usersGit = (directory: string) => ({
  branch: git(directory, "branch", "--show-current"),
  otherRefs: git(directory, "for-each-ref").replace(/^.*refs\/heads\/main$/m, ""),
  worktrees: git(directory, "worktree", "list").split("\n").length,
  staged: git(directory, "diff", "--cached", "--name-only"),
  config: read(directory, ".git/config"),
  marks: git(directory, "ls-files", "-v").match(/^[^H].*/gm),
});

function repositoryOf(names: string[]) {
  const traits = names.map((name) => TRAITS[name]);
  const directory = gitProject({ "main.sh": "set -e\n" });
  const check = (id: string) =>
    [...traits.flatMap(({ check }) => check ?? []), "sh main.sh", `sh ${id}.sh`].join(" && ");
  commitFiles(directory, storyFile(...["a", "b", "c"].map((id) => story(id, { validationCommand: check(id) }))));
  for (const { make } of traits) make(directory);
  return { traits, directory, check, files: usersFiles(directory), gitState: usersGit(directory) };
}

const scribble = (files: string[]) =>
  `for f in README.md ${files.map((file) => `'${file}'`).join(" ")}; do echo '# more' >> "$f"; done`;
/** With spaces at the end of the line, for a formatting hook to take off. */
const build = (id: string) => `echo 'test -n ${id}  ' > ${id}.sh`;

/** Story a falls into every trap and then mends them all, b scribbles in the user's files and gives up, c just works. */
function team(traits: Trait[], inWorktrees: boolean) {
  const traps = traits.flatMap(({ trap }) => (trap ? [trap] : []));
  const reviewed = new Map<string, string>();
  function worker({ id, n, sh }: Turn) {
    if (id === "b") {
      sh(
        scribble(
          traits.flatMap((each) => [...(each.scribbled ?? []), ...((inWorktrees && each.scribbledInWorktree) || [])]),
        ),
      );
      return BLOCKED;
    }
    sh(build(id));
    for (const [mistake, mend] of id === "a" ? traps : []) sh(n === 1 ? mistake : mend);
    return undefined;
  }
  const reviewer = ({ id, prompt }: Turn) => void reviewed.set(id, prompt);
  return { script: { worker, reviewer }, reviewed, trapped: traps.length > 0 };
}

test.each([1, 2])(
  "a backlog, %i at a time, lands what was checked and reviewed, and harms nothing",
  (parallel) =>
    fc.assert(
      fc.asyncProperty(repositories, async (names) => {
        const { traits, directory, check, files, gitState } = repositoryOf(names);
        const { script, reviewed, trapped } = team(traits, parallel > 1);
        const { run, ending, turns } = await stories(directory, { parallel }, script);

        expect({ ending, passed: passed(directory) }).toEqual({
          ending: "failed: 1 task not finished: b",
          passed: ["a", "c"],
        });
        expect(run.iterations.find(({ task }) => task === "a")!.outcome).toBe(trapped ? "refused" : "passed");
        expect(usersFiles(directory)).toEqual(files);
        expect(usersGit(directory)).toEqual(gitState);
        const clone = freshClone(directory);
        for (const id of ["a", "c"]) {
          expect(reviewed.get(id)).toContain(`\n+${read(clone, `${id}.sh`)}`);
          expect({ inClone: passesIn(clone, check(id)), inCheckout: passesIn(directory, check(id)) }).toEqual({
            inClone: true,
            inCheckout: true,
          });
        }
        expect(git(clone, "status", "--short").replace("?? check.log", "")).toBe("");
        expect(git(directory, "diff", "--name-only")).toBe("prd.json");
        expect([git(directory, "log", "-p"), ...turns.map(({ prompt }) => prompt)].join()).not.toContain(SECRET);
      }),
      options,
    ),
  TIME_LIMIT,
);

test(
  "a loop ends on files that pass in a clone, and undo gives the user's files back",
  () =>
    fc.assert(
      fc.asyncProperty(repositories, async (names) => {
        const { traits, directory, check, files, gitState } = repositoryOf(names);
        const { worker: builder } = team(traits, false).script;
        function worker(turn: Turn) {
          if (turn.n > 1) return builder({ ...turn, id: "a", n: turn.n - 1 });
          turn.sh(scribble(traits.flatMap(({ scribbled }) => scribbled ?? [])));
          return "More to do.";
        }
        const head = git(directory, "rev-parse", "HEAD");
        const { ending } = await loop(directory, { verify: [check("a")] }, { worker });

        expect(ending).toBe("approved");
        expect(await inProcess(directory, "undo", "1")).toMatch(/^Took back #1/);
        expect(usersFiles(directory)).toEqual(files);
        expect({ usersGit: usersGit(directory), revision: git(directory, "rev-parse", "HEAD") }).toEqual({
          usersGit: gitState,
          revision: head,
        });
        git(directory, "add", "-A");
        git(directory, "commit", "-q", "--no-verify", "-m", "The user takes the work");
        expect(passesIn(freshClone(directory), check("a"))).toBe(true);
      }),
      options,
    ),
  TIME_LIMIT,
);
