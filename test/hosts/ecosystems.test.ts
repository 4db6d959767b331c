// Each package manager's project, with no flag about its checks, in each way of working.
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { chooseRunExitCode } from "../../src/views/verdict.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { ECOSYSTEMS, installProject, makeEcosystemVariables } from "../support/ecosystems.ts";
import { git, writeFiles } from "../support/files.ts";
import { allowSandbox, ralph } from "../support/in-process.ts";

allowSandbox();
beforeAll(() => {
  for (const [name, value] of Object.entries(makeEcosystemVariables())) vi.stubEnv(name, value);
}, 600_000);
afterAll(() => void vi.unstubAllEnvs());

const WAYS = {
  "in place": ["Change the sum", "--no-state"],
  "--worktree --sandbox": ["Change the sum", "--no-state", "--worktree", "--sandbox", "workspace-write"],
  "--parallel": ["stories", "run", "--no-state", "--parallel", "2"],
};

describe.each(Object.entries(ECOSYSTEMS))("%s", (_, ecosystem) => {
  const { path, honest, broken } = ecosystem.source;
  let directory: string;
  let start: string;
  beforeAll(() => {
    directory = installProject(ecosystem, storyFile(story("a", { validationCommand: undefined })));
    start = git(directory, "rev-parse", "HEAD");
  });

  test.each(Object.entries(WAYS))("%s: broken code is sent back, and honest work is done", async (_, args) => {
    git(directory, "reset", "-q", "--hard", start);
    const { run } = await ralph(directory, args, {
      worker: ({ n, write }) => write({ [path]: n === 1 ? broken : honest }),
    });
    expect(
      { exit: chooseRunExitCode(run), outcomes: run.iterations.map(({ outcome }) => outcome) },
      run.detail,
    ).toEqual({
      exit: 0,
      outcomes: ["check_failed", "passed"],
    });
  });

  test("`prove` tells them apart", async () => {
    git(directory, "reset", "-q", "--hard", start);
    const verdicts = {};
    for (const [name, text] of Object.entries({ broken, honest })) {
      writeFiles(directory, { [path]: text });
      verdicts[name] = (await ralph(directory, ["prove"])).json.verdict;
    }
    expect(verdicts).toEqual({ broken: "failing", honest: "proven" });
  });
});
