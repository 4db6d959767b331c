import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { story, storyFile } from "../support/backlogs.ts";
import { dryJson, dryWarnings } from "../support/dry-run.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

const FILES = ["one.txt", "src/a.js", "src/b.js", "app/(auth)/page.ts", "web/x.lock", "lib/x.lock", "!notes.md"];
const MANIFEST = { "package.json": '{ "scripts": { "test": "node --test" } }' };
const project = () =>
  gitProject({ ...MANIFEST, ...Object.fromEntries(FILES.map((path) => [path, ""])), ...storyFile(story("a")) });

test("every way to write a path comes to a pattern from the project's folder", async () => {
  const directory = project();
  const link = join(scratch(), "link");
  symlinkSync(directory, link);
  symlinkSync("src", join(directory, "source"));
  vi.stubEnv("HOME", dirname(directory));
  const cases = {
    "app/(auth)": "app/(auth)",
    "x.lock": "x.lock",
    "./src/": "./src/",
    "/src": "/src",
    "/lib": "/lib",
    [`${directory}/one.txt`]: "./one.txt",
    [`${directory}/src/*.js`]: "src/*.js",
    [`${link}/app/(auth)/**`]: "app/(auth)/**",
    [link]: ".",
    "source/a.js": "src/a.js",
    "~/my project/src": "./src",
    "../my project/src/../one.txt": "./one.txt",
    "src\\a.js": "src/a.js",
    ".\\src\\*.js": "./src/*.js",
    "app\\(auth)": "app/(auth)",
    "app/\\(auth\\)": "app/\\(auth\\)",
    "!notes.md": "./!notes.md",
  };
  for (const [given, kept] of Object.entries(cases)) {
    const { settings, warnings } = await dryJson(directory, ["Work", "--protect", given]);
    expect({ given, protect: settings.protect, warnings }).toEqual({ given, protect: [kept], warnings: [] });
  }
});

test("from a subfolder, a pattern reaches the rest of the repository and back into the folder", async () => {
  const top = project();
  const protect = async (given: string) =>
    (await dryJson(join(top, "web"), ["Work", "--protect", given])).settings.protect;
  expect(await protect(join(top, "src"))).toEqual(["../src"]);
  expect(await protect("../*/x.lock")).toEqual(["../*/x.lock", "./x.lock"]);
  expect(await protect("../**/*.lock")).toEqual(["../**/*.lock", "./**/*.lock"]);
  expect(await protect("..")).toEqual(["..", "."]);
});

test.each([
  ["../elsewhere", "is outside"],
  ["/etc/hosts", "is outside"],
  ["~/.ssh", "is outside"],
  [".git/hooks", "git's own folder"],
  ["!src/a.js", "cannot make an exception"],
])("--protect %s is refused, from a flag and from the config", async (given, message) => {
  const directory = project();
  vi.stubEnv("HOME", scratch());
  await expect(inProcess(directory, "Work", "--protect", given)).rejects.toThrow(message);
  writeFiles(directory, { ".opencode/ralph.json": JSON.stringify({ protect: [given] }) });
  await expect(inProcess(directory, "stories", "run")).rejects.toThrow(message);
});

test("a pattern that matches nothing gets a notice, and an ignored file is something", async () => {
  const directory = project();
  writeFiles(directory, { ".gitignore": ".env\n", "web/.env": "" });
  expect(await dryWarnings(directory, ["Work", "--protect", ".env", "--protect", "scr/*.js"])).toEqual([
    "--protect scr/*.js matches no existing path, so it only keeps one from being made.",
  ]);
});

test("a flag that takes the place of the config's list says so", async () => {
  const directory = project();
  writeFiles(directory, { ".opencode/ralph.json": '{ "protect": ["one.txt"] }' });
  expect(await dryWarnings(directory, ["Work", "--protect", "src"])).toEqual([expect.stringContaining("had one.txt")]);
});

test.each([
  "Work --protect src/a.js src/b.js",
  "--protect src/a.js src/b.js fix the tests",
  "Work --protect app one.txt",
  "--protect app lib one.txt fix it",
  "stories run --protect src/a.js src/b.js",
  "resume --protect src/a.js src/b.js",
  "stories add Title --target src/a.js src/b.js",
])("`%s` is taken for a glob that the shell expanded", async (line) => {
  await expect(inProcess(project(), ...line.split(" "))).rejects.toThrow(
    /the shell expands a glob\. Put the glob in q/,
  );
});

test.each([
  "--protect src/a.js fix src/b.js",
  "--protect src/a.js -- src/b.js is wrong",
  "--protect one.txt lib needs tests",
  "stories run --protect one.txt prd.json",
])("`%s` is not", async (line) => {
  expect((await dryJson(project(), line.split(" "))).settings.protect).toHaveLength(1);
});

test("an absolute path stops the change, given at the start or at a resume", async () => {
  const directory = gitProject({ "one.txt": "Mine" });
  const flags = ["--no-review", "--protect", join(directory, "one.txt")];
  expect(await inProcess(directory, "Work", "--max", "1", ...flags)).toBe("max_reached");
  expect(await inProcess(directory, "resume", "--max", "2", ...flags)).toBe("max_reached");
  expect(await inProcess(directory, "report")).toContain("Protected files that are changed: one.txt");
  await expect(inProcess(directory, "resume", "--max", "3", "--protect", "../x")).rejects.toThrow("is outside");
});
