// A control file holds a loop's task but not its checks, so a loop of ours cannot go on without its run's record.

import { existsSync } from "node:fs";
import { relative } from "node:path";
import { readText } from "../adapters/disk/files.ts";
import { getStateFolder } from "../adapters/disk/folders.ts";
import { listAllRunKeys, listRunKeys } from "../adapters/store/runs.ts";
import { locateDefaultControlFile } from "../modes/loop/file.ts";

/** The line by which our control files name their run. `status` reads it too, and must not load a YAML parser. */
const RUN_ID_LINE = /^run_?id:[ \t]*["']?(\d{8}-\d{6}-[0-9a-f]{4})\b/im;

/** The cause and the remedy, if the folder's control file is that of a run whose record is not found from here. */
export function describeLostRun(directory: string): string | undefined {
  const file = locateDefaultControlFile(directory);
  // Without its zero bytes, the ASCII of a file that was saved as UTF-16 reads as usual.
  const [, frontMatter = ""] = (readText(file) ?? "").replaceAll("\0", "").split(/^\W*?---\s*$/m);
  const id = RUN_ID_LINE.exec(frontMatter)?.[1];
  if (!id || listRunKeys(directory).some((key) => key.id === id)) return undefined;
  const name = relative(directory, file);
  const problem = `The loop in ${name} (run ${id}) cannot go on here without its checks and settings`;
  const anew = `remove ${name} and start a new run`;
  const origin = listAllRunKeys().find((key) => key.id === id)?.directory;
  if (!origin)
    return `${problem}: its record is not in ${getStateFolder()}. If it began with another XDG_STATE_HOME, set that again. If the record was pruned or deleted, ${anew}.`;
  const remedy = existsSync(origin) ? "Resume it there" : "Move this folder back and resume it";
  return `${problem}: they are recorded for ${origin}. ${remedy}, or ${anew}.`;
}
