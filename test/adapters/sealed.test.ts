import { expect, test } from "vitest";
import { openSealed } from "../../src/adapters/sandbox/sealed.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";

test("after a crash, a note of version 1 tells the user's settings from those that the agent left", async () => {
  const [top, record] = [scratch(), scratch()];
  writeFiles(top, { "opencode.json": "mine", ".mcp.json": "planted" });
  const note = read(repository, "test/fixtures/sandbox/version-1.json")!;
  writeFiles(record, { "sandbox.json": note.replace("PROJECT", top) });
  const sealed = await openSealed({ top, directory: top, repository: undefined, record, allowed: [] });
  expect(sealed.removeNew()).toEqual([expect.stringMatching(/^\.mcp\.json .* was moved/)]);
  expect({ "opencode.json": read(top, "opencode.json"), ".mcp.json": read(top, ".mcp.json") }).toEqual({
    "opencode.json": "mine",
    ".mcp.json": undefined,
  });
});
