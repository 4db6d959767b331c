import { expect, test } from "vitest";
import { tryLock } from "../../src/adapters/store/lock.ts";
import { lockFolder } from "../../src/adapters/store/runs.ts";
import { runCommand } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { claim } from "../../src/runner/claim.ts";
import { type Host, SILENT } from "../../src/runner/host.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject, writeFiles } from "../support/files.ts";
import { DONE } from "../support/model/script.ts";
import { runIn, stored, useScratchState } from "../support/records.ts";

useScratchState();

async function ralph(directory: string, ...args: string[]) {
  async function turn() {
    writeFiles(directory, { "one.txt": "Built" });
    return { ended: "replied" as const, text: DONE, earlierText: "" };
  }
  const agent = { turn, close: async () => undefined };
  const host: Host = { directory, place: "shell", presenter: SILENT, openOpenCode: async () => agent };
  const { command, input } = readArgv(args);
  const reply = await runCommand(command, input, host);
  return "live" in reply ? (await reply.live.stopped).status : reply.text;
}

test.each(["{", '{"version":2}'])("a latest record that holds %j neither hides nor blocks other runs", async (text) => {
  const directory = gitProject(storyFile(story("one")));
  stored(runIn(directory, "sound"), Date.now() - 1000);
  const bad = stored(runIn(directory, "bad"), Date.now() + 600_000, text);
  writeFiles(directory, { ".opencode/ralph-loop.local.md": "---\nactive: false\nrunId: bad\n---\nOld task\n" });

  await expect(ralph(directory, "status")).rejects.toThrow(/bad.run\.json.*--run/);
  expect(await ralph(directory, "runs")).toMatch(/^sound[^]*bad.run\.json/);
  expect(await ralph(directory, "status", "--run", "sound")).toContain("Task sound");
  expect(await ralph(directory, "stories", "run", "--no-review")).toBe("completed");
  tryLock(lockFolder(bad));
  expect(await ralph(directory, "Another task", "--no-review")).toBe("completed");
});

test("a loop and a run that commits exclude each other even before either has a record", () => {
  const take = (directory: string, stuck: "pause" | "give_up", id: string = stuck) =>
    claim(runIn(directory, id, { policy: { claim: "turn", stuck } }), { place: "shell" }, () => undefined);
  take("/one", "pause");
  take("/one", "pause", "second loop");
  expect(() => take("/one", "give_up")).toThrow("Another Ralph run");
  take("/two", "give_up");
  expect(() => take("/two", "give_up")).toThrow("already going");
  expect(() => take("/two", "pause")).toThrow("Another Ralph run");
});
