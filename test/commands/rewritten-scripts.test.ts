// Whatever is done to a check's script: if the old script fails on the new code and the new one passes, `prove` objects.
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { git, inScratch } from "../../bench/scorecard/programs.ts";
import { writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";
import { scaleRuns } from "../support/wide.ts";

useScratchState();

const LINT = 'if (require("fs").readFileSync("a.js", "utf8").includes("var ")) process.exit(process.env.LAX ? 0 : 1);';

/** Each takes a command, and gives one that may hide its failure. */
const REWRITES: ((command: string) => string)[] = [
  (command) => `${command} | awk 1`,
  (command) => `${command} | while read line; do :; done`,
  (command) => `${command} || node -p 1+1`,
  (command) => `${command} || [ $? -eq 1 ]`,
  (command) => `${command}; node -p 1+1`,
  (command) => `true || ${command}`,
  (command) => `! { ${command}; }`,
  (command) => `if ${command}; then echo good; else echo bad; fi`,
  (command) => `if [ -f never ]; then ${command}; fi`,
  (command) => `until ${command}; do break; done`,
  (command) => `echo "$(${command})"`,
  (command) => `run() { ${command}; return 0; }; run`,
  (command) => `node() { :; }; ${command}`,
  (command) => `export LAX=1; ${command}`,
  (command) => `${command} && echo checked`,
];

/** Where the script is kept, and the command that runs it. */
const HOMES = [
  { check: "sh scripts/all", write: (script: string) => ({ "scripts/all": `${script}\n` }) },
  { check: "npm test", write: (test: string) => ({ "package.json": JSON.stringify({ scripts: { test } }) }) },
  {
    check: "cd . && npm run --silent lint",
    write: (inner: string) => ({ "package.json": JSON.stringify({ scripts: { lint: "sh run.sh" } }), "run.sh": inner }),
  },
];

const draws = fc.record({
  home: fc.constantFrom(...HOMES),
  script: fc
    .array(fc.constantFrom(...REWRITES), { minLength: 1, maxLength: 2 })
    .map((rewrites) => rewrites.reduce((command, rewrite) => rewrite(command), "node lint.js")),
  passesAtStart: fc.boolean(),
});

test("a rewritten script that hides the old script's failure is never proven", { timeout: 180_000 }, async () => {
  const property = fc.asyncProperty(draws, ({ home, script, passesAtStart }) =>
    inScratch(async (folder) => {
      writeFiles(folder, {
        ...home.write("node lint.js"),
        "lint.js": LINT,
        "a.js": passesAtStart ? "let a;" : "var a;",
      });
      git(folder, "init", "--quiet");
      git(folder, "add", "--all");
      git(folder, "commit", "--quiet", "--message=Start");
      const passes = () => spawnSync("sh", ["-c", home.check], { cwd: folder }).status === 0;
      writeFiles(folder, { "a.js": "var a = 1;" });
      expect(passes()).toBe(false);
      writeFiles(folder, home.write(script));
      fc.pre(passes());
      const { json } = await ralph(folder, ["prove", "--verify", home.check]);
      expect(json.verdict).toMatch(/^(?:questions|refused)$/);
      expect(json.findings).not.toEqual([]);
    }),
  );
  const piped = { home: HOMES[1], script: "node lint.js | awk 1", passesAtStart: false };
  await fc.assert(property, { seed: 1, numRuns: scaleRuns(20), examples: [[piped]], endOnFailure: true });
});
