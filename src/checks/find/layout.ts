// A site's files, indexed by folder, and which folders hold the project itself.
import { posix } from "node:path";
import { indexFiles, isInside, joinPath, type ProjectVersion } from "../../proof/settings/project.ts";

import type { Site } from "./site.ts";

export interface Layout extends ProjectVersion {
  site: Site;

  has(folder: string, ...names: string[]): boolean;
  /** The text of those of the files that exist, joined. */
  readIn(folder: string, ...names: string[]): Promise<string>;
}

const TEST_FOLDER = /(?:^|[-_])tests?$|^(?:specs?|__tests__|testing)$/i;
/** A folder with such a name never holds the project's own suite, wherever it lies. */
const FOREIGN_FOLDER =
  /^[._]|\{\{|^(?:node_modules|bower_components|vendor(?:ed)?|(?:third|3rd)[-_]?party|extern(?:al)?|deps|site-packages|venv|Pods|test[-_]?data)$|(?:^|[-_])(?:fixtures?|e2e)(?:$|[-_])/i;
/** A folder with such a name only shows or measures the project, unless it lies among the packages. */
const SHOWCASE_FOLDER =
  /(?:^|[-_])(?:examples?|samples?|demos?|templates?|starters?|playgrounds?|bench(?:es|marks?)?)$|^(?:template|example|perf)[-_]|^(?:docs?|documentation|website|www|sandbox(?:es)?|tutorials?|boilerplates?|scaffolds?|fuzz|archived?|integration[-_]?tests?)$/i;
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

export const keepOutermost = (folders: readonly string[]): string[] =>
  folders.filter((folder) => !folders.some((outer) => isBelow(folder, outer)));

export const isBelow = (folder: string, outer: string): boolean => folder !== outer && isInside(folder, outer);

/** The folder and those above it, up to the work folder. */
export function listUpwards(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...listUpwards(parent)];
}

/** The files under the folder, less those under the other projects that lie in it. */
export function listOwnFiles(layout: Layout, folder: string, projects: readonly string[]): string[] {
  const inner = projects.filter((other) => isBelow(other, folder)).map((other) => `${other}/`);
  return layout.listFilesUnder(folder).filter((path) => !inner.some((start) => path.startsWith(start)));
}

export function indexSite(site: Site): Layout {
  const project = indexFiles(site.paths, (path) => site.read(path));
  return {
    ...project,
    site,
    has: (folder, ...names) => names.some((name) => project.paths.has(joinPath(folder, name))),
    async readIn(folder, ...names) {
      const found = await Promise.all(names.map((name) => project.read(joinPath(folder, name))));
      return found.filter((text) => text !== undefined).join("\n");
    },
  };
}
