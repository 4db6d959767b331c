import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DRAFT, removeDrafts, replaceFile } from "../../src/adapters/disk/files.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { script } from "../support/modules.ts";
import { read } from "../support/projects.ts";

test("a write that the system cuts short fails, and leaves the old content and no draft", () => {
  const folder = scratch();
  writeFiles(folder, { "prd.json": "old" });
  const writer = script(`import { replaceFile } from "./src/adapters/disk/files.ts";
    replaceFile("prd.json", "x".repeat(100000));`);
  const limited = ["-c", 'ulimit -f 8 && exec "$0" "$1"', process.execPath, writer];
  expect(spawnSync("sh", limited, { cwd: folder, encoding: "utf8" }).stderr).toContain("EFBIG");
  expect({ entries: readdirSync(folder), "prd.json": read(folder, "prd.json") }).toEqual({
    entries: ["prd.json"],
    "prd.json": "old",
  });
});

test("a write makes the folder, follows a symlink and keeps the mode", () => {
  const folder = scratch();
  const [file, link] = [join(folder, "new/file"), join(folder, "link")];
  replaceFile(file, "one");
  chmodSync(file, 0o664);
  symlinkSync(file, link);
  replaceFile(link, Buffer.from("two"));
  expect({
    content: read(file, ""),
    mode: statSync(file).mode & 0o777,
    isLink: lstatSync(link).isSymbolicLink(),
  }).toEqual({ content: "two", mode: 0o664, isLink: true });
});

test("only the given process's drafts are removed", () => {
  const folder = scratch();
  writeFiles(folder, { [`${DRAFT}12-a`]: "", [`${DRAFT}123-a`]: "", mine: "" });
  removeDrafts(folder, 12);
  expect(readdirSync(folder).sort()).toEqual([`${DRAFT}123-a`, "mine"]);
});
