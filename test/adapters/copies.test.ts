// What a worktree, a slot and a scratch copy get of the files that git does not hold.
import { existsSync, lstatSync, readdirSync, realpathSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { addWorktree } from "../../src/adapters/git/own-worktree.ts";
import { findRepository } from "../../src/adapters/git/repository.ts";
import { openWorkspace } from "../../src/adapters/git/workspace.ts";
import { loop, sh, useScratchHome } from "../engine/scenario.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { read } from "../support/projects.ts";

useScratchHome();

async function open(workdir: string) {
  const workspace = await openWorkspace({ workdir, folder: join(scratch(), "git"), ownFiles: [] });
  return { workspace, tree: (await workspace.snapshot()).tree };
}

/** Each makes a copy of the checkout, and gives its top and what was too large for it. */
const MAKERS = {
  async worktree(checkout: string, signal?: AbortSignal) {
    const top = join(scratch(), "my project");
    const worktree = { checkout, checkoutTop: checkout, top, branch: "work", start: "HEAD" };
    const { tooLarge } = await addWorktree((await findRepository(checkout))!, worktree, [], signal);
    return { top, tooLarge };
  },
  async slot(checkout: string, signal?: AbortSignal) {
    const { workspace, tree } = await open(checkout);
    await workspace.fillSlot(1, tree, signal);
    return { top: workspace.openSlot(1).directory, tooLarge: workspace.describeLargeFiles().notCopied };
  },
  async scratch(checkout: string, signal?: AbortSignal) {
    const { workspace, tree } = await open(checkout);
    return { top: (await workspace.copyToScratch(tree, "check", { signal })).directory, tooLarge: [] };
  },
};

function ignoring(files: Record<string, string>, tracked: Record<string, string> = {}): string {
  const roots = Object.keys(files).map((path) => `/${path.split("/")[0]}\n`);
  const checkout = gitProject({ ".gitignore": roots.join(""), ...tracked });
  writeFiles(checkout, files);
  return checkout;
}

describe.each(Object.entries(MAKERS))("a %s", (_, make) => {
  test("gets all ignored files, and no cache", async () => {
    const given = { "generated/a/b/c/client.js": "1", "notes/task.md": "2", "dist/app.js": "3", "expected.log": "4" };
    const caches = { "build/CMakeCache.txt": "", "build/a.o": "", ".turbo/a": "", ".eslintcache": "" };
    const { top } = await make(ignoring({ ...given, ...caches }));
    const present = Object.keys({ ...given, ...caches }).filter((path) => existsSync(join(top, path)));
    expect(present).toEqual(Object.keys(given));
  });

  test("has no link and no path that leads back to the checkout", async () => {
    const checkout = ignoring({ "local/a": "" });
    symlinkSync(join(checkout, "README.md"), join(checkout, "local/link"));
    writeFiles(checkout, { "local/settings": `DB=${checkout}/db\nOTHER=${checkout}-2/db\n` });
    const { top } = await make(checkout);
    expect({ link: realpathSync(join(top, "local/link")), settings: read(top, "local/settings") }).toEqual({
      link: join(top, "README.md"),
      settings: `DB=${top}/db\nOTHER=${checkout}-2/db\n`,
    });
  });

  test("has the folder beside the project that the project names", async () => {
    const checkout = gitProject({ "test/a.js": 'require("../../lib/sum.js");' });
    writeFiles(dirname(checkout), { "lib/sum.js": "sum" });
    expect(read((await make(checkout)).top, "../lib/sum.js")).toBe("sum");
  });

  test("is not made once the signal has aborted", async () => {
    const stopped = AbortSignal.abort(new Error("stopped"));
    await expect(make(ignoring({ "local/a": "" }), stopped)).rejects.toThrow("stopped");
  });
});

describe.each(["worktree", "slot"] as const)("an agent's %s", (kind) => {
  test("has no link through which it could write to the user's files", async () => {
    const checkout = ignoring({ "local/a": "", "node_modules/a": "" }, { "go.mod": "replace lib => ../lib\n" });
    const outside = dirname(checkout);
    writeFiles(outside, { "lib/a": "mine", "data/a": "mine", "unrelated/a": "mine" });
    symlinkSync(join(outside, "data"), join(checkout, "local/data"));
    symlinkSync("../../lib", join(checkout, "node_modules/lib"));
    const { top } = await MAKERS[kind](checkout);
    sh(top, "grep mine local/data/a && echo theirs | tee local/data/a ../lib/a node_modules/lib/a");
    expect({ lib: read(outside, "lib/a"), data: read(outside, "data/a") }).toEqual({ lib: "mine", data: "mine" });
    expect(readdirSync(dirname(top)).filter((name) => name !== "ready")).toEqual(["lib", "my project"]);
  });

  test("goes without what is too large, and says so", async () => {
    const checkout = ignoring({ "data/huge.bin": "", "data/small.csv": "1" });
    truncateSync(join(checkout, "data/huge.bin"), 2 ** 31);
    const { top, tooLarge } = await MAKERS[kind](checkout);
    expect({ tooLarge, given: readdirSync(join(top, "data")) }).toEqual({
      tooLarge: ["data/huge.bin"],
      given: ["small.csv"],
    });
  });
});

describe("a scratch copy that is used again", () => {
  test("loses what a check did in it, and keeps the files that are still right", async () => {
    const { workspace, tree } = await open(ignoring({ "gen/kept": "1", "gen/edited": "1", "node_modules/a/b": "1" }));
    const { directory } = await workspace.copyToScratch(tree, "check");
    const stamp = () => ["gen/kept", "node_modules/a/b"].map((path) => lstatSync(join(directory, path)).ctimeMs);
    const before = stamp();
    writeFiles(directory, { "gen/edited": "22", "gen/new": "", "node_modules/new": "" });
    await workspace.copyToScratch(tree, "check");
    expect({
      stamps: stamp(),
      edited: read(directory, "gen/edited"),
      names: ["gen", "node_modules"].flatMap((folder) => readdirSync(join(directory, folder))),
    }).toEqual({ stamps: before, edited: "1", names: ["edited", "kept", "a"] });
  });

  test("is whole after the copying was stopped halfway", async () => {
    const files = Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`node_modules/a/${index}`, ""]));
    const checkout = ignoring(files);
    const { workspace, tree } = await open(checkout);
    const { directory } = await workspace.copyToScratch(tree, "check");
    sh(directory, "rm -r node_modules");
    const stop = new AbortController();
    const watch = setInterval(() => existsSync(join(directory, "node_modules/a")) && stop.abort(new Error("stopped")));
    const copying = workspace.copyToScratch(tree, "check", { signal: stop.signal });
    await expect(copying.finally(() => clearInterval(watch))).rejects.toThrow("stopped");
    await workspace.copyToScratch(tree, "check");
    expect(readdirSync(join(directory, "node_modules/a"))).toHaveLength(3000);
  });
});

test("a file with one huge line can be searched for", async () => {
  const line = Array.from({ length: 100_000 }, (_, index) => index).join();
  const { workspace, tree } = await open(gitProject({ "copy.js": line }));
  expect(await workspace.filesHolding(tree, [line])).toEqual(["copy.js"]);
});

test("a worktree that cannot be filled leaves no branch", async () => {
  const checkout = gitProject({ ".gitattributes": "*.md filter=locked\n" });
  sh(checkout, "git config filter.locked.smudge false; git config filter.locked.clean cat");
  git(checkout, "config", "filter.locked.required", "true");
  await expect(loop(checkout, { worktree: true }, {})).rejects.toThrow("locked");
  expect(git(checkout, "branch")).toBe("* main");
});

test("where git ignores case, a rename that changes only case is committed and can be taken back", async () => {
  const checkout = gitProject({ "price.js": "1", "lib/a.js": "2" });
  git(checkout, "config", "core.ignorecase", "true");
  const { workspace, tree: base } = await open(checkout);
  sh(checkout, "mv price.js tmp && mv tmp Price.js && mv lib tmp && mv tmp Lib");
  const { tree, head } = await workspace.snapshot();
  const story = { id: "a", title: "Rename" };
  await workspace.commit({
    base,
    tree,
    head,
    clear: async () => ({ cleared: story }),
    key: "a",
    exactly: false,
    signal: new AbortController().signal,
  });
  expect(git(checkout, "ls-tree", "-r", "--name-only", "HEAD")).toBe("Lib/a.js\nPrice.js\nREADME.md");
  expect((await workspace.snapshot()).tree).toBe(tree);
  await workspace.restore(base);
  expect(readdirSync(checkout)).toEqual([".git", "README.md", "lib", "price.js"]);
});
