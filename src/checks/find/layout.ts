// A site's files, indexed by folder, and which folders hold the project itself.
import { posix } from "node:path";
import { isInside, type Project, within } from "../../proof/settings/project.ts";
import type { Trace } from "./actions.ts";
import type { Site } from "./site.ts";

export interface Layout extends Project {
  site: Site;
  /** The commands that have been followed so far. */
  traces: Map<string, Promise<Trace>>;
  /** The folders that hold a file of such a name, the outer ones first. */
  foldersWith(name: RegExp): string[];
  filesUnder(folder: string): string[];
  has(folder: string, ...names: string[]): boolean;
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

export function indexSite(site: Site): Layout {
  const paths = new Set(site.paths);
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const folder = posix.dirname(path);
    const names = folders.get(folder) ?? [];
    names.push(posix.basename(path));
    folders.set(folder, names);
  }

  const texts = new Map<string, Promise<string | undefined>>();
  async function load(path: string): Promise<string | undefined> {
    const text = paths.has(path) ? await site.read(path) : undefined;
    return text?.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  }
  function read(path: string): Promise<string | undefined> {
    const text = texts.get(path) ?? load(path);
    texts.set(path, text);
    return text;
  }

  return {
    site,
    traces: new Map(),
    paths,
    read,
    namesIn: (folder) => folders.get(folder) ?? [],
    foldersWith(name) {
      const holding = [...folders].filter(([, names]) => names.some((own) => name.test(own)));
      return holding.map(([folder]) => folder).sort(outerFirst);
    },
    filesUnder(folder) {
      const start = folder === "." ? "" : `${folder}/`;
      return site.paths.filter((path) => path.startsWith(start));
    },
    has: (folder, ...names) => names.some((name) => paths.has(within(folder, name))),
    async readIn(folder, ...names) {
      const found = await Promise.all(names.map((name) => read(within(folder, name))));
      return found.filter((text) => text !== undefined).join("\n");
    },
  };
}
