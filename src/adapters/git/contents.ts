// Reads what a commit or a push would send. The snapshots' repository can read the user's commits too.

import { join } from "node:path";
import type { Contents, FileVersion } from "../../engine/workspace.ts";
import { ifReadable, readBytes } from "../disk/files.ts";
import { type Differences, type Entry, getEntryId, isAbsent, isSubmodule } from "./entries.ts";
import { findLfsStore } from "./repository.ts";
import type { Shadow } from "./shadow.ts";
import { measureBlobs, readBlobs } from "./texts.ts";
import { shortenPattern, type Trees } from "./trees.ts";

/** So many bytes are read with one process, or else a single file. */
const BATCH = 32 << 20;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:.*\n)*?oid sha256:(\w{64})\n/;

const getVersionId = (entry: Entry): string | undefined =>
  isAbsent(entry) || isSubmodule(entry) ? undefined : getEntryId(entry);

export function listVersions(differences: Differences): FileVersion[] {
  return Array.from(differences, ([path, { before, after }]) => ({
    path,
    before: getVersionId(before),
    after: getVersionId(after),
  }));
}

function splitIntoBatches(sizes: Map<string, number>): Map<string, number>[] {
  const batches: Map<string, number>[] = [];
  let room = -1;
  for (const [id, size] of sizes) {
    if (size > room) {
      batches.push(new Map());
      room = BATCH;
    }
    batches.at(-1)?.set(id, size);
    room -= size;
  }
  return batches;
}

export function openContents(shadow: Shadow, trees: Trees): Contents {
  const { repository } = shadow;
  const git = shadow.git("no-index");

  /** A push sends the file that a pointer of Git LFS stands for. */
  async function followPointer(bytes: Buffer): Promise<Buffer> {
    const id = LFS_POINTER.exec(bytes.toString("utf8", 0, 1024))?.[1];
    if (!id || !repository) return bytes;
    const storage = await findLfsStore(repository);
    return ifReadable(() => readBytes(join(storage, "objects", id.slice(0, 2), id.slice(2, 4), id))) ?? bytes;
  }

  return {
    async listVersions(from, to) {
      const differences = await trees.listDifferences(from || (await git.text(["mktree"])), to);
      return listVersions(differences).map((file) => ({ ...file, path: shadow.fromTop(file.path) }));
    },

    async *readVersions(ids) {
      for (const batch of splitIntoBatches(await measureBlobs(git, ids)))
        for (const [id, bytes] of await readBlobs(git, batch)) yield [id, await followPointer(bytes)];
    },

    async findHeld(tree, values) {
      if (values.length === 0) return new Set();
      // The values are secret, so they stay off the command line.
      const input = [...new Set(values.map(shortenPattern))].join("\n");
      const matches = await git.probe(["grep", "--no-color", "-a", "-h", "-o", "-F", "-f", "-", tree], { input });
      const held = [...new Set(matches?.split("\n")), ...(await trees.comparisons.paths(tree))].join("\n");
      return new Set(values.filter((value) => held.includes(shortenPattern(value))));
    },
  };
}
