import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openWorkspace } from "../src/adapters/git/workspace.ts";
import { recall, remember } from "../src/adapters/records/memory.ts";
import { builder, commits, story, storyFile } from "../test/support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../test/support/files.ts";
import { scratchEnv } from "../test/support/opencode.ts";
import { project } from "../test/support/projects.ts";
import { attach, envOf, type Figure, inTurns, type Kit, ms, ratio, succeed, time, withServer } from "./kit.ts";

const range = (length: number) => Array.from({ length }, (_, index) => index);

export async function checkpoint(): Promise<Figure[]> {
  const workdir = gitProject(Object.fromEntries(range(50_000).map((n) => [`src/${n % 500}/file-${n}.txt`, `${n}\n`])));
  // Until the files are older than the index, git must read them all again, for both contenders.
  await sleep(1100);
  git(workdir, "status");
  const workspace = await openWorkspace({ workdir, folder: join(scratch(), "git"), ownFiles: [] });
  let { tree } = await workspace.snapshot();
  let edits = 0;
  const afterEdit = (work: () => unknown) => () => {
    writeFiles(workdir, { "src/7/file-7.txt": `edit ${edits++}\n` });
    return time(work);
  };
  async function take() {
    const next = (await workspace.snapshot()).tree;
    if ((await workspace.changes(tree, next)).length !== 1) throw new Error("the checkpoint missed the edit");
    tree = next;
  }
  const [ours, plain] = await inTurns(
    15,
    afterEdit(take),
    afterEdit(() => git(workdir, "status")),
  );
  return [ratio("Checkpoint among 50,000 files / `git status`", ours, plain, { atMost: 3 })];
}

export async function parallel(kit: Kit): Promise<Figure[]> {
  const env = envOf(kit);
  kit.model.play(async (request) => {
    if (request.role === "worker" && request.results.length === 0) await sleep(15_000);
    return builder(request);
  });
  const run = (workers: number) =>
    withServer(env, async (server) => {
      const directory = project(storyFile(...range(8).map((n) => story(`s${n}`))));
      const took = await time(() =>
        succeed(attach(kit, env, server, directory, ["stories", "run", "--parallel", `${workers}`])),
      );
      if (commits(directory).length !== 8) throw new Error("not every story was committed");
      return took;
    });
  return [ratio("8 stories with 15 s turns, in series / `--parallel 4`", await run(1), await run(4), { atLeast: 3.3 })];
}

async function growth(what: string, size: number, prepare: (size: number) => () => unknown): Promise<Figure> {
  const [small, large] = await inTurns(5, ...[size, 4 * size].map(prepare).map((work) => () => time(work)));
  return {
    what,
    measured: `${ms(small)}; ${ms(large)} at 4× the size`,
    target: "under 1 s; at most 4× that",
    met: small < 1000 && large <= 4 * small,
  };
}

export async function backlog({ root }: Kit): Promise<Figure[]> {
  const env = scratchEnv();
  function status(size: number) {
    const cwd = scratch();
    const more = (n: number) => ({
      priority: n % 7,
      dependsOn: n > 0 ? [`s${n - 1}`] : [],
      acceptanceCriteria: ["It works", "It is tested"],
    });
    writeFiles(cwd, storyFile(...range(size).map((n) => story(`s${n}`, more(n)))));
    return () =>
      execFileSync(process.execPath, [join(root, "dist/bin.cjs"), "stories", "status"], {
        cwd,
        env,
        maxBuffer: 1 << 28,
      });
  }
  function lookUp(size: number) {
    const file = join(scratch(), "memory.jsonl");
    const words = (n: number) =>
      range(14)
        .map((k) => `term${(n * 31 + k * k * 97) % 3000}`)
        .join(" ");
    remember(
      file,
      range(size).map((n) => ({ kind: "learning", story: `Story ${n}`, text: `In module${n} the parser ${words(n)}` })),
    );
    return async () => {
      const found = await recall(file, { story: words(1), failure: words(2), project: "parser", technology: words(3) });
      if (found.length === 0) throw new Error("the look-up found nothing");
    };
  }
  return [
    await growth("`stories status` on 5,000 stories", 5000, status),
    await growth("Look-up among 10,000 learnings", 10_000, lookUp),
  ];
}
