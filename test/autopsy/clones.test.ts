import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { call, clonesFolder, commit, urlOf, useScratchHome, withLogin } from "./support.ts";

useScratchHome();

async function listen(onConnection: (socket: Socket) => void) {
  const server = createServer(onConnection).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a clone is cached until it is refreshed, and outlives a refresh that fails", async () => {
  const origin = gitProject();
  const repo = urlOf(origin);
  const first = await call("clone", { repo });
  expect(first).toMatchObject({ origin: "cloned", files: 1, lastCommit: { commit: git(origin, "rev-parse", "HEAD") } });
  expect(dirname(first.path)).toBe(clonesFolder());

  commit(origin, { "new.txt": "new\n" }, "Add more");
  expect(await call("clone", { repo })).toMatchObject({ origin: "cache", files: 1 });
  expect(await call("clone", { repo, refresh: true })).toMatchObject({ files: 2, lastCommit: { subject: "Add more" } });

  renameSync(origin, `${origin} moved`);
  await expect(call("clone", { repo, refresh: true })).rejects.toThrow(/^Could not clone file:[^\n]*$/);
  expect(await call("file", { repo, path: "new.txt" })).toMatchObject({ content: "new" });
  expect(readdirSync(clonesFolder())).toHaveLength(1);
});

test("calls that race for the first clone all get it", async () => {
  const repo = urlOf(gitProject());
  const replies = await Promise.all([1, 2, 3].map(() => call("stats", { repo })));
  expect(replies.map((reply) => reply.lines)).toEqual([1, 1, 1]);
  expect(readdirSync(clonesFolder())).toHaveLength(1);
});

test("a local path is read in place, from the caller's folder and not from GIT_DIR", async () => {
  const repo = gitProject({ "lib/a.ts": "a\n" });
  vi.stubEnv("GIT_DIR", join(gitProject(), ".git"));
  expect(await call("clone", { repo: "." }, repo)).toMatchObject({ origin: "local", path: repo, files: 2 });
  expect(await call("hotspots", { repo: "./lib" }, repo)).toMatchObject({ mostChanged: [{ path: "a.ts" }] });
  expect(existsSync(clonesFolder())).toBe(false);
  await expect(call("clone", { repo: scratch() })).rejects.toThrow("not a git repository");
});

test("a repository without commits is empty, not an error", async () => {
  const origin = scratch();
  git(origin, "init", "-q");
  expect(await call("clone", { repo: urlOf(origin) })).toMatchObject({ files: 0, lastCommit: null });
  expect(await call("hotspots", { repo: origin })).toMatchObject({ mostChanged: [], todoCount: 0 });
});

test("credentials stay out of replies, errors and the cache", async () => {
  const plain = `https://${await listen((socket) => socket.destroy())}/a/b`;
  const repo = withLogin(plain, "me:hunter2");
  await expect(call("clone", { repo })).rejects.toThrow(/^Could not clone (?!.*hunter2)/);

  git(scratch(), "config", "--file", process.env.GIT_CONFIG_GLOBAL!, `url.${urlOf(gitProject())}.insteadOf`, repo);
  const reply = await call("clone", { repo });
  expect(reply).toMatchObject({ repo: plain, files: 1 });
  const files = readdirSync(clonesFolder(), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
  expect(stored).toContain(plain);
  expect(stored + JSON.stringify(reply)).not.toContain("hunter2");
});

test("a URL rewritten to another transport is refused", async () => {
  const repo = urlOf(gitProject());
  const http = `http://${await listen((socket) => socket.destroy())}/a`;
  git(scratch(), "config", "--file", process.env.GIT_CONFIG_GLOBAL!, `url.${http}.insteadOf`, repo);
  await expect(call("clone", { repo })).rejects.toThrow("transport 'http' not allowed");
});

test("cancelling ends a clone that hangs, and leaves nothing", async () => {
  const cancel = new AbortController();
  const repo = `git://${await listen((socket) => socket.on("error", () => undefined).once("data", () => cancel.abort()))}/a`;
  await expect(call("clone", { repo }, undefined, cancel.signal)).rejects.toThrow("aborted");
  expect(readdirSync(clonesFolder())).toEqual([]);
});

test("a missing git and an unwritable cache are named", async () => {
  const origin = gitProject();
  vi.stubEnv("XDG_CACHE_HOME", join(origin, "README.md"));
  await expect(call("clone", { repo: urlOf(origin) })).rejects.toThrow("Set XDG_CACHE_HOME");
  vi.stubEnv("PATH", scratch());
  await expect(call("clone", { repo: origin })).rejects.toThrow("git was not found");
});

test("clean-up removes clones and nothing else", async () => {
  const [one, two] = [gitProject(), gitProject()];
  symlinkSync(one, join(two, "link"));
  commit(two, {});
  const first = await call("clone", { repo: urlOf(one) });
  const second = await call("clone", { repo: urlOf(two) });
  writeFiles(clonesFolder(), { "notes.txt": "mine" });
  mkdirSync(`${second.path}.20260101-abcdef`);

  for (const repo of [one, "..", clonesFolder()]) expect((await call("cleanup", { repo })).removed).toEqual([]);
  expect((await call("cleanup", { repo: urlOf(one) })).removed).toHaveLength(1);
  expect({ firstExists: existsSync(first.path), secondExists: existsSync(second.path) }).toEqual({
    firstExists: false,
    secondExists: true,
  });
  expect((await call("cleanup", { repo: "all" })).removed).toHaveLength(2);
  expect(readdirSync(clonesFolder())).toEqual(["notes.txt"]);
  expect(git(one, "status", "--porcelain")).toBe("");
});
