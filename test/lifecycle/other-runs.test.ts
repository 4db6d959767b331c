import { expect, test } from "vitest";
import { tryLock } from "../../src/adapters/store/lock.ts";
import { getLockFolder } from "../../src/adapters/store/runs.ts";
import { claim } from "../../src/lifecycle/claim.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { runIn, stored, useScratchState } from "../support/records.ts";

useScratchState();

test.each(["{", '{"version":2}'])("a latest record that holds %j neither hides nor blocks other runs", async (text) => {
  const directory = gitProject(storyFile(story("one")));
  stored(runIn(directory, "sound"), Date.now() - 1000);
  const bad = stored(runIn(directory, "bad"), Date.now() + 600_000, text);
  writeFiles(directory, { ".opencode/ralph-loop.local.md": "---\nactive: false\nrunId: bad\n---\nOld task\n" });

  await expect(inProcess(directory, "status")).rejects.toThrow(/bad.run\.json.*--run/);
  expect(await inProcess(directory, "runs")).toMatch(/^sound[^]*bad.run\.json/);
  expect(await inProcess(directory, "status", "--run", "sound")).toContain("Task sound");
  expect(await inProcess(directory, "stories", "run", "--no-review")).toBe("completed");
  tryLock(getLockFolder(bad));
  expect(await inProcess(directory, "Another task", "--no-review")).toBe("completed");
});

test("a loop and a run that commits exclude each other even before either has a record", () => {
  const take = (directory: string, stuck: "pause" | "give_up", id: string = stuck) =>
    claim(
      runIn(directory, id, { policy: { ownsCheckout: stuck === "give_up" } }),
      directory,
      { place: "shell" },
      () => undefined,
    );
  take("/one", "pause");
  take("/one", "pause", "second loop");
  expect(() => take("/one", "give_up")).toThrow("Another Ralph run");
  take("/two", "give_up");
  expect(() => take("/two", "give_up")).toThrow("already going");
  expect(() => take("/two", "pause")).toThrow("Another Ralph run");
});

test("runs in two folders of one repository exclude each other, as commits and give-ups cover all of it", () => {
  const releases: (() => void)[] = [];
  const take = (folder: string, stuck: "pause" | "give_up") =>
    claim(
      runIn(`/top/${folder}`, folder, { policy: { ownsCheckout: stuck === "give_up" } }),
      "/top",
      { place: "shell" },
      (release) => releases.unshift(release),
    );
  take("docs", "pause");
  expect(() => take("api", "give_up")).toThrow("Another Ralph run is working in /top");
  for (const release of releases.splice(0)) release();
  take("web", "give_up");
  expect(() => take("api", "give_up")).toThrow("Another Ralph run");
  expect(() => take("docs", "pause")).toThrow("Another Ralph run");
});
