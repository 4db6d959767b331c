import { SetupError } from "../../lib/errors.ts";
import { type Git, terminateLines } from "./run.ts";

/** The size of each blob, in bytes. */
export async function measureBlobs(git: Git, ids: readonly string[]): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  if (ids.length === 0) return sizes;
  for (const row of (await git.text(["cat-file", "--batch-check"], { input: terminateLines(new Set(ids)) })).split(
    "\n",
  )) {
    const [id = "", type, bytes] = row.split(" ");
    if (type !== "blob") throw new SetupError(`git cat-file failed: the object ${id} is ${type}`);
    sizes.set(id, Number(bytes));
  }
  return sizes;
}

/** The content of blobs that have been measured. It takes one process, however many. */
export async function readBlobs(git: Git, sizes: ReadonlyMap<string, number>): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (sizes.size === 0) return blobs;
  const output = await git.bytes(["cat-file", "--batch"], { input: terminateLines(sizes.keys()) });
  let at = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf("\n", at) + 1;
    blobs.set(id, output.subarray(start, start + size));
    at = start + size + 1;
  }
  return blobs;
}

/** The text of each blob that has no NUL and is within the limits, in bytes. */
export async function readBlobTexts(
  git: Git,
  ids: readonly string[],
  limits: { each: number; all: number },
): Promise<Map<string, string>> {
  const sizes = await measureBlobs(git, ids);
  let room = limits.all;
  for (const [id, size] of sizes) {
    if (size > Math.min(limits.each, room)) sizes.delete(id);
    else room -= size;
  }
  const blobs = [...(await readBlobs(git, sizes))].filter(([, content]) => !content.includes(0));
  return new Map(blobs.map(([id, content]) => [id, content.toString("utf8")]));
}
