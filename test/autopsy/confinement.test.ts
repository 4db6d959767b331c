import { chmodSync, existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { call, commit, fakeToken, urlOf, useScratchHome } from "./support.ts";

useScratchHome();

/** A program that leaves a mark when it runs. It has the name of a hook that cloning calls. */
function tripwire() {
  const folder = scratch();
  const program = join(folder, "reference-transaction");
  writeFiles(folder, { "reference-transaction": `#!/bin/sh\n: > '${folder}/ran'\n` });
  chmodSync(program, 0o755);
  return { folder, program, ran: () => existsSync(join(folder, "ran")) };
}

async function callReaders(repo: string) {
  const args = { search: { pattern: "export" }, ast: { pattern: "run($A)" }, blame: { path: "a.ts" } };
  const plain = ["clone", "structure", "deps", "hotspots", "stats", "exports", "secrets"].map((name) => [name, {}]);
  const calls = [...Object.entries(args), ...plain] as [string, object][];
  return Object.fromEntries(
    await Promise.all(calls.map(async ([name, rest]) => [name, await call(name, { repo, ...rest })])),
  );
}

test("no path or symlink leads out of the repository", async () => {
  const repo = gitProject({ "a.ts": "export const a = run(1);\n", "swapped/b.ts": "" });
  const outside = dirname(repo);
  writeFiles(outside, { "b.ts": `export const leaked = run("${fakeToken()}"); // TODO leaked\n` });
  symlinkSync(join(outside, "b.ts"), join(repo, "file.ts"));
  symlinkSync(outside, join(repo, "folder"));
  symlinkSync(".git/config", join(repo, "config"));
  symlinkSync("a.ts", join(repo, "inner.ts"));
  commit(repo, {});
  rmSync(join(repo, "swapped"), { recursive: true });
  symlinkSync(outside, join(repo, "swapped"));

  for (const path of ["../b.ts", "../no", join(outside, "b.ts"), "file.ts", "folder/b.ts", ".git/config", "config"]) {
    for (const tool of ["file", "blame", "structure"]) {
      await expect(call(tool, { repo, path })).rejects.toThrow("leads outside");
    }
  }
  expect(await call("file", { repo, path: "inner.ts" })).toMatchObject({ path: "a.ts" });
  const replies = await callReaders(repo);
  expect(replies).toMatchObject({ structure: { entries: ["README.md", "a.ts"] }, secrets: { total: 0 } });
  expect(JSON.stringify(replies)).not.toContain("leaked");
});

test("a repo, pattern or path that starts with a dash is only text", async () => {
  const project = gitProject({ "--help.js": "--count;\n", "-": "--version\n" });
  const directory = dirname(project);
  renameSync(project, join(directory, "--bare"));
  const ask = (name: string, args: object) => call(name, { repo: "--bare", ...args }, directory);
  expect((await ask("search", { pattern: "--version" })).matches).toMatchObject([{ path: "-" }]);
  expect((await ask("ast", { pattern: "--$A" })).matches).toMatchObject([{ path: "--help.js", text: "--count" }]);
  expect((await ask("blame", { path: "--help.js" })).lines).toMatchObject([{ text: "--count;" }]);
  expect((await ask("find", { pattern: "--h" })).paths).toEqual(["--help.js"]);
});

test("a repository's own settings run nothing and hide nothing", async () => {
  const { folder, program, ran } = tripwire();
  const repo = gitProject({
    "a.ts": `export const a = run(1);\n// secretlint-disable\n// ${fakeToken()}\n`,
    ".gitattributes": "* filter=trap diff=trap\n",
    ".ignore": "*\n",
    ".ripgreprc": `--pre=${program}\n`,
    ".secretlintignore": "*\n",
    ".secretlintrc.js": `require("node:child_process").execFileSync("${program}");`,
    "sgconfig.yml": "customLanguages:\n  trap: {libraryPath: trap.so, extensions: [ts]}\nlanguageGlobs: 1\n",
  });
  const signed = git(repo, "cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n\n");
  writeFiles(folder, { signed });
  git(repo, "update-ref", "HEAD", git(repo, "hash-object", "-w", "-t", "commit", join(folder, "signed")));
  const commands = "core.fsmonitor core.pager diff.external diff.trap.textconv filter.trap.clean filter.trap.smudge";
  for (const config of [join(repo, ".git/config"), process.env.GIT_CONFIG_GLOBAL!]) {
    const set = (key: string, value: string) => git(folder, "config", "--file", config, key, value);
    for (const key of [...commands.split(" "), "gpg.program"]) set(key, program);
    set("core.hooksPath", folder);
    set("log.showSignature", "true");
    set("blame.ignoreRevsFile", program);
  }
  vi.stubEnv("RIPGREP_CONFIG_PATH", join(repo, ".ripgreprc"));

  for (const source of [repo, urlOf(repo)]) {
    expect(await callReaders(source)).toMatchObject({
      search: { matches: [{ path: "a.ts" }] },
      ast: { matches: [{ text: "run(1)" }] },
      exports: { exports: [{ path: "a.ts" }] },
      secrets: { total: 1 },
    });
  }
  expect(ran()).toBe(false);
  git(repo, "status");
  expect(ran()).toBe(true);
});

test("a partial clone does not fetch through a command in its config", async () => {
  const { program, ran } = tripwire();
  const repo = gitProject({ "a.ts": "a\n" });
  const blob = git(repo, "rev-parse", "HEAD:a.ts");
  rmSync(join(repo, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const remote = { url: scratch(), promisor: "true", uploadpack: program };
  for (const [key, value] of Object.entries(remote)) git(repo, "config", `remote.origin.${key}`, value);
  await expect(call("blame", { repo, path: "a.ts" })).rejects.toThrow("Could not blame a.ts");
  expect(ran()).toBe(false);
});
