// The packed executable in a repository like those that people have, with its output kept in the project.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commits, passed, story, storyFile } from "../../support/backlogs.ts";
import { git, writeFiles } from "../../support/files.ts";
import { APPROVED, DONE, work } from "../../support/model/script.ts";
import { project, read, taskOf } from "../../support/projects.ts";
import {
  addHook,
  addSubmodule,
  CONVENTIONAL_HOOK,
  commitFiles,
  FORMATTING_HOOK,
  freshClone,
  passesIn,
  stateOf,
} from "../../support/repositories.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const checkOf = (id: string) => `sh lib/lib.sh && sh ${id}.sh && { cat .env || true; }`;

/** Runs a command line of the user's shell, in which `ralph` is the executable. */
async function typed(cwd: string, line: string) {
  const env = { ...world.env, NODE: process.execPath, BIN: join(world.root, "dist/bin.cjs") };
  const child = spawn("sh", ["-c", `ralph() { "$NODE" "$BIN" "$@"; }; ${line}`], { cwd, env, stdio: "ignore" });
  return (await once(child, "close"))[0];
}

test("a loop and a parallel backlog finish beside a submodule, two hooks, text=auto and an ignored .env", async () => {
  const directory = project({ ".gitignore": ".env\n", ".gitattributes": "* text=auto\n" });
  addSubmodule(directory, "lib", { "lib.sh": "true\n" });
  commitFiles(directory, storyFile(...["a", "b", "c"].map((id) => story(id, { validationCommand: checkOf(id) }))));
  addHook(directory, "commit-msg", CONVENTIONAL_HOOK);
  addHook(directory, "pre-commit", FORMATTING_HOOK);
  writeFiles(directory, { ".env": "API_KEY=k3yk3yk3y-0123456789\n", "notes.txt": "mine\r\n" });
  const usersFiles = () => [".env", "notes.txt", "lib/lib.sh"].map((path) => stateOf(directory, path));
  const before = usersFiles();
  const build = (id: string) => [{ shell: `echo 'true  ' > ${id}.sh` }];

  world.model.play((request) => (request.role === "reviewer" ? APPROVED : work(request, build("one"), DONE)));
  const loopCode = await typed(directory, `ralph "Build one" --verify '${checkOf("one")}' > loop.log 2>&1`);
  expect({ loopCode, "loop.log": read(directory, "loop.log") }).toEqual({
    loopCode: 0,
    "loop.log": expect.stringMatching(/^DONE.*\n1 iteration .* 1 file, /m),
  });
  expect(world.model.turns("reviewer").map(({ prompt }) => prompt.includes("loop.log"))).toEqual([false]);

  world.model.play((request) =>
    request.role === "reviewer" ? APPROVED : work(request, build(taskOf(request)), "Built it."),
  );
  const backlogCode = await typed(directory, "ralph stories run --parallel 2 > stories.log 2>&1");
  expect({ backlogCode, "stories.log": read(directory, "stories.log") }).toEqual({
    backlogCode: 0,
    "stories.log": expect.stringMatching(/^DONE/m),
  });
  expect(passed(directory)).toEqual(["a", "b", "c"]);
  expect(commits(directory).slice(2).sort()).toEqual(["a", "b", "c"].map((id) => `feat: build ${id}: ${id}.sh`));

  const clone = freshClone(directory);
  for (const id of ["a", "b", "c"])
    expect({ clone: read(clone, `${id}.sh`), passesIn: passesIn(clone, checkOf(id)) }).toEqual({
      clone: "true\n",
      passesIn: true,
    });
  expect(usersFiles()).toEqual(before);
  expect(git(directory, "diff", "HEAD", "--name-only")).toBe("prd.json");
  const said = ["loop.log", "stories.log", "progress.txt", ".ralph-iterations.jsonl"].map((log) =>
    read(directory, log),
  );
  expect([...said, ...world.model.requests.map(({ body }) => body)].join()).not.toContain("k3yk3y");
});

test.each(["> ralph.log 2>&1", "2>&1 | cat | tee ralph.log"])("a stall is seen with %s", async (redirection) => {
  const directory = project({});
  world.model.play(() => "Thinking.");
  await typed(directory, `ralph "Build one" --max 6 ${redirection}`);
  expect(world.state(directory)).toMatchObject({ status: "paused", reason: "stalled", iterations: 3 });
});

test("a log that was once committed is no edit of the user's", async () => {
  const directory = project({ "ralph.log": "An earlier night\n", ...storyFile(story("a")) });
  world.model.play((request) =>
    request.role === "reviewer" ? APPROVED : work(request, [{ shell: "touch a.txt" }], "Built."),
  );
  expect(await typed(directory, "ralph stories run > ralph.log 2>&1"), read(directory, "ralph.log")).toBe(0);
  expect(commits(directory)).toEqual(["a: Build a: a.txt"]);
});
