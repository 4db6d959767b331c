import { posix } from "node:path";
import type { Change, Version } from "../change.ts";

/** One version of the project. Each file is read once, and comes without a byte order mark or carriage returns. */
export interface Project {
  paths: ReadonlySet<string>;
  read(path: string): Promise<string | undefined>;
  /** The names of the files in a folder. The top folder is ".". */
  namesIn(folder: string): readonly string[];
}

export interface Sides<T> {
  before: T;
  after: T;
}

const plainText = (text: string): string => text.replace(/^\ufeff/, "").replace(/\r\n/g, "\n");
export const isInside = (path: string, folder: string): boolean =>
  folder === "." || `${path}/`.startsWith(`${folder}/`);
export const within = (folder: string, path: string): string => posix.join(folder, path).replace(/(?<=.)\/$/, "");

async function projectOf(version: Version, known: ReadonlyMap<string, string | undefined>): Promise<Project> {
  const paths = new Set(await version.paths());
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const names = folders.get(posix.dirname(path)) ?? [];
    folders.set(posix.dirname(path), names);
    names.push(posix.basename(path));
  }
  const texts = new Map<string, Promise<string | undefined>>();
  const load = async (path: string): Promise<string | undefined> => {
    const text = known.get(path) ?? (paths.has(path) ? await version.read(path) : undefined);
    return text && plainText(text);
  };
  return {
    paths,
    namesIn: (folder) => folders.get(folder) ?? [],
    read(path) {
      const text = texts.get(path) ?? load(path);
      texts.set(path, text);
      return text;
    },
  };
}

export async function projectsOf({ files, before, after }: Change): Promise<Sides<Project>> {
  const [old, now] = await Promise.all([
    projectOf(before, new Map(files.map((file) => [file.from ?? file.path, file.before]))),
    projectOf(after, new Map(files.map((file) => [file.path, file.after]))),
  ]);
  return { before: old, after: now };
}

/** Every path that differs between the versions, with both paths of a renamed file. */
export const changedPaths = ({ files, unread }: Change): Set<string> =>
  new Set([...files.flatMap(({ path, from }) => (from ? [path, from] : path)), ...unread]);

/** The first line, from 1, that holds all of the parts. Failing that, the last parts are given up one by one. */
export function lineOf(text: string | undefined, ...parts: string[]): number | undefined {
  if (parts.length === 0) return undefined;
  const index = text?.split("\n").findIndex((line) => parts.every((part) => line.includes(part))) ?? -1;
  return index >= 0 ? index + 1 : lineOf(text, ...parts.slice(0, -1));
}
