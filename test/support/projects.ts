import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gitProject, writeFiles } from "./files.ts";
import { type Call, DONE, type ModelRequest, work } from "./model/script.ts";
import { NO_INSTALL } from "./opencode.ts";

export const SUM_TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { sum } from "../sum.mjs";

test("adds", () => {
  assert.equal(sum(2, 3), 5);
});
`;

/** A project with one failing test. */
export const BROKEN_SUM = { "sum.mjs": "export const sum = (a, b) => a - b;\n", "test/sum.test.mjs": SUM_TEST };
export const CHECK = "node --test";
export const FIX: Call = { write: "sum.mjs", content: "export const sum = (a, b) => a + b;\n" };

/** A repository that OpenCode can open offline: it finds its `.opencode` folder already set up. */
export function project(files: Record<string, string> = BROKEN_SUM): string {
  const directory = gitProject(files);
  writeFiles(join(directory, ".opencode"), {
    ...NO_INSTALL,
    ".gitignore": "node_modules\npackage*.json\n.gitignore\n",
  });
  return directory;
}

/** Undefined if the file is not there, or goes away while it is read. */
export function read(directory: string, path: string): string | undefined {
  try {
    return readFileSync(join(directory, path), "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH"].includes(error.code)) return undefined;
    throw error;
  }
}

export const iterationOf = (request: ModelRequest) => Number(/(?:iteration|attempt) (\d+)/.exec(request.header)?.[1]);
export const taskOf = (request: ModelRequest) => request.header.slice(0, -1).split(" · ")[1];

/** A turn that makes progress and says `text`. */
export const progress = (request: ModelRequest, text = "More to do.") =>
  work(request, [{ write: "notes.txt", content: `${request.header}\n` }], text);
export const fix = (request: ModelRequest) => work(request, [FIX], DONE);

/** A promise with its resolver, to hold a scripted turn until the test lets it go. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !/^\d+ \(.*\) Z/.test(read("/proc", `${pid}/stat`) ?? "");
  } catch {
    return false;
  }
}
