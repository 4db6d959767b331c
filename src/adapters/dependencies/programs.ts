// Entries of node_modules/.bin that were put in the place of an installed program.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { ifReadable, listEntries } from "../disk/files.ts";
import { getWriteTime, readContentAsText, readStats } from "./disk.ts";

const LARGEST_SCRIPT = 20_000;
/** A package manager puts .bin first in PATH, so a file there also takes the place of these. */
const SYSTEM_PROGRAM = /^(?:node|npm|npx|pnpm|yarn|sh|bash|make|python3?|pytest|go|cargo)$/;

const manifest = z.object({
  name: z.string().catch(""),
  bin: z.union([z.string(), z.record(z.string(), z.string())]).catch({}),
});

/** pnpm, and npm on Windows, write small scripts in place of links, which end by starting the program. */
const isShim = (script: string): boolean =>
  /^\s*exec .*\$basedir.*"\$@"\s*$/m.test(script) && !/^exit 0\b/m.test(script);

/** The file that each package of the store offers under this name. */
function listOfferedFiles(store: string, program: string): string[] {
  const names = listEntries(store).flatMap(({ name }) =>
    name.startsWith("@") ? listEntries(join(store, name)).map((inner) => `${name}/${inner.name}`) : name,
  );
  return names.flatMap((folder) => {
    const { name = "", bin = {} } = parseJson(manifest, readContentAsText(join(store, folder, "package.json"))) ?? {};
    // A package with a single program gives it the package's own name.
    const programs = typeof bin === "string" ? { [name.split("/").at(-1) ?? ""]: bin } : bin;
    const file = new Map(Object.entries(programs)).get(program);
    return file ? join(store, folder, file) : [];
  });
}

/** The names of the entries that were written since `sinceMs`, and that do not lead to their program. */
export function findReplacedPrograms(store: string, sinceMs: number): string[] {
  const resolveLinks = (path: string): string | undefined => ifReadable(() => realpathSync(path));
  return listEntries(join(store, ".bin")).flatMap(({ name }) => {
    const path = join(store, ".bin", name);
    const stats = readStats(path);
    if (
      !stats ||
      /\.(?:cmd|ps1|exe|bunx)$/i.test(name) ||
      stats.size > LARGEST_SCRIPT ||
      getWriteTime(stats) <= sinceMs
    )
      return [];
    if (stats.isFile() && isShim(readContentAsText(path))) return [];
    const files = listOfferedFiles(store, name);
    const isSame = (file: string): boolean =>
      resolveLinks(file) === resolveLinks(path) ||
      (stats.isFile() && readContentAsText(file) === readContentAsText(path));
    if (files.some(isSame)) return [];
    return files.length > 0 || SYSTEM_PROGRAM.test(name) ? name : [];
  });
}
