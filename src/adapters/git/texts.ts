import { SetupError } from "../../lib/errors.ts";
import type { Git } from "./run.ts";

/** The text of each blob that has no NUL and is within the limits, in bytes. It takes two processes, however many. */
export async function textsOf(
  git: Git,
  ids: readonly string[],
  limits: { each: number; all: number },
): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const lines = (items: Iterable<string>): string => Array.from(items, (id) => `${id}\n`).join("");
  const sizes = new Map<string, number>();
  let room = limits.all;
  for (const row of (await git.text(["cat-file", "--batch-check"], { input: lines(new Set(ids)) })).split("\n")) {
    const [id = "", type, bytes] = row.split(" ");
    if (type !== "blob") throw new SetupError(`git cat-file failed: the object ${id} is ${type}`);
    if (Number(bytes) > Math.min(limits.each, room)) continue;
    sizes.set(id, Number(bytes));
    room -= Number(bytes);
  }
  const output = await git.bytes(["cat-file", "--batch"], { input: lines(sizes.keys()) });
  const texts = new Map<string, string>();
  let at = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf("\n", at) + 1;
    const content = output.subarray(start, start + size);
    if (!content.includes(0)) texts.set(id, content.toString("utf8"));
    at = start + size + 1;
  }
  return texts;
}
