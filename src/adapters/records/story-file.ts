import { lstatSync, readFileSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Decoded, decode } from "../../formats/encoding.ts";
import { formatEmptyBacklog, type Marker, withDone, withEdit, withStory } from "../../formats/stories/edit.ts";
import { ADD_COMMAND, parseBacklog } from "../../formats/stories/parse.ts";
import type { Backlog, StoryFields } from "../../formats/stories/story.ts";
import { getErrorCode, InputError, NeedsCommand, SetupError, tryForInputError } from "../../lib/errors.ts";
import { ifExists, replaceFile } from "../disk/files.ts";
import { findFolderAbove } from "../disk/paths.ts";
import { startProgress } from "./progress.ts";

const MAX_MEGABYTES = 32;

/** Runs `access`, and turns a system error into one line with a remedy. */
function explainAccessErrors<T>(path: string, verb: "read" | "write", access: () => T): T {
  try {
    return access();
  } catch (error) {
    if (!getErrorCode(error)) throw error;
    const message = `Cannot ${verb} ${path} (${getErrorCode(error)}). Check the path, its permissions and the disk.`;
    throw new SetupError(message, { cause: error });
  }
}

function checkSize(path: string, bytes: number): void {
  if (bytes <= MAX_MEGABYTES * 2 ** 20) return;
  throw new InputError(`${path} is over the limit of ${MAX_MEGABYTES} MB for a story file. Split it into several.`);
}

function load(path: string): Decoded {
  return explainAccessErrors(path, "read", () => {
    const stats = ifExists(() => statSync(path));
    if (!stats) {
      const above = findFolderAbove(dirname(path), basename(path));
      if (above) throw new InputError(`${path} does not exist. There is one in ${above}, so work from there.`);
      const init = { command: "ralph-loop stories init", asCode: true };
      throw new NeedsCommand(`${path} does not exist. Create it with `, init, ".");
    }
    if (!stats.isFile()) throw new InputError(`${path} is not a file. Give the path of a story file such as prd.json.`);
    checkSize(path, stats.size);
    return decode(readFileSync(path), path);
  });
}

function save(path: string, file: Decoded, text: string): void {
  if (text === file.text) return;
  const bytes = file.encode(text);
  checkSize(path, bytes.length);
  explainAccessErrors(path, "write", () => replaceFile(path, bytes));
}

export function readBacklog(path: string): Backlog {
  return parseBacklog(load(path).text, path);
}

/** Changes the given fields and no other byte. An edit that would leave the file invalid is refused. */
export function editStory(path: string, id: string, fields: StoryFields): void {
  const file = load(path);
  save(path, file, withEdit({ text: file.text, name: path }, id, fields));
}

/** Changes only the story's own done field, in the file's spelling. */
export function setDone(path: string, id: string, done: boolean): void {
  editStory(path, id, { passes: done });
}

/** Marks the stories done in each of the files, in order. A file that is missing or broken is left as it is. */
export function markDone(paths: readonly string[], ids: ReadonlySet<string>, mark: Marker = withDone): void {
  // Copies of one file have the same text, which is parsed only once.
  const marked = new Map<string, string | InputError>();
  for (const path of paths) {
    const file = tryForInputError(() => load(path));
    if (file instanceof InputError) continue;
    const text = marked.get(file.text) ?? tryForInputError(() => mark({ text: file.text, name: path }, ids));
    marked.set(file.text, text);
    if (typeof text === "string") save(path, file, text);
  }
}

/** Appends a story and returns its id. Without a priority it gets 10, unless no story in the file has one. */
export function addStory(path: string, fields: StoryFields): string {
  const file = load(path);
  const { text, id } = withStory({ text: file.text, name: path }, fields);
  save(path, file, text);
  return id;
}

/** Creates an empty story file, and progress.txt beside it if there is none. Never overwrites. */
export function initBacklog(path: string, project: { projectName: string; description?: string }): void {
  const text = formatEmptyBacklog(path, project, Date.now());
  explainAccessErrors(path, "write", () => {
    if (ifExists(() => lstatSync(path)))
      throw new NeedsCommand(`${path} already exists. Add to it with `, ADD_COMMAND, ", or remove it first.");
    replaceFile(path, text);
    startProgress(dirname(path), project.projectName);
  });
}
