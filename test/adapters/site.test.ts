import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openSite } from "../../src/adapters/disk/site.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";

test("a site in a repository has the files under its folder that are there and are not ignored", async () => {
  const top = gitProject({ ".gitignore": ".venv\n", "pnpm-lock.yaml": "", "web/kept.js": "1", "web/gone.js": "" });
  writeFiles(top, { "web/new é.js": "", "web/.venv/bin/python": "" });
  rmSync(join(top, "web/gone.js"));
  const site = await openSite(join(top, "web"));
  expect({
    paths: site.paths.toSorted(),
    text: await site.read("kept.js"),
    onDisk: [".venv/bin/python", "../pnpm-lock.yaml", "gone.js"].filter(site.isOnDisk),
    programs: ["git", "no-such-program"].filter(site.hasProgram),
  }).toEqual({
    paths: ["kept.js", "new é.js"],
    text: "1",
    onDisk: [".venv/bin/python", "../pnpm-lock.yaml"],
    programs: ["git"],
  });
});

test("a site outside a repository leaves out what tools install", async () => {
  const folder = scratch();
  writeFiles(folder, {
    "a/b.js": "",
    "node_modules/a/package.json": "",
    ".venv/a": "",
    ".github/workflows/ci.yml": "",
  });
  expect((await openSite(folder)).paths.toSorted()).toEqual([".github/workflows/ci.yml", "a/b.js"]);
});
