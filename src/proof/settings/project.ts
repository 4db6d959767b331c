import { posix } from "node:path";
import { groupBy } from "../../lib/collections.ts";
import type { ChangeToRead, Version } from "../change.ts";

/** One version of the project. Each file is read once, and comes without a byte order mark or carriage returns. */
export interface ProjectVersion {
  paths: ReadonlySet<string>;
  read(path: string): Promise<string | undefined>;
  /** The names of the files in a folder. The top folder is ".". */
  listNamesIn(folder: string): readonly string[];
  listFilesUnder(folder: string): readonly string[];
  /** The folders that hold a file of such a name, the outer ones first. */
  findFoldersWith(name: RegExp): string[];
  /** Does the work once for each key. */
  remember<T>(key: string, work: () => T): T;
}

export interface Sides<T> {
  before: T;
  after: T;
}

const toPlainText = (text: string): string => text.replace(/^\ufeff/, "").replace(/\r\n/g, "\n");
export const isInside = (path: string, folder: string): boolean =>
  folder === "." || `${path}/`.startsWith(`${folder}/`);
export const joinPath = (folder: string, path: string): string => posix.join(folder, path).replace(/(?<=.)\/$/, "");

const countLevels = (folder: string): number => (folder === "." ? 0 : folder.split("/").length);
const compareOuterFirst = (one: string, other: string): number =>
  countLevels(one) - countLevels(other) || (one < other ? -1 : 1);

/**
 * Indexes the paths once, so that no later question goes through all of them. A repository may have tens of thousands.
 */
export function indexFiles(listed: readonly string[], read: ProjectVersion["read"]): ProjectVersion {
  const paths = new Set(listed);
  const byFolder = groupBy(paths, (path) => posix.dirname(path));
  const byName = groupBy(paths, (path) => posix.basename(path));
  const known = new Map<string, unknown>();

  function remember<T>(key: string, work: () => T): T {
    if (!known.has(key)) known.set(key, work());
    return known.get(key) as T;
  }

  async function load(path: string): Promise<string | undefined> {
    const text = paths.has(path) ? await read(path) : undefined;
    return text && toPlainText(text);
  }

  function listFilesUnder(folder: string): readonly string[] {
    if (folder === ".") return listed;
    const parent = posix.dirname(folder);
    if (parent === folder) return [];
    const start = parent === "." ? 0 : parent.length + 1;
    const findSubfolder = (path: string): string => path.slice(0, path.indexOf("/", start) + 1);
    return remember(`parts ${parent}`, () => groupBy(listFilesUnder(parent), findSubfolder)).get(`${folder}/`) ?? [];
  }

  function findFoldersWith(name: RegExp): string[] {
    const files = [...byName].flatMap(([own, found]) => (name.test(own) ? found : []));
    return [...new Set(files.map((path) => posix.dirname(path)))].sort(compareOuterFirst);
  }

  return {
    paths,
    remember,
    listFilesUnder,
    read: (path) => remember(`text ${path}`, () => load(path)),
    listNamesIn: (folder) =>
      remember(`names ${folder}`, () => byFolder.get(folder)?.map((path) => posix.basename(path)) ?? []),
    findFoldersWith: (name) => [...remember(`folders ${name}`, () => findFoldersWith(name))],
  };
}

async function indexVersion(version: Version, known: ReadonlyMap<string, string | undefined>): Promise<ProjectVersion> {
  return indexFiles([...(await version.paths())], async (path) => known.get(path) ?? version.read(path));
}

export async function indexVersions({ files, before, after }: ChangeToRead): Promise<Sides<ProjectVersion>> {
  const [old, now] = await Promise.all([
    indexVersion(before, new Map(files.map((file) => [file.from ?? file.path, file.before]))),
    indexVersion(after, new Map(files.map((file) => [file.path, file.after]))),
  ]);
  return { before: old, after: now };
}

/** Every path that differs between the versions, with both paths of a renamed file. */
export const collectChangedPaths = ({ files, unread }: ChangeToRead): Set<string> =>
  new Set([...files.flatMap(({ path, from }) => (from ? [path, from] : path)), ...unread]);

/** The first line, from 1, that holds all of the parts. Failing that, the last parts are given up one by one. */
export function findLine(text: string | undefined, ...parts: string[]): number | undefined {
  if (parts.length === 0) return undefined;
  const index = text?.split("\n").findIndex((line) => parts.every((part) => line.includes(part))) ?? -1;
  return index >= 0 ? index + 1 : findLine(text, ...parts.slice(0, -1));
}
