// Compares an installed file with the copy that its package manager keeps.
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { readContent, readContentAsText, readStats } from "./disk.ts";

/** `added`: the package as it was published has no such file. */
type Comparison = "same" | "differs" | "added" | "unknown";
type Comparer = (path: string) => Comparison;

const LARGEST_ARCHIVE = 30_000_000;
const BLOCK = 512;

const hiddenLockFile = z.object({ packages: z.record(z.string(), z.object({ integrity: z.string().optional() })) });

function findNpmCache(): string {
  const usual =
    process.platform === "win32" ? join(process.env.LOCALAPPDATA ?? homedir(), "npm-cache") : join(homedir(), ".npm");
  return process.env.npm_config_cache ?? process.env.NPM_CONFIG_CACHE ?? usual;
}

/** The files of a tar archive, by their paths below its one top folder. */
function untar(archive: Buffer): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (let start = 0; start + BLOCK <= archive.length; ) {
    const readField = (offset: number, length: number): string =>
      archive.toString("utf8", start + offset, start + offset + length).split("\0")[0] ?? "";
    const size = Number.parseInt(readField(124, 12), 8) || 0;
    const path = [readField(345, 130), readField(0, 100)].filter(Boolean).join("/");
    files.set(path.slice(path.indexOf("/") + 1), archive.subarray(start + BLOCK, start + BLOCK + size));
    start += BLOCK + Math.ceil(Math.max(size, 0) / BLOCK) * BLOCK;
  }
  return files;
}

async function readPublishedFiles(integrity: string | undefined): Promise<Map<string, Buffer> | undefined> {
  const [, algorithm, digest] = /^(sha\d+)-(\S+)/.exec(integrity ?? "") ?? [];
  if (!algorithm || !digest) return undefined;
  const hex = Buffer.from(digest, "base64").toString("hex");
  const file = join(findNpmCache(), "_cacache/content-v2", algorithm, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4));
  const archive = (readStats(file)?.size ?? 0) < LARGEST_ARCHIVE ? readContent(file) : undefined;
  const isWhole = archive?.[0] === 0x1f && createHash("sha512").update(archive).digest("hex") === hex;
  return archive && isWhole ? untar(await promisify(gunzip)(archive)) : undefined;
}

/** npm takes the carriage return out of a program's first line. */
const toComparable = (bytes: Buffer): string => bytes.toString("latin1").replace("\r\n", "\n");

/** Gives a comparer for each package of a node_modules folder, by its path there. */
export function openOriginals(store: string): (path: string) => Promise<Comparer> {
  let integrities: z.infer<typeof hiddenLockFile> | undefined;
  return async (home) => {
    integrities ??= parseJson(hiddenLockFile, readContentAsText(join(store, ".package-lock.json")));
    const published = await readPublishedFiles(integrities?.packages[`node_modules/${home}`]?.integrity);
    const pnpmStore = /^ *"?storeDir"?: "?([^"\n]*)/m.exec(readContentAsText(join(store, ".modules.yaml")))?.[1];
    return (path) => {
      const bytes = readContent(join(store, home, path)) ?? Buffer.alloc(0);
      if (pnpmStore) {
        const hex = createHash("sha512").update(bytes).digest("hex");
        const stored = join(pnpmStore, "files", hex.slice(0, 2), hex.slice(2));
        return readStats(stored) || readStats(`${stored}-exec`) ? "same" : "unknown";
      }
      const original = published?.get(path);
      if (!original) return published ? "added" : "unknown";
      return toComparable(original) === toComparable(bytes) ? "same" : "differs";
    };
  };
}
