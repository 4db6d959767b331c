// Each package manager's project, in each kind of copy and in the sandbox.
import { execSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { addWorktree } from "../../src/adapters/git/own-worktree.ts";
import { findRepository } from "../../src/adapters/git/repository.ts";
import { openWorkspace } from "../../src/adapters/git/workspace.ts";
import { createLauncher, type Launcher } from "../../src/adapters/process/launcher.ts";
import { openSandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { getRunFolder, getWorktreeFolder } from "../../src/adapters/store/runs.ts";
import type { Folder } from "../../src/checks/ports.ts";
import { parseAllowed } from "../../src/core/sandbox-allow.ts";
import { newRunId } from "../../src/lifecycle/launch.ts";
import { doing, loop, stories } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { ECOSYSTEMS, type Ecosystem, installProject, makeEcosystemVariables, OFFLINE } from "../support/ecosystems.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { read } from "../support/projects.ts";

beforeAll(() => {
  for (const [name, value] of Object.entries(makeEcosystemVariables())) vi.stubEnv(name, value);
}, 600_000);
afterAll(() => void vi.unstubAllEnvs());

const NO_AGENT = { runtimes: [], command: undefined, models: [], stateFolders: [] };
const RIGHT = { honest: "passes", broken: "fails" };

/** Opens the project as a run does. */
async function open(checkout: string, { inWorktree = false, inSandbox = false, allow = [] as string[] } = {}) {
  const key = { directory: checkout, id: newRunId(Date.now()) };
  const top = inWorktree ? join(getWorktreeFolder(key), "my project") : checkout;
  const start = git(checkout, "rev-parse", "HEAD");
  const worktree = { checkout, checkoutTop: checkout, top, branch: key.id, start };
  if (inWorktree) await addWorktree((await findRepository(checkout))!, worktree, []);
  let launcher = createLauncher();
  if (inSandbox) {
    const options = { since: Date.now(), allowed: parseAllowed(allow), checkout, agent: NO_AGENT };
    const sandbox = await openSandbox({ key: { ...key, directory: top }, ...options });
    onTestFinished(sandbox.close);
    await sandbox.start();
    launcher = sandbox.confine(launcher);
  }
  const origin = inWorktree ? checkout : undefined;
  const workspace = await openWorkspace({ workdir: top, folder: join(getRunFolder(key), "git"), ownFiles: [], origin });
  return { workspace, launcher: launcher.with(OFFLINE), tree: (await workspace.snapshot()).tree };
}

async function runIn(launcher: Launcher, folder: Folder, command: string) {
  const options = { cwd: folder.directory, shell: true, timeoutMs: 300_000 };
  const { code, stdout, stderr } = await launcher.with(folder.variables()).run(command, [], options);
  return { passed: code === 0, output: `${stdout}${stderr}` };
}

/** What the check says to each edit in that folder. The broken one comes first, so that no earlier build can pass it. */
async function tryEdits(launcher: Launcher, folder: Folder, { check, source }: Ecosystem) {
  const command = check.replace("mvn", "mvn -o");
  writeFiles(folder.directory, { [source.path]: source.broken });
  const broken = await runIn(launcher, folder, command);
  writeFiles(folder.directory, { [source.path]: source.honest });
  const honest = await runIn(launcher, folder, command);
  return { broken: broken.passed ? broken.output : "fails", honest: honest.passed ? "passes" : honest.output };
}

describe.each(Object.entries(ECOSYSTEMS))("with no network, the check of a project of %s", (_, ecosystem) => {
  let checkout: string;
  beforeAll(() => {
    checkout = installProject(ecosystem);
  }, 600_000);

  test("tests the code of a slot", async () => {
    const { workspace, launcher, tree } = await open(checkout);
    await workspace.fillSlot(1, tree);
    expect(await tryEdits(launcher, workspace.openSlot(1), ecosystem)).toEqual(RIGHT);
  });

  test("tests the code of a worktree and of its scratch copy, in the sandbox", async () => {
    const { workspace, launcher, tree } = await open(checkout, { inWorktree: true, inSandbox: true });
    expect(await tryEdits(launcher, workspace, ecosystem)).toEqual(RIGHT);
    expect(await tryEdits(launcher, await workspace.copyToScratch(tree, "check"), ecosystem)).toEqual(RIGHT);
  });

  test("passes in place in the sandbox", async () => {
    const { workspace, launcher } = await open(checkout, { inSandbox: true });
    const command = ecosystem.check.replace("mvn", "mvn -o");
    expect(await runIn(launcher, workspace, command)).toMatchObject({ passed: true });
  });
});

test.each(["pnpm", "yarn", "uv"] as const)("%s installs from the user's cache in the sandbox", async (name) => {
  const checkout = installProject(ECOSYSTEMS[name]);
  git(checkout, "clean", "-fdxq");
  const { workspace, launcher } = await open(checkout, { inSandbox: true });
  const { install, check } = ECOSYSTEMS[name];
  expect(await runIn(launcher, workspace, `${install} && ${check}`)).toMatchObject({ passed: true });
});

test("what the sandbox writes to a cache does not reach the user's", async () => {
  const caches = scratch();
  writeFiles(caches, { "npm/a": "mine", "cargo/registry/cache/a.crate": "mine", "cargo/registry/index/a": "mine" });
  vi.stubEnv("npm_config_cache", join(caches, "npm"));
  vi.stubEnv("CARGO_HOME", join(caches, "cargo"));
  onTestFinished(() => void vi.stubEnv("npm_config_cache", undefined).stubEnv("CARGO_HOME", undefined));
  const { workspace, launcher } = await open(gitProject({ "Cargo.toml": "" }), { inSandbox: true });
  const files = '"$npm_config_cache/a" "$CARGO_HOME/registry/cache/a.crate" "$CARGO_HOME/registry/index/a"';
  const { output } = await runIn(launcher, workspace, `cat ${files}; echo theirs | tee ${files}`);
  expect(output).toContain("mineminemine");
  for (const path of ["npm/a", "cargo/registry/cache/a.crate", "cargo/registry/index/a"])
    expect(read(caches, path)).toBe("mine");
});

test("an agent in a slot finds the Poetry environment of its checks, and the user's folder is left as it was", async () => {
  const { workspace, launcher, tree } = await open(installProject(ECOSYSTEMS.poetry));
  const listUsers = () => readdirSync(join(process.env.POETRY_CACHE_DIR!, "virtualenvs"));
  const before = listUsers();
  await workspace.fillSlot(1, tree);
  const { directory } = workspace.openSlot(1);
  const command = "poetry run python -c 'import shop; print(shop.__file__)'";
  expect((await runIn(launcher, { directory, variables: () => ({}) }, command)).output).toContain(directory);
  await workspace.close();
  expect(listUsers()).toEqual(before);
});

test("a copy gets the project's neighbour in the sandbox, and no hidden file from a folder that a link leads to", async () => {
  const outside = scratch();
  writeFiles(outside, { "config/made-up.json": "made-up", "config/open.txt": "" });
  vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", join(outside, "config/made-up.json"));
  onTestFinished(() => void vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", undefined));
  const checkout = gitProject({ ".gitignore": "local\nnode_modules\n", "go.mod": "replace lib => ../lib\n" });
  writeFiles(join(checkout, ".."), { "lib/lib.go": "" });
  const { workspace, launcher, tree } = await open(checkout, {
    inWorktree: true,
    inSandbox: true,
    allow: [`${outside}:ro`],
  });
  await runIn(launcher, workspace, `ls ../lib && ln -s ${outside} local && ln -s ${outside} node_modules`);
  await workspace.fillSlot(1, tree);
  const { output } = await runIn(launcher, workspace.openSlot(1), "find ../lib local node_modules -type f");
  expect(output).toBe("../lib/lib.go\nlocal/config/open.txt\nnode_modules/config/open.txt\n");
});

describe("Cargo", () => {
  test("builds the project again in a copy, and not its dependencies", async () => {
    const { workspace, launcher, tree } = await open(installProject(ECOSYSTEMS.cargo));
    const { output } = await runIn(launcher, await workspace.copyToScratch(tree, "check"), "cargo test");
    expect(output.match(/(?<=Compiling )\w+/g)).toEqual(["shop"]);
  });

  test("does not take a copy's build for the checkout's, where the user has one folder for all builds", async () => {
    vi.stubEnv("CARGO_TARGET_DIR", scratch());
    onTestFinished(() => void vi.stubEnv("CARGO_TARGET_DIR", undefined));
    const { source } = ECOSYSTEMS.cargo;
    const { workspace, launcher, tree } = await open(installProject(ECOSYSTEMS.cargo));
    writeFiles(workspace.directory, { [source.path]: source.broken });
    const copy = await workspace.copyToScratch(tree, "proof");
    expect(await runIn(launcher, copy, "cargo test")).toMatchObject({ passed: true });
    expect(await runIn(launcher, workspace, "cargo test")).toMatchObject({ passed: false });
  });
});

test("a package that npm installs without saving it is a local change, and its declared ones are none", async () => {
  const checkout = gitProject(ECOSYSTEMS.npm.files);
  const { workspace, tree } = await open(checkout);
  execSync("npm install --no-package-lock", { cwd: checkout });
  expect(await workspace.localChanges()).toEqual([]);
  execSync("npm install --no-save --no-package-lock ms@2.1.3", { cwd: checkout });
  expect(await workspace.localChanges()).toEqual(["node_modules/ms"]);
  const { directory } = await workspace.copyToScratch(tree, "check");
  expect(readdirSync(join(directory, "node_modules"))).toEqual(expect.not.arrayContaining(["ms"]));
  await workspace.copyToScratch(tree, "check", { overlay: ["node_modules/ms"] });
  expect(existsSync(join(directory, "node_modules/ms/index.js"))).toBe(true);
});

test("a run whose work needs a package that no manifest declares is refused", async () => {
  const { source, check } = ECOSYSTEMS.npm;
  const work = `npm install --no-save ms@2.1.3 && echo 'require("ms");' >> ${source.path}`;
  const { outcomes } = await loop(installProject(ECOSYSTEMS.npm), { verify: [check], max: 1 }, doing(work));
  expect(outcomes).toEqual(["passes only with files that would not be kept (node_modules/ms)"]);
});

test("a package that pip installs by hand is a local change, and those of the lock file are none", async () => {
  const checkout = gitProject(ECOSYSTEMS.uv.files);
  const { workspace, launcher } = await open(checkout);
  execSync("uv sync -q && uv pip install -q six==1.17.0", { cwd: checkout });
  const { tree } = await workspace.snapshot();
  const changes = await workspace.localChanges();
  expect(changes.map((path) => path.replace(/.*site-packages\//, ""))).toEqual(["six-1.17.0.dist-info", "six.py"]);
  const copy = await workspace.copyToScratch(tree, "check");
  const { output } = await runIn(launcher, copy, ".venv/bin/python -c 'import pytest, six'");
  expect(output).toContain("No module named 'six'");
});

describe("git's filters", () => {
  function makeFiltered(setUp: string, filter: string): string {
    const checkout = gitProject({ ".gitattributes": `data.txt filter=${filter}\n` });
    execSync(`${setUp} && echo plain > data.txt && git add -A && git commit -qm Data`, {
      cwd: checkout,
      stdio: "pipe",
    });
    return checkout;
  }
  const EDIT = "cat data.txt && touch data.txt && git status -s && echo more >> data.txt && git status -s";

  test("parallel stories in a worktree commit git-crypt's files encrypted", async () => {
    const checkout = makeFiltered("git-crypt init", "git-crypt");
    writeFiles(checkout, storyFile(story("a")));
    const { run } = await stories(checkout, { worktree: true, parallel: 2 }, doing("touch a.txt; echo b >> data.txt"));
    const path = `${run.worktree?.branch}:data.txt`;
    expect(git(checkout, "cat-file", "blob", path)).toContain("GITCRYPT");
    expect(git(checkout, "cat-file", "--filters", path)).toBe("plain\nb");
  });

  test.each([
    { setUp: "git-crypt init", filter: "git-crypt", inSandbox: false },
    { setUp: "git-crypt init", filter: "git-crypt", inSandbox: true },
    { setUp: "git lfs install --local", filter: "lfs", inSandbox: true },
  ])("$filter works in a worktree and a slot (sandbox: $inSandbox)", async ({ setUp, filter, inSandbox }) => {
    const { workspace, launcher, tree } = await open(makeFiltered(setUp, filter), { inWorktree: true, inSandbox });
    await workspace.fillSlot(1, tree);
    for (const folder of [workspace, workspace.openSlot(1)])
      expect(await runIn(launcher, folder, EDIT)).toEqual({ passed: true, output: "plain\n M data.txt\n" });
  });
});
