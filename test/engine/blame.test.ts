// The agent is sent back only for what it can put right.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { addHook, addSubmodule } from "../support/repositories.ts";
import { always, oneStory } from "./ordinary.ts";
import { doing, loop, stories, useScratchHome } from "./scenario.ts";

useScratchHome();

describe("a hook that no agent can satisfy pauses at once", () => {
  // Like the pre-commit framework, these skip their checks of files when nothing is staged.
  const NONE = "git diff --cached --quiet";
  test.each([
    [
      `${NONE} && echo 'trim...Skipped' || echo 'trim...Passed'; echo 'branch${".".repeat(700)}Failed'; exit 1`,
      "branch...Failed",
    ],
    [`${NONE} && exit 0; echo 'Executable no-such-linter not found'; exit 1`, "no-such-linter not found"],
  ])("and says its cause (%#)", async (body, words) => {
    const directory = oneStory("", "test -f a.txt");
    addHook(directory, "pre-commit", body);
    const { run, prompts } = await stories(directory, {}, always("echo x > a.txt"));
    expect({ status: run.status, detail: run.detail, workerPrompts: prompts("worker").length }).toEqual({
      status: "paused",
      detail: expect.stringContaining(words),
      workerPrompts: 1,
    });
  });
});

test("a check that rewrites a protected file pauses the run, once the agent has been told", async () => {
  const directory = oneStory("", "echo b > package-lock.json", "true", { "package-lock.json": "a\n" });
  const work = always("touch a.txt; git checkout package-lock.json");
  const { ending, prompts } = await stories(directory, { protect: ["package-lock.json"] }, work);
  expect({ ending, workerPrompts: prompts("worker").length }).toEqual({
    ending: "paused: the check itself changed a protected file (package-lock.json). Change the check, or the rule",
    workerPrompts: 2,
  });
});

test.each([
  [".python-version", "3.12.1", "runtime.txt"],
  [".env", "PORT=3000", ".env.example"],
])("the ignored %s holds only %s, which %s may hold too", async (ignored, text, path) => {
  const directory = oneStory(ignored, "true", `echo ${text} > ${ignored}`);
  expect((await stories(directory, {}, always(`echo ${text} > ${path}`))).outcomes).toEqual(["passed"]);
});

test("a parallel worker's check has the user's ignored files", async () => {
  const directory = oneStory("fixture.db", "test -f fixture.db", "echo rows > fixture.db");
  expect((await stories(directory, { parallel: 2 }, always("touch a.txt"))).outcomes).toEqual(["passed"]);
});

test("a header that the check makes in a submodule is no change of the agent's", { tags: "wide" }, async () => {
  const directory = oneStory("", "echo '#define X' > lib/config.h");
  addSubmodule(directory, "lib", { "x.c": "" });
  expect((await stories(directory, {}, always("touch a.txt"))).outcomes).toEqual(["passed"]);
});

test("a check that builds, and uses a folder beside the project, passes", { tags: "wide" }, async () => {
  const directory = oneStory("dist", "true", "mkdir ../shared; echo true > ../shared/lib.sh");
  const verify = ["sh ../shared/lib.sh && mkdir -p dist && echo built >> dist/out && test -f a.txt"];
  expect((await loop(directory, { verify }, doing("touch b.txt", "touch a.txt"))).ending).toBe("approved");
});

test("a server that writes to the user's untracked log does not stop the run", async () => {
  const directory = oneStory("", "true", "echo 1 > dev.log");
  const timer = setInterval(() => appendFileSync(join(directory, "dev.log"), "GET /\n"), 20);
  onTestFinished(() => clearInterval(timer));
  const { ending, prompts } = await loop(directory, { verify: ["test -f a.txt"] }, always("touch a.txt"));
  expect({ ending, reviewerPrompts: prompts("reviewer").length }).toEqual({ ending: "approved", reviewerPrompts: 1 });
});

test("a file that git will not stage pauses the run, in git's words", async () => {
  const directory = oneStory("", "true", "git config core.safecrlf true; git config core.autocrlf input");
  const { ending } = await stories(directory, {}, always("printf 'x\\r\\n' > a.txt"));
  expect(ending).toMatch(/^paused: .*CRLF would be replaced by LF in a\.txt/);
});
