// Each page's commands are run in its order, in a project that has what the pages take for granted.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSchema } from "../../src/core/run-schema.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { chooseRunExitCode } from "../../src/views/verdict.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { planned, story, storyFile } from "../support/backlogs.ts";
import { gitProject } from "../support/files.ts";
import { withRemote } from "../support/github.ts";
import { ralph, type Script } from "../support/in-process.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";
import { isWide } from "../support/wide.ts";

useScratchHome();

/** These need another program, or leave the process. They get --dry-run here, and other tests run them whole. */
const LEAVES = /--(runtime|overnight|notify|minimize|maximize)\b|^ralph-loop pr\b/;
/** These have no dry run, so here only their options are read. */
const SETS_UP = /^ralph-loop (install|doctor|prove .*--issue)\b/;

const pages = ["README.md", ...readdirSync(join(repository, "docs")).map((name) => `docs/${name}`)]
  // recipes.test.ts runs the recipes, each in a project of its own.
  .filter((page) => page.endsWith(".md") && page !== "docs/recipes.md")
  .filter((page) => isWide || page === "README.md")
  .map((page) => {
    const blocks = read(repository, page)!.match(/^```sh\n[^]*?^```/gm) ?? [];
    return [page, blocks.join("\n").match(/^ralph-loop .*/gm) ?? []] as const;
  })
  .filter(([, lines]) => lines.length > 0);

const wordsOf = (line: string) =>
  execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" })
    .split("\0")
    .slice(1, -1);

let plans = 0;
const TEAM: Script = {
  planner() {
    const id = `part${++plans}`;
    return JSON.stringify({ stories: [planned(id, { validationCommand: `node --test ${id}.test.mjs` })] });
  },
  tester: ({ id, write }) =>
    write({ [`${id}.test.mjs`]: `import assert from "node:assert";\nassert.ok(await import("./${id}.mjs"));\n` }),
  worker: ({ id, write }) => write({ [`${id}.mjs`]: "// Built.\n", [`${id}.txt`]: "Built\n" }),
};

test.each(pages)("the commands of %s work", async (_page, lines) => {
  const text = lines.join("\n");
  const directory = gitProject({
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "old.test.mjs": 'import test from "node:test";\ntest("old", () => {});\n',
    "plan.md": "- [ ] Draw the beds\n",
    ...(!text.includes("stories init") && storyFile(story("US-2"))),
  });
  withRemote(directory);
  if (/^ralph-loop (report|pr)\b/m.test(text)) await ralph(directory, ["Earlier work"], TEAM);
  for (const line of lines) {
    const words = wordsOf(line);
    if (SETS_UP.test(line)) expect(readArgv(words).command.name).toBe(words[0]);
    else {
      const { run, exitCode: exit = 0 } = await ralph(
        directory,
        LEAVES.test(line) ? [...words, "--dry-run"] : words,
        TEAM,
      );
      expect({ line, exit, status: run?.status ?? "approved" }).toEqual({
        line,
        exit: 0,
        status: expect.stringMatching(/approved|completed/),
      });
    }
  }
});

test("stopped.md has every reason, and every status with its exit code", () => {
  const page = read(repository, "docs/stopped.md")!;
  for (const reason of runSchema.shape.reason.unwrap().options) expect(page).toContain(`\`${reason}\``);
  for (const status of runSchema.shape.status.unwrap().options) {
    const exit = status === "running" ? "" : `${chooseRunExitCode({ status })} `;
    expect(page).toMatch(new RegExp(`^\\| ${exit}\\|[^|]*\`${status}\``, "m"));
  }
});
