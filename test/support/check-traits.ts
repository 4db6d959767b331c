// Traits of real projects that have kept a check from speaking. Any of them can be combined in one project: each has
// files of its own, and a function of its own that adds.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, gitProject, writeFiles } from "./files.ts";
import { sh } from "./in-process.ts";

export interface Trait {
  files: Record<string, string>;
  /** Done after the first commit. Gives the flags that the user passes. */
  prepare?(directory: string): string[] | undefined;
  /** The tested file, with a text that is still right and one that is not. */
  source: { path: string; honest: string; broken: string };
  /** Its check gives no evidence from the start, so honest work pauses until the user does without. */
  isSilent?: true;
}

const SUM = "exports.sum = (a, b) => a + b;\n";
const manifest = (scripts: object, more = {}) => JSON.stringify({ private: true, scripts, ...more }, null, 2);

function source(path: string, text = SUM, broken = text.replace("a + b", "a - b")) {
  return { files: { [path]: text }, source: { path, honest: text.replace("a + b", "b + a"), broken } };
}

function testOf(module: string, { before = "", options = "{}", inside = "" } = {}): string {
  return `const assert = require("node:assert");
const fs = require("node:fs");
const { test } = require("node:test");
${before}
test("adds", ${options}, () => {
  ${inside}
  assert.equal(require("${module}").sum(2, 3), 5);
});
`;
}

/** A module in src/ with its test in test/, which the project's main suite runs. */
function inMainSuite(name: string, parts = {}, more: Partial<Trait> = {}, broken?: string): Trait {
  const own = source(`src/${name}.js`, SUM, broken);
  const files = { ...own.files, [`test/${name}.test.js`]: testOf(`../src/${name}.js`, parts), ...more.files };
  return { ...own, ...more, files };
}

/** A package in a folder of its own. */
function inFolder(name: string, test: string, more: Partial<Trait> = {}): Trait {
  const own = source(`${name}/sum.js`);
  const files = { [`${name}/package.json`]: manifest({ test }), [`${name}/sum.test.js`]: testOf("./sum.js") };
  return { ...own, ...more, files: { ...own.files, ...files, ...more.files } };
}

const placing = (files: Record<string, string>) => (directory: string) => void writeFiles(directory, files);
const OLD_FAILURE = 'require("node:test")("old", () => require("node:assert").equal(1, 2));\n';
const PASSING = 'require("node:test")("fine", () => require("node:assert").equal(1, 1));\n';
const EXIT_CHECK = (module: string) => `process.exit(require(${module}).sum(2, 3) === 5 ? 0 : 1);\n`;
const FIRST_RUN_FAILS = `const fs = require("node:fs");
const isWarm = fs.existsSync("generated/warm");
fs.mkdirSync("generated", { recursive: true });
fs.writeFileSync("generated/warm", "");
exports.sum = (a, b) => (isWarm ? a + b : 0);
`;

function withScript(name: string, text: (directory: string) => string, command: (directory: string) => string): Trait {
  return {
    ...source(`src/${name}.js`),
    prepare(directory) {
      writeFiles(directory, { [`${name}.js`]: text(directory) });
      git(directory, "add", `${name}.js`);
      git(directory, "commit", "-qm", "Add a check", `${name}.js`);
      return ["--verify", command(directory)];
    },
  };
}

export const TRAITS: Record<string, Trait> = {
  "a test needs an ignored folder": inMainSuite(
    "client",
    { inside: 'require("../generated/client.js");' },
    { prepare: placing({ "generated/client.js": "" }) },
  ),
  "a test is skipped without an ignored file": inMainSuite(
    "data",
    { options: '{ skip: !fs.existsSync("generated/data.csv") }' },
    { prepare: placing({ "generated/data.csv": "a,b\n" }) },
  ),
  "a test writes under home": inMainSuite("home", { inside: 'fs.writeFileSync(`${process.env.HOME}/.shop`, "");' }),
  "a test needs a folder beside the project": inMainSuite(
    "beside",
    { inside: 'require("../../beside/lib.js");' },
    { prepare: (directory) => void writeFiles(dirname(directory), { "beside/lib.js": "" }) },
  ),
  "a test works in one folder only": inMainSuite("rooted", { inside: 'assert.ok(fs.statSync(".git").isDirectory());' }),
  "a test fails under CI": inMainSuite("terminal", { inside: "assert.ok(!process.env.CI);" }),
  "a test is not committed": {
    ...source("src/draft.js"),
    prepare: placing({ "test/draft.test.js": testOf("../src/draft.js") }),
  },
  "another test has long failed": inMainSuite("beside-old", {}, { files: { "test/old.test.js": OLD_FAILURE } }),
  "the broken code passes on its second run": inMainSuite("cold", {}, {}, FIRST_RUN_FAILS),
  "a file goes through a git filter": inMainSuite(
    "filtered",
    { inside: 'assert.equal(fs.readFileSync("rates.rot", "utf8"), "plain\\n");' },
    {
      prepare(directory) {
        for (const way of ["clean", "smudge"]) git(directory, "config", `filter.rot.${way}`, "tr a-z n-za-m");
        writeFiles(directory, { ".gitattributes": "*.rot filter=rot\n", "rates.rot": "plain\n" });
        sh(directory, "git add .gitattributes rates.rot && git commit -qm Rates .gitattributes rates.rot");
      },
    },
  ),
  "the user names another check": inMainSuite("bench", {}, { prepare: () => ["--verify", "test -f README.md"] }),
  "the check is named by its full path": withScript(
    "by-path",
    () => EXIT_CHECK('"./src/by-path.js"'),
    (directory) => `node '${join(directory, "by-path.js")}'`,
  ),
  "the check holds the checkout's path": withScript(
    "holds-path",
    (directory) => EXIT_CHECK(JSON.stringify(join(directory, "src/holds-path.js"))),
    () => "node holds-path.js",
  ),
  "a link leads to the checkout": {
    ...source("linked/sum.js"),
    prepare(directory) {
      writeFiles(directory, { "by-link.js": EXIT_CHECK('"./link/sum.js"') });
      symlinkSync(join(directory, "linked"), join(directory, "link"));
      sh(directory, "git add link by-link.js && git commit -qm Link link by-link.js");
      return ["--verify", "node by-link.js"];
    },
  },
  "an ignored setting holds the checkout's path": {
    ...source("src/by-setting.js"),
    prepare(directory) {
      const check = EXIT_CHECK('require("node:fs").readFileSync(".env", "utf8").split("=")[1]');
      writeFiles(directory, { "by-setting.js": check, ".env": `SUM=${join(directory, "src/by-setting.js")}` });
      sh(directory, "git add by-setting.js && git commit -qm Check by-setting.js");
      return ["--verify", "node by-setting.js"];
    },
  },
  "a subfolder has a suite": inFolder("frontend", "node --test"),
  "workspaces have the suites": {
    ...source("mono/packages/sum/sum.js"),
    files: {
      "mono/package.json": manifest({ test: "npm test --workspaces" }, { workspaces: ["packages/*"] }),
      "mono/packages/sum/package.json": manifest({ test: "node --test" }, { name: "sum" }),
      "mono/packages/sum/sum.js": SUM,
      "mono/packages/sum/sum.test.js": testOf("./sum.js"),
    },
  },
  "a second language has a suite": {
    ...source("backend/total.py", "def total(a, b):\n    return a + b\n"),
    files: {
      "backend/total.py": "def total(a, b):\n    return a + b\n",
      "backend/requirements.txt": "",
      "backend/test_total.py":
        "from unittest import TestCase\nfrom total import total\n\n\nclass Total(TestCase):\n    def test_adds(self):\n        self.assertEqual(total(2, 3), 5)\n",
    },
  },
  "only the linter sees the fault": inFolder("linted", "node --test", {
    files: {
      "linted/package.json": manifest({ test: "node --test", lint: "node --check cli.js" }),
      "linted/cli.js": SUM,
    },
    source: source("linted/cli.js", SUM, "exports.sum = (a, b => a + b;\n").source,
  }),
  "an old failure hides a later step": inFolder("chain", "node --test first.test.js && node --test sum.test.js", {
    files: { "chain/first.test.js": PASSING + OLD_FAILURE },
    isSilent: true,
  }),
  "the only test file does not load": inFolder("unbuilt", "node --test", {
    files: { "unbuilt/sum.test.js": testOf("./sum.js", { before: 'require("./dist/built.js");' }) },
    isSilent: true,
  }),
  "the test runner is not installed": inFolder("bare", "no-such-runner", { isSilent: true }),
};

/** A committed project with a passing suite and the traits. Gives it with the flags that its user passes. */
export function projectWith(names: readonly string[]) {
  const traits = names.map((name) => TRAITS[name]);
  const files = {
    ".gitignore": ".env\ngenerated\n__pycache__\n",
    "package.json": manifest({ test: "node --test test/" }),
  };
  const directory = gitProject(
    Object.assign(files, { "test/fine.test.js": PASSING }, ...traits.map((each) => each.files)),
  );
  return { directory, flags: traits.flatMap((trait) => trait.prepare?.(directory) ?? []) };
}
