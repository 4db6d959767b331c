// Parallel stories that need the same port, or each other's dependencies.
import { chmodSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { passed, story, storyFile } from "../support/backlogs.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { gate, read } from "../support/projects.ts";
import { BLOCKED, BUILDER, stories, useScratchHome } from "./scenario.ts";

useScratchHome();

const ONE_ATTEMPT = { parallel: 2, attempts: 1, review: false };

/** A folder stands for the port. Whoever gets it first holds it until another has failed to. */
function writePortScript() {
  const folder = scratch();
  const script = `cd "${folder}"
mkdir port || { touch clashed; exit 1; }
until test -f clashed; do sleep 0.02; done
rmdir port`;
  writeFiles(folder, { "use-port.sh": script });
  return { usePort: `sh ${folder}/use-port.sh`, isHeld: () => existsSync(join(folder, "port")) };
}

test("a check that loses a port to another story's check is run alone, and costs no attempt", async () => {
  const { usePort } = writePortScript();
  const using = (id: string) => story(id, { validationCommand: `test -f ${id}.txt && ${usePort}` });
  const { run, outcomes } = await stories(gitProject(storyFile(using("a"), using("b"))), ONE_ATTEMPT, BUILDER);
  expect({ outcomes, warnings: run.warnings }).toEqual({
    outcomes: ["passed", "passed"],
    warnings: [expect.stringContaining("failed beside other commands and passed alone")],
  });
});

test("a commit hook that loses a port to a check is run alone, and costs no attempt", { tags: "wide" }, async () => {
  const { usePort, isHeld } = writePortScript();
  const directory = gitProject(storyFile(story("a"), story("b", { validationCommand: `test -f b.txt && ${usePort}` })));
  writeFiles(directory, { ".git/hooks/pre-commit": `#!/bin/sh\n${usePort}\n` });
  chmodSync(join(directory, ".git/hooks/pre-commit"), 0o755);
  async function worker({ id, sh }) {
    if (id === "a") await expect.poll(isHeld).toBe(true);
    sh(`touch ${id}.txt`);
  }
  expect((await stories(directory, ONE_ATTEMPT, { worker })).outcomes).toEqual(["passed", "passed"]);
});

/** Story a is checked while the agent of story b runs a command, which ends once that check has run. */
async function checkBesideAgent(check: string) {
  const shared = scratch();
  const validationCommand = `test -f a.txt || exit 1; trap 'echo run >> ${shared}/runs' EXIT; ${check.replace("PORT", `${shared}/port`)}`;
  const directory = gitProject({ ".gitignore": "made\n", ...storyFile(story("a", { validationCommand }), story("b")) });
  const running = gate();
  async function worker({ id, sh, began }) {
    if (id === "a") return running.opened.then(() => sh("touch a.txt"));
    began("bash", { command: "npm test" });
    sh(`touch b.txt ${shared}/port`);
    running.open();
    await expect.poll(() => existsSync(join(shared, "runs"))).toBe(true);
    sh(`rm ${shared}/port`);
  }
  await stories(directory, ONE_ATTEMPT, { worker });
  return { done: passed(directory), runs: readFileSync(join(shared, "runs"), "utf8").split("\n").length - 1 };
}

test("a check that loses a port to an agent's command is run again once that has ended", { tags: "wide" }, async () => {
  expect(await checkBesideAgent("test ! -e PORT")).toMatchObject({ done: ["a", "b"] });
});

test("a check that fails alone too is run once more, and no further", { tags: "wide" }, async () => {
  expect(await checkBesideAgent("false")).toEqual({ done: ["b"], runs: 2 });
});

test("code that fails only on its first run in a folder does not pass by being run again alone", async () => {
  expect(await checkBesideAgent("test -f made || { touch made; false; }")).toMatchObject({ done: ["b"] });
});

const manifest = (...names: string[]) =>
  JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, "1"])) });
const installed = (name: string, text = "1") => ({
  [`node_modules/${name}/index.js`]: text,
  [`node_modules/${name}/package.json`]: JSON.stringify({ name }),
});
const needing = (id: string, name: string, more = {}) =>
  story(id, { validationCommand: `test -f ${id}.txt -a -f node_modules/${name}/index.js`, ...more });

function makeProject(...plan: object[]): string {
  const files = { ".gitignore": "node_modules\n", "package.json": manifest("old", "gone"), ...storyFile(...plan) };
  const directory = gitProject(files);
  writeFiles(directory, { ...installed("old"), ...installed("gone") });
  return directory;
}

test("a dependency that has landed reaches a merge, a used worktree, a new one and the project", {
  tags: "wide",
}, async () => {
  const later = ["c", "d", "e"].map((id) => needing(id, "new", { dependsOn: ["a", "b"] }));
  const directory = makeProject(needing("a", "new"), story("b"), ...later);
  async function worker({ id, sh, write }) {
    if (id === "b") await expect.poll(() => passed(directory)).toEqual(["a"]);
    sh(`touch ${id}.txt`);
    if (id !== "a") return;
    write({ "package.json": manifest("old", "new"), ...installed("new"), ...installed("old", "2") });
    write(installed("undeclared"));
    sh("rm -r node_modules/gone");
    writeFiles(directory, installed("users"));
  }
  const { outcomes } = await stories(directory, { ...ONE_ATTEMPT, parallel: 3 }, { worker });
  const names = ["old", "new", "gone", "undeclared", "users"];
  const inProject = Object.fromEntries(names.map((name) => [name, read(directory, `node_modules/${name}/index.js`)]));
  expect({ outcomes, inProject }).toEqual({
    outcomes: Array(5).fill("passed"),
    inProject: { old: "2", new: "1", users: "1" },
  });
});

test("a merge keeps what the story has installed itself, and runs --setup for what has landed", {
  tags: "wide",
}, async () => {
  const validationCommand = "test -f a.txt && cmp package.json node_modules/set-up";
  const directory = makeProject(story("a", { validationCommand }), needing("b", "second"));
  async function worker({ id, sh, write }) {
    sh(`touch ${id}.txt`);
    if (id === "a") return write({ "package.json": manifest("old"), "node_modules/set-up": manifest("old") });
    write({ "tools/package.json": manifest("second"), ...installed("second") });
    await expect.poll(() => passed(directory)).toEqual(["a"]);
  }
  const log = join(scratch(), "log");
  const setup = `cp package.json node_modules/set-up; echo $(ls *.txt) >> ${log}`;
  const { outcomes } = await stories(directory, { ...ONE_ATTEMPT, setup }, { worker });
  expect({ outcomes, isSetUpAtMerge: /a\.txt b\.txt/.test(readFileSync(log, "utf8")) }).toEqual({
    outcomes: ["passed", "passed"],
    isSetUpAtMerge: true,
  });
});

test("what a given-up story installed reaches neither the project nor the next story in its worktree", async () => {
  const directory = makeProject(story("a"), story("b"), story("c"));
  const seen = gate();
  async function worker({ id, sh, write }) {
    if (id === "a") {
      write({ "package.json": manifest("old"), ...installed("old", "2") });
      return BLOCKED;
    }
    if (id === "b") return seen.opened.then(() => sh("touch b.txt"));
    sh(`cp node_modules/old/index.js c.txt`);
    seen.open();
  }
  await stories(directory, ONE_ATTEMPT, { worker });
  expect({ next: read(directory, "c.txt"), project: read(directory, "node_modules/old/index.js") }).toEqual({
    next: "1",
    project: "1",
  });
});

test("a story whose packages went with its worktree at a pause gets an attempt to install them again", {
  tags: "wide",
}, async () => {
  const directory = makeProject(needing("a", "new"));
  const paused = await stories(directory, ONE_ATTEMPT, {
    worker({ write, pause }) {
      write({ "a.txt": "", "package.json": manifest("old", "gone", "new"), ...installed("new") });
      pause();
    },
  });
  const { ending } = await paused.resume({ worker: ({ n, write }) => void (n === 2 && write(installed("new"))) });
  expect(ending).toBe("completed");
});

test("a link that a story installs to a folder beside its worktree leads to the user's folder afterwards", {
  tags: "wide",
}, async () => {
  const directory = gitProject({ ".gitignore": "node_modules\n", "go.work": "use ../lib\n", ...storyFile(story("a")) });
  writeFiles(directory, { "../lib/package.json": "{}" });
  function worker({ sh, write }) {
    write({ "a.txt": "", "package.json": manifest("lib") });
    sh("mkdir node_modules; ln -s ../../lib node_modules/lib");
  }
  await stories(directory, ONE_ATTEMPT, { worker });
  expect(realpathSync(join(directory, "node_modules/lib"))).toBe(join(directory, "../lib"));
});
