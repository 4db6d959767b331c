// A site's files, indexed by folder, and which folders hold the project itself.
import { posix } from "node:path";
import { isInside, type Project, within } from "../../proof/settings/project.ts";

import type { Site } from "./site.ts";

export interface Layout extends Project {
  site: Site;

  /** The folders that hold a file of such a name, the outer ones first. */
  foldersWith(name: RegExp): string[];
  filesUnder(folder: string): readonly string[];
  has(folder: string, ...names: string[]): boolean;
  /** Does the work once for each key. */
  remember<T>(key: string, work: () => T): T;
  /** The text of those of the files that exist, joined. */
  readIn(folder: string, ...names: string[]): Promise<string>;
}

const TEST_FOLDER = /(?:^|[-_])tests?$|^(?:specs?|__tests__|testing)$/i;
/** Never the project's own suite, wherever the folder lies. */
const FOREIGN_FOLDER =
  /^[._]|\{\{|^(?:node_modules|bower_components|vendor(?:ed)?|(?:third|3rd)[-_]?party|extern(?:al)?|deps|site-packages|venv|Pods|test[-_]?data)$|(?:^|[-_])(?:fixtures?|e2e)(?:$|[-_])/i;
/** Shows or measures the project, unless it is a package among the others. */
const SHOWCASE_FOLDER =
  /(?:^|[-_])(?:examples?|samples?|demos?|templates?|starters?|playgrounds?|bench(?:es|marks?)?)$|^(?:template|example)[-_]|^(?:docs?|documentation|website|www|sandbox(?:es)?|tutorials?|boilerplates?|scaffolds?|fuzz|archived?|integration[-_]?tests?)$/i;
const PACKAGES_FOLDER = /^(?:packages|crates|libs|services|modules)$/;

/** Whether the folder holds fixtures, examples, templates, vendored code or documentation. */
export function isAside(folder: string): boolean {
  if (folder === ".") return false;
  const names = folder.split("/");
  return names.some((name, index) => {
    const parent = names[index - 1] ?? "";
    if (FOREIGN_FOLDER.test(name) || TEST_FOLDER.test(parent)) return true;
    return SHOWCASE_FOLDER.test(name) && !(PACKAGES_FOLDER.test(parent) && index === names.length - 1);
  });
}

export const isBelow = (folder: string, outer: string): boolean => folder !== outer && isInside(folder, outer);

/** The folder and those above it, up to the work folder. */
export function listUpwards(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...listUpwards(parent)];
}

/** The files under the folder, less those under the other projects that lie in it. */
export function listOwnFiles(layout: Layout, folder: string, projects: readonly string[]): string[] {
  const inner = projects.filter((other) => isBelow(other, folder)).map((other) => `${other}/`);
  return layout.filesUnder(folder).filter((path) => !inner.some((start) => path.startsWith(start)));
}

const countLevels = (folder: string): number => (folder === "." ? 0 : folder.split("/").length);
const outerFirst = (one: string, other: string): number =>
  countLevels(one) - countLevels(other) || (one < other ? -1 : 1);

function addTo(lists: Map<string, string[]>, key: string, item: string): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

export function indexSite(site: Site): Layout {
  const paths = new Set(site.paths);
  const folders = new Map<string, string[]>();
  const homes = new Map<string, string[]>();
  for (const path of paths) {
    const folder = posix.dirname(path);
    const name = posix.basename(path);
    addTo(folders, folder, name);
    addTo(homes, name, folder);
  }

  const known = new Map<string, unknown>();
  function remember<T>(key: string, work: () => T): T {
    if (!known.has(key)) known.set(key, work());
    return known.get(key) as T;
  }
  async function load(path: string): Promise<string | undefined> {
    const text = paths.has(path) ? await site.read(path) : undefined;
    return text?.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  }
  const read = (path: string): Promise<string | undefined> => remember(`text ${path}`, () => load(path));

  /** Each folder's files are parted among its subfolders once, so that no question goes through all paths again. */
  function filesUnder(folder: string): readonly string[] {
    if (folder === ".") return site.paths;
    const parent = posix.dirname(folder);
    if (parent === folder) return [];
    const parts = remember(`parts ${parent}`, () => {
      const bySubfolder = new Map<string, string[]>();
      for (const path of filesUnder(parent))
        addTo(bySubfolder, path.slice(0, path.indexOf("/", parent === "." ? 0 : parent.length + 1) + 1), path);
      return bySubfolder;
    });
    return parts.get(`${folder}/`) ?? [];
  }

  return {
    site,
    paths,
    read,
    remember,
    namesIn: (folder) => folders.get(folder) ?? [],
    foldersWith(name) {
      const fitting = remember(`names ${name}`, () => [...homes.keys()].filter((own) => name.test(own)));
      return [...new Set(fitting.flatMap((own) => homes.get(own) ?? []))].sort(outerFirst);
    },
    filesUnder,
    has: (folder, ...names) => names.some((name) => paths.has(within(folder, name))),
    async readIn(folder, ...names) {
      const found = await Promise.all(names.map((name) => read(within(folder, name))));
      return found.filter((text) => text !== undefined).join("\n");
    },
  };
}
