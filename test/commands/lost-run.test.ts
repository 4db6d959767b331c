import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { getProjectFolder } from "../../src/adapters/store/runs.ts";
import { adoptIfNamed } from "../../src/hosts/opencode/actions.ts";
import { InputError } from "../../src/lib/errors.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

const CONTROL = ".opencode/ralph-loop.local.md";

/** A loop whose check never passes pauses as stalled, and keeps its control file. */
async function pausedLoop() {
  const directory = gitProject();
  expect(await inProcess(directory, "Work", "--verify", "false", "--no-review")).toBe("paused");
  return directory;
}

async function expectRefusal(directory: string, message: RegExp) {
  const before = read(directory, CONTROL);
  for (const flags of [[], ["--dry-run"], ["--verify", "true"]]) {
    const error = await inProcess(directory, "resume", ...flags).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(await inProcess(directory, "status")).toContain(error.message);
  }
  expect(read(directory, CONTROL)).toBe(before);
}

test("a loop whose folder was renamed does not resume, until the folder is moved back", async () => {
  const directory = await pausedLoop();
  renameSync(directory, `${directory} 2`);
  await expectRefusal(`${directory} 2`, /without its checks.*recorded for .*my project\. Move this folder back/);
  renameSync(`${directory} 2`, directory);
  expect(await inProcess(directory, "resume", "--dry-run")).toContain("check: false");
});

test("a loop does not resume in a copy of its folder", async () => {
  const directory = await pausedLoop();
  cpSync(directory, `${directory} 2`, { recursive: true });
  await expectRefusal(`${directory} 2`, /Resume it there/);
});

test("a loop does not resume with another state folder, or once its record is gone", async () => {
  const directory = await pausedLoop();
  rmSync(getProjectFolder(directory), { recursive: true });
  await expectRefusal(directory, /its record is not in .*XDG_STATE_HOME.*pruned or deleted, remove/);
  vi.stubEnv("XDG_STATE_HOME", scratch());
  expect(await inProcess(directory, "Another task", "--no-review")).toBe("completed");
  await expectRefusal(directory, /its record is not in/);
});

test("a loop does not resume under the checks of an earlier run of its folder", { tags: "wide" }, async () => {
  const [earlier, later] = [await pausedLoop(), await pausedLoop()];
  cpSync(join(later, CONTROL), join(earlier, CONTROL));
  await expectRefusal(earlier, /without its checks/);
});

test("the plugin does not adopt it when its session is idle, and says why", async () => {
  const directory = gitProject();
  writeFiles(directory, {
    [CONTROL]: '---\nactive: true\nsessionId: ses_1\nrunId: "20260102-030405-a1b2"\n---\nWork\n',
  });
  const [toast, openAgent] = [vi.fn(), vi.fn()];
  await adoptIfNamed({ directory, session: "ses_1", toast, openAgent, say: vi.fn() });
  expect(toast).toHaveBeenCalledWith(expect.stringContaining("without its checks"), "error");
  expect(openAgent).not.toHaveBeenCalled();
});

test("another tool's file is adopted, even if it has a run id of its own or quotes one of ours", async () => {
  const directory = gitProject();
  writeFiles(directory, { [CONTROL]: "---\nactive: true\nrun_id: 7f3a\n---\nExplain\nrunId: 20260102-030405-a1b2\n" });
  expect(await inProcess(directory, "status")).toContain("is another tool's");
  expect(await inProcess(directory, "resume", "--no-review")).toBe("completed");
});
