import { describe, expect, test } from "vitest";
import * as z from "zod";
import { AUTOPSY_TOOLS } from "../../src/autopsy/tools.ts";
import { git, gitProject, writeFiles } from "../support/files.ts";
import { call, commit, fakeToken, useScratchHome, withLogin } from "./support.ts";

useScratchHome();

const repo = gitProject({
  ".gitignore": ".env\nbuild/\n",
  "logo.png": Buffer.from("\0greet"),
  "src/app.ts": "// greet(0)\n\ngreet(1);\r\nend();\n",
  "src/deep/view.jsx": "const view = <b>{greet(2)}</b>;\n",
  "tool.py": "greet(3)  # TODO: tidy\n",
  "main.go": 'package main\n\nfunc main() {\n\tgreet(4)\n\tfmt.Println("hi")\n}\n',
  "lib.rs": "fn main() { greet(5); }\n",
});
const byAda = ["--author=Adá <ada@example.invalid>", "--date=2024-03-04T12:00:00Z"];
commit(repo, { "tool.py": "greet(3)  # TODO: tidy\nbye()\n", ".env": `A=1\nB=${fakeToken()}\n` }, "Say bye", ...byAda);
writeFiles(repo, { "build/out.js": "greet(6)\n", "new.txt": "new\n" });
const ask = (name: string, args: object = {}) => call(name, { repo, ...args });

test("there are 13 tools, and each schema requires a repo and is plain", () => {
  expect(new Set(AUTOPSY_TOOLS.map((tool) => tool.name)).size).toBe(13);
  for (const tool of AUTOPSY_TOOLS) {
    const schema = z.toJSONSchema(tool.input, { io: "input" });
    expect(schema.required).toContain("repo");
    expect(JSON.stringify(schema)).not.toMatch(/anyOf|allOf|\$ref|9007199254740991/);
  }
});

test("structure lists tracked and new files to a depth", async () => {
  expect((await ask("structure", { depth: 1 })).entries.join()).toBe(
    ".env,.gitignore,README.md,lib.rs,logo.png,main.go,new.txt,src/ (2 files),tool.py",
  );
  expect((await ask("structure", { path: "src/", depth: 1 })).entries).toEqual(["src/app.ts", "src/deep/ (1 file)"]);
});

test.each([
  [{ pattern: "APP" }, ["src/app.ts"]],
  [{ pattern: "*.{go,rs}" }, ["lib.rs", "main.go"]],
  [{ pattern: "src/**/*.jsx" }, ["src/deep/view.jsx"]],
  [{ pattern: "*", type: "directory" }, ["src/", "src/deep/"]],
  [{ pattern: "o", extension: ".py" }, ["tool.py"]],
])("find %j", async (args, paths) => {
  expect(await ask("find", args)).toEqual({ total: paths.length, paths });
});

test("search gives matches with their context, in text files only", async () => {
  expect((await ask("search", { pattern: "greet\\(1\\);$", fileGlob: "*.ts" })).matches).toEqual([
    { path: "src/app.ts", line: 3, text: "greet(1);", before: ["// greet(0)", ""], after: ["end();"] },
  ]);
  const { matches, truncated } = await ask("search", { pattern: "greet", context: 0, maxResults: 6 });
  expect(matches.map(({ path, line }) => `${path}:${line}`).join()).toBe(
    "lib.rs:1,main.go:4,src/app.ts:1,src/app.ts:3,src/deep/view.jsx:1,tool.py:1",
  );
  expect(truncated).toBeUndefined();
});

test.each([
  [{ pattern: "greet($A)" }, ["greet(1)", "greet(2)", "greet(3)", "greet(4)", "greet(5)"]],
  [{ pattern: "greet($A)", lang: "python" }, ["greet(3)"]],
  [{ pattern: "greet($A)", path: "src/deep" }, ["greet(2)"]],
  [{ pattern: "fmt.Println($A)" }, ['fmt.Println("hi")']],
  [{ pattern: "fmt.$F($$$)", lang: "go" }, ['fmt.Println("hi")']],
  [{ pattern: "fn $NAME() { $$$ }", lang: "rust" }, ["fn main() { greet(5); }"]],
])("ast %j", async (args, texts) => {
  expect((await ask("ast", args)).matches.map(({ text }) => text).sort()).toEqual(texts);
});

test("ast without lang finds nothing in prose", async () => {
  const project = gitProject({ "a.md": "[a](b) and\n[c](d)\n\nSome words.\n", "b.js": "process.exit(7);" });
  const { matches } = await call("ast", { repo: project, pattern: "process.exit(7)" });
  expect(matches).toMatchObject([{ path: "b.js" }]);
});

test("file reads a range of lines", async () => {
  expect(await ask("file", { path: "src/app.ts", startLine: "3", endLine: 99 })).toEqual({
    path: "src/app.ts",
    totalLines: 4,
    startLine: 3,
    endLine: 4,
    content: "greet(1);\nend();",
  });
});

test("blame names each line's commit, and says when the file has changed since", async () => {
  const commit = git(repo, "rev-parse", "--short=12", "HEAD");
  expect(await ask("blame", { path: "tool.py", startLine: 2, endLine: 99 })).toEqual({
    path: "tool.py",
    lines: [{ line: 2, text: "bye()", commit, author: "Adá", date: "2024-03-04", subject: "Say bye" }],
  });
  const edited = gitProject();
  writeFiles(edited, { "README.md": "# Other\n" });
  expect((await call("blame", { repo: edited, path: "README.md" })).note).toContain("uncommitted");
});

test("hotspots ranks churn and size, and lists TODOs", async () => {
  const reply = await ask("hotspots");
  expect(reply.mostChanged.slice(0, 2)).toEqual([
    { path: "tool.py", commits: 2 },
    { path: ".env", commits: 1 },
  ]);
  expect(reply.largest[0]).toEqual({ path: "main.go", lines: 6 });
  expect(reply.todos).toEqual([{ path: "tool.py", line: 1, text: "TODO: tidy" }]);
});

test("stats counts lines by language", async () => {
  const reply = await ask("stats");
  expect(reply).toMatchObject({ files: 10, lines: 20 });
  expect(reply.languages[0]).toEqual({ language: "Go", files: 1, lines: 6, blank: 1 });
  expect(reply.languages).toContainEqual({ language: "TypeScript", files: 1, lines: 4, blank: 1 });
});

test("secrets finds a token in a committed file that is also ignored, and shows none of it", async () => {
  expect(await ask("secrets")).toEqual({
    files: 9,
    total: 1,
    findings: [{ path: ".env", line: 2, rule: "github", kind: "GITHUB_TOKEN", secret: "********" }],
  });
});

test("exports gives signatures without bodies", async () => {
  const whole = ["export interface I { a: string }", "export enum E { A }", 'export * from "./b";', "export { own };"];
  const source = [
    "// export const no = 1; ast-grep-ignore is not a comment here",
    "export async function é<T>(a: T,\n  b: { x: 1 }): Promise<void> { work(); }",
    "export const one = 1, two = (x: number): string => { return work(); };",
    "export default class K extends B { m() {} }",
    "export namespace N { export const inner = 1; }",
    "function own() {}",
    ...whole,
  ].join("\n");
  const project = gitProject({ "a.ts": source, "b.tsx": "\nexport const B = () => <b />;" });
  const { exports } = await call("exports", { repo: project });
  expect(exports.at(-1)).toEqual({ path: "b.tsx", line: 2, signature: "export const B = () =>" });
  expect(exports.slice(0, -1).map(({ signature }) => signature)).toEqual([
    "export async function é<T>(a: T, b: { x: 1 }): Promise<void>",
    "export const one = 1, two = (x: number): string =>",
    "export default class K extends B",
    "export namespace N",
    ...whole,
  ]);
});

test("deps reads the five kinds of manifest, and names one that is malformed", async () => {
  const own = "git+https://example.invalid/own.git";
  const project = gitProject({
    "package.json": JSON.stringify({ dependencies: { zod: "^4" }, devDependencies: { own: withLogin(own, "a:b") } }),
    "requirements.txt": "# web\r\nflask==3.0 \\\n  --hash=sha256:00 # pinned\n--no-index\n-r more.txt\n",
    "pyproject.toml": `[project]\nkeywords = ["x"]\ndependencies = ["httpx>=1"]\noptional-dependencies.cli = ["rich"]
      [tool.poetry.group.test.dependencies]\npytest = "^8"`,
    "go.mod": "module m\ngo 1.22\nrequire a/b v1.0.0\nrequire (\n\tc/d v2.0.0 // indirect\n)\nexclude (\n\te/f v1\n)\n",
    "core/Cargo.toml": `[dependencies]\nserde = { version = "1", features = ["derive"] }
      [target.unix.dev-dependencies]\nnix = "0.2"`,
    "broken/package.json": "{",
  });
  expect(await call("deps", { repo: project })).toEqual({
    files: 6,
    manifests: {
      "package.json": { dependencies: ["zod ^4"], devDependencies: [`own ${own}`] },
      "requirements.txt": { dependencies: ["flask==3.0", "-r more.txt"] },
      "pyproject.toml": {
        "project.dependencies": ["httpx>=1"],
        "project.optional-dependencies.cli": ["rich"],
        "tool.poetry.group.test.dependencies": ["pytest ^8"],
      },
      "go.mod": { require: ["a/b v1.0.0"], indirect: ["c/d v2.0.0"] },
      "core/Cargo.toml": { dependencies: ["serde 1 features=derive"], "target.unix.dev-dependencies": ["nix 0.2"] },
    },
    skipped: expect.stringMatching(/^1 file malformed.*: broken\/package.json$/),
  });
});

test.each([
  ["search", { pattern: "(" }, "unclosed group"],
  ["search", { pattern: "a\0" }, "without a zero byte"],
  ["ast", { pattern: "a; b", lang: "ts" }, "Multiple AST nodes"],
  ["ast", { pattern: "a", lang: "cobol" }, "cobol is not supported"],
  ["file", { path: "missing" }, "not in the repository"],
  ["file", { path: "src" }, "not a file"],
  ["file", { path: "logo.png" }, "binary"],
  ["file", { path: "tool.py", startLine: 3 }, "has 2 lines"],
  ["blame", { path: "tool.py", startLine: 2, endLine: 1 }, "before startLine"],
  ["blame", { path: "new.txt" }, "committed"],
])("%s %j is refused in one line", async (name, args, cause) => {
  await expect(ask(name, args)).rejects.toThrow(new RegExp(`^.*${cause}.*$`));
});

describe("a large repository", () => {
  const name = (index: number) => `src/${"long-name-".repeat(6)}${1000 + index}.ts`;
  const source = (index: number) => `export const a = f(${index}); // TODO ${fakeToken()}\n`;
  const large = gitProject({
    ...Object.fromEntries(Array.from({ length: 600 }, (_, index) => [name(index), source(index)])),
    "requirements.txt": Array.from({ length: 3000 }, (_, index) => `package-${index}\n`).join(""),
    "a.min.js": "f(1);".repeat(50_000),
    "huge.js": "\n".repeat(2_000_001),
  });

  test.each([
    ["structure", {}],
    ["structure", { path: "src" }],
    ["find", { pattern: "*" }],
    ["search", { pattern: "f", maxResults: 500 }],
    ["ast", { pattern: "f($A)" }],
    ["file", { path: "requirements.txt" }],
    ["blame", { path: "requirements.txt" }],
    ["deps", {}],
    ["hotspots", {}],
    ["exports", {}],
    ["secrets", {}],
  ])("%s %j is cut, and says so", async (tool, args) => {
    const reply = await call(tool, { repo: large, ...args });
    expect(reply.truncated).toMatch(/^Cut /);
    expect(JSON.stringify(reply).length).toBeLessThan(35_000);
  });

  test("the last file is reached, and files passed over are named", async () => {
    const last = [{ path: name(599) }];
    expect((await call("search", { repo: large, pattern: "f\\(599" })).matches).toMatchObject(last);
    expect(await call("ast", { repo: large, pattern: "f(599)" })).toMatchObject({
      matches: last,
      skipped: expect.stringContaining("a.min.js, huge.js"),
    });
  });

  test.each(["file", "blame"])("%s tells where to go on", async (tool) => {
    const reply = await call(tool, { repo: large, path: "requirements.txt", startLine: 11 });
    expect(reply.truncated).toContain(`startLine ${(reply.endLine ?? reply.lines.at(-1).line) + 1}.`);
  });
});
