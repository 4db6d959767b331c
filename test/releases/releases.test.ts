// What earlier releases stored must open, report, undo and resume. The fixtures stand for users' own runs, so they are
// never written anew; `npm run fixtures` adds those of a new release.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { commits, passed } from "../support/backlogs.ts";
import { git, scratch } from "../support/files.ts";
import { BUILDER, ralph, type Script } from "../support/in-process.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { unpack } from "./archive.ts";

const FIXTURES = join(repository, "test/fixtures/releases");

/** `midway` is the iteration that wrote the file `written`; in a paused run it was cut short. */
const MODES = {
  loop: {
    midway: { n: 2, written: "b.txt" },
    script: { worker: ({ sh }) => sh("echo built > c.txt") } as Script,
    turns: ["worker", "reviewer"],
    commits: [],
    untracked: ["a.txt", "b.txt", "c.txt"],
  },
  stories: {
    midway: { n: 2, written: "b.txt" },
    script: BUILDER,
    turns: ["worker", "reviewer", "worker", "reviewer"],
    commits: ["a", "b", "c"].map((id) => `${id}: Build ${id}: ${id}.txt`),
    untracked: [".ralph-context.json", ".ralph-iterations.jsonl", "progress.txt"],
  },
  super: {
    midway: { n: 2, written: "two.mjs" },
    script: {},
    turns: ["worker", "judge"],
    commits: ["one: The one function: one.mjs test/one.test.mjs", "two: The two function: test/two.test.mjs two.mjs"],
    untracked: ["learnings.md", "workspace/"],
  },
};

function opened(release: string, name: string) {
  const places = { project: join(scratch(), "project"), home: scratch() };
  for (const variable of ["XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"]) vi.stubEnv(variable, undefined);
  vi.stubEnv("HOME", places.home);
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  return { directory: places.project, ...unpack(join(FIXTURES, release, `${name}.json`), places) };
}

describe.each(readdirSync(FIXTURES))("stored by %s", (release) => {
  describe.each(Object.entries(MODES))("%s", (mode, expected) => {
    test.each(["paused", ...wideOnly("finished")])(
      "a %s run reports what it reported, and can be undone",
      async (ending) => {
        const { directory, printed } = opened(release, `${mode}-${ending}`);
        // Earlier releases named a best of iterations that failed alike, and not the files that a count of tests is about.
        if (ending === "paused") for (const field of ["best", "proof"]) delete printed.report.summary?.[field];
        // A report is written anew once its commits are on the user's branch, and keeps its verdict.
        if (mode !== "loop" && release === "7a2ad4f")
          printed.report.report = expect.stringContaining(printed.report.report.split("\n")[0]);
        for (const [command, json] of Object.entries(printed))
          expect(JSON.parse(JSON.stringify((await ralph(directory, [command])).json))).toMatchObject(json!);

        const { n, written } = expected.midway;
        const content = read(directory, written);
        const page = join(scratch(), "report.html");
        await ralph(directory, ["report", "--html", page]);
        const texts = [["report"], ["report", "--markdown"], ["show", `${n}`]].map((args) => ralph(directory, args));
        for (const text of [read(page, ""), ...(await Promise.all(texts)).map(({ text }) => text)])
          expect(text).toContain(written);
        expect((await ralph(directory, ["show", "1"])).json.words).not.toBe("");
        await ralph(directory, ["rewind", "1"]);
        await ralph(directory, ["rewind", "back"]);
        expect(read(directory, written)).toBe(content);
        expect(content).toBeDefined();
        expect((await ralph(directory, ["undo", `${n}`])).json).toMatchObject({
          undone: true,
          files: [{ path: written }],
        });
        expect(read(directory, written)).toBeUndefined();
        await ralph(directory, ["undo", `${n}`]);
        expect(read(directory, written)).toBe(content);
      },
    );

    test("a paused run goes on from where it was, to the end", async () => {
      const { directory, printed } = opened(release, `${mode}-paused`);
      const { run, turns } = await ralph(directory, ["resume"], expected.script);
      expect({ id: run!.id, status: run!.status }).toEqual({ id: printed.status.runId, status: "approved" });
      expect(turns.map(({ role }) => role)).toEqual(expected.turns);
      // The reviewer sees the edit of the turn that was cut short.
      expect(turns[1].prompt).toContain(`${expected.midway.written} (added`);
      expect(commits(directory)).toEqual(expected.commits);
      expect(
        git(directory, "ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory").split("\n"),
      ).toEqual(expected.untracked);
      if (mode === "stories") expect(passed(directory)).toEqual(["a", "b", "c"]);
      expect((await ralph(directory, ["report"])).json.history.slice(0, 1)).toEqual(printed.report.history.slice(0, 1));
    });
  });
});
