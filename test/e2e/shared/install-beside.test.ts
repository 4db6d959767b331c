import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../../support/files.ts";
import { project, read } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const theirs = scratch();
const world = useWorld({ plugin: [pathToFileURL(theirs).href] });

test("with an opencode.jsonc beside the user's plugins, both theirs and ours load after install", async () => {
  writeFiles(theirs, {
    "package.json": '{ "name": "theirs", "type": "module", "main": "index.js" }',
    "index.js": `import { writeFileSync } from "node:fs";
      writeFileSync(${JSON.stringify(join(theirs, "loaded"))}, "yes");
      export default { id: "theirs", server: async () => ({}), setup: async () => undefined };`,
  });
  writeFiles(world.env.HOME, { ".config/opencode/opencode.jsonc": '{\n  // Mine\n  "share": "disabled"\n}\n' });
  const directory = project();
  expect((await world.ralph(directory, "install")).code).toBe(0);
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "stop");
  await expect.poll(chat.notices).toContain('Did you mean "/ralph-pause" or "/cancel-ralph"?');
  await chat.command("ralph-loop", "Work --dry-run --parallel 2");
  await expect.poll(chat.notices).toContain("--parallel has no effect");
  writeFiles(directory, { "prd.json": '[{ "id": "一覧", "title": "A" }, { "id": "b", "title": "B" }]' });
  await chat.command("ralph-stories", "--dry-run");
  await expect.poll(chat.notices).toMatch(/一覧 {2}A\n.* b {5}B/);
  expect((await world.ralph(directory, "stories", "status")).stdout).toMatch(/一覧 {2}A\n.* b {5}B/);
  expect({ loaded: read(theirs, "loaded"), requests: world.model.requests }).toEqual({ loaded: "yes", requests: [] });
});
