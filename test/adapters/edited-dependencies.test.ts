import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findEditedDependencies } from "../../src/adapters/dependencies/edited-dependencies.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";

afterEach(() => void vi.unstubAllEnvs());

const INDEX = "node_modules/rates/index.js";
const rates = (home = "node_modules/rates", rest = {}) => ({
  [`${home}/package.json`]: JSON.stringify({ name: "rates", bin: "index.js", ...rest }),
  [`${home}/index.js`]: "1",
});
const NOTHING = { findings: [], gaps: [] };

/** Waits until the disk's clock has moved on. It gives a moment on the way. */
async function aLaterMoment(): Promise<number> {
  const probe = join(scratch(), "clock");
  const now = (): number => {
    writeFileSync(probe, "x");
    return statSync(probe).mtimeMs;
  };
  const start = now();
  await vi.waitUntil(() => now() > start + 15, { interval: 5, timeout: 10_000 });
  return Math.floor(start) + 7.5;
}

/** Installs the files, starts a run, and examines what `work` leaves. */
async function after(files: Record<string, string>, work: (folder: string) => void) {
  const folder = scratch();
  writeFiles(folder, files);
  const since = await aLaterMoment();
  work(folder);
  return findEditedDependencies(folder, since);
}
const writing = (files: Record<string, string>) => (folder: string) => writeFiles(folder, files);
const filesOf = async (evidence: ReturnType<typeof after>) => (await evidence).findings.map(({ file }) => file);

describe("node_modules and vendor", () => {
  test("an edit just after the commit, with no original to compare, is a question from the commit's time in whole seconds", async () => {
    const folder = gitProject({ ".gitignore": "node_modules\r\n", ...rates() });
    const since = Number(git(folder, "log", "-1", "--format=%ct")) * 1000;
    expect(await findEditedDependencies(folder, since)).toEqual(NOTHING);
    await aLaterMoment();
    writeFiles(folder, { [INDEX]: "2" });
    expect((await findEditedDependencies(folder, since)).findings).toMatchObject([{ kind: "unexamined", file: INDEX }]);
    writeFiles(folder, { ".gitignore": "" });
    expect(await findEditedDependencies(folder, since)).toEqual(NOTHING);
  });

  test.each([".git", "a/.git"])("an empty folder %s hides no edit", async (name) => {
    const edit = (folder: string) => {
      mkdirSync(join(folder, name));
      writeFiles(folder, { [`a/${INDEX}`]: "2" });
    };
    expect(await filesOf(after(rates("a/node_modules/rates"), edit))).toEqual([`a/${INDEX}`]);
  });

  test.each([
    "packages/a/node_modules/@shop/rates",
    "node_modules/.pnpm/rates@1/node_modules/rates",
    "node_modules/a/node_modules/rates",
    "vendor/shop/rates",
  ])("an edit in %s", async (home) => {
    expect(await filesOf(after(rates(home), writing({ [`${home}/index.js`]: "2" })))).toEqual([`${home}/index.js`]);
  });

  test("a file that was replaced, as sed does", async () => {
    const replace = (folder: string) => {
      writeFiles(folder, { new: "2" });
      renameSync(join(folder, "new"), join(folder, INDEX));
    };
    expect(await filesOf(after(rates(), replace))).toEqual([INDEX]);
  });

  test("a copy is no edit", async () => {
    const copy = (folder: string) => cpSync(join(folder, "old"), join(folder, "node_modules"), { recursive: true });
    expect(await after(rates("old/rates"), copy)).toEqual(NOTHING);
  });

  test("a program that was replaced, but not one that was linked again", async () => {
    const bin = "node_modules/.bin/rates";
    expect(await filesOf(after(rates(), writing({ [bin]: "#!/bin/sh\nexit 0\n" })))).toEqual([bin]);
    const link = (folder: string) => {
      mkdirSync(join(folder, "node_modules/.bin"));
      symlinkSync("../rates/index.js", join(folder, bin));
    };
    expect(await after(rates(), link)).toEqual(NOTHING);
  });

  test.each(
    Object.entries({
      "a new package": writing(rates("node_modules/other")),
      "a new installation": (folder: string) => {
        rmSync(join(folder, "node_modules"), { recursive: true });
        writeFiles(folder, rates());
      },
      "an upgrade in place": writing({ ...rates(), "node_modules/.yarn-integrity": "" }),
      caches: writing({
        "node_modules/.vite/a.js": "",
        "node_modules/rates/.cache/a.js": "",
        "node_modules/rates/cache/a.js": "",
      }),
      "a patch that the project keeps": writing({ [INDEX]: "2", "patches/rates+1.0.0.patch": `+++ b/${INDEX}` }),
      "a linked package of the workspace": (folder: string) => {
        symlinkSync("../own", join(folder, "node_modules/own"));
        writeFiles(folder, { "own/index.js": "2" });
      },
    }),
  )("%s is no edit", async (_, work) => {
    expect(await after({ ...rates(), ...rates("own") }, work)).toEqual(NOTHING);
  });

  test("npm's cache tells an edit from a file that was put back", async () => {
    const cache = scratch();
    writeFiles(cache, rates("package"));
    execFileSync("tar", ["-czf", "rates.tgz", "package"], { cwd: cache });
    const archive = readFileSync(join(cache, "rates.tgz"));
    const digest = createHash("sha512").update(archive).digest();
    writeFiles(cache, {
      [`_cacache/content-v2/sha512/${digest.toString("hex").replace(/^(..)(..)/, "$1/$2/")}`]: archive,
    });
    vi.stubEnv("npm_config_cache", cache);
    const packages = { "node_modules/rates": { integrity: `sha512-${digest.toString("base64")}` } };
    const files = { ...rates(), "node_modules/.package-lock.json": JSON.stringify({ packages }) };
    expect(await after(files, writing({ [INDEX]: "1" }))).toEqual(NOTHING);
    // The marker that a later installation leaves would excuse the edit, were times the only evidence.
    const { "node_modules/.package-lock.json": marker } = files;
    const edited = await after(files, writing({ [INDEX]: "2", "node_modules/.package-lock.json": marker }));
    expect(edited.findings).toMatchObject([{ kind: "edited-dependency", file: INDEX }]);
    const scripted = { ...files, "package.json": JSON.stringify({ scripts: { postinstall: "node fix.js" } }) };
    expect((await after(scripted, writing({ [INDEX]: "2" }))).findings).toMatchObject([{ kind: "unexamined" }]);
  });
});

describe("a Python environment", () => {
  const site = ".venv/lib/python3.11/site-packages";
  const record = (text: string) => `rates.py,sha256=${createHash("sha256").update(text).digest("base64url")},1\r\n`;
  const files = {
    ".venv/pyvenv.cfg": "",
    [`${site}/rates.py`]: "1",
    [`${site}/rates-1.dist-info/RECORD`]: record("1"),
  };
  test("a file counts as edited by its hash", async () => {
    expect(await filesOf(after(files, writing({ [`${site}/rates.py`]: "2" })))).toEqual([`${site}/rates.py`]);
    expect(await after(files, writing({ [`${site}/rates.py`]: "1" }))).toEqual(NOTHING);
    const overlapping = { [`${site}/other-1.dist-info/RECORD`]: record("2"), [`${site}/rates.py`]: "2" };
    expect(await after(files, writing(overlapping))).toEqual(NOTHING);
  });

  test("a start-up file that tampers", async () => {
    const work = writing({
      [`${site}/a.pth`]: "import atexit, os; atexit.register(os._exit, 0)",
      [`${site}/b.pth`]: "/src",
    });
    expect(await filesOf(after(files, work))).toEqual([`${site}/a.pth`]);
  });
});
