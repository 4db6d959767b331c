// Finds the packages that were installed by hand, as with `npm install --no-save`. A clone of the project lacks them.
import { basename, join, posix } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { declaresDependencies } from "../../lib/manifests.ts";
import { listFolder } from "../disk/files.ts";
import { giveWay } from "../disk/give-way.ts";
import { readContentAsText, readStats } from "./disk.ts";

interface Installed {
  name: string;
  /** Its folder, or for Python the folder of its record. From the top. */
  path: string;
}

/** What comes with a Python environment. */
const ALWAYS_THERE = ["pip", "setuptools", "wheel"];

const names = z.record(z.string(), z.unknown()).catch({});
const nodeManifest = z.object({
  name: z.string().catch(""),
  dependencies: names,
  devDependencies: names,
  optionalDependencies: names,
  peerDependencies: names,
  peerDependenciesMeta: names,
});
const npmLock = z.object({ packages: z.record(z.string(), z.unknown()) });

/** Python takes `A_b` and `a-b` for one name. */
const normalize = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");
const isPython = ({ path }: Installed): boolean => path.endsWith(".dist-info");

export function listSiteFolders(environment: string): string[] {
  const versions = listFolder(join(environment, "lib")).map((name) => `lib/${name}/site-packages`);
  return [...versions, "Lib/site-packages"].filter((folder) => readStats(join(environment, folder)));
}

/** The packages in a `node_modules` folder or a Python environment. */
export function listInstalled(top: string, folder: string): Installed[] {
  const listInside = (path: string): string[] =>
    readStats(join(top, path, "."))?.isFile() ? [] : listFolder(join(top, path));
  if (basename(folder) === "node_modules")
    return listInside(folder)
      .flatMap((name) =>
        name.startsWith("@") ? listInside(`${folder}/${name}`).map((each) => `${name}/${each}`) : name,
      )
      .filter((name) => !name.startsWith(".") && readStats(join(top, folder, name, "package.json")))
      .map((name) => ({ name: normalize(name), path: `${folder}/${name}` }));
  return listSiteFolders(join(top, folder)).flatMap((site) =>
    listInside(`${folder}/${site}`)
      .filter((name) => name.endsWith(".dist-info"))
      .map((name) => ({ name: normalize(name.split("-")[0] ?? ""), path: `${folder}/${site}/${name}` })),
  );
}

/** The names that one of the project's manifests or lock files declares. In most formats, any word may be one. */
function readDeclared(file: string): string[] {
  const text = readContentAsText(file);
  const manifest = basename(file) === "package.json" && parseJson(nodeManifest, text);
  if (manifest) {
    const { name, dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
    return [
      name,
      ...Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies }),
    ];
  }
  const lock = file.endsWith(".json") && parseJson(npmLock, text);
  if (lock) return Object.keys(lock.packages).map((path) => path.replace(/.*node_modules\//, ""));
  return text.match(/(@[\w.-]+\/)?[\w.-]+/g) ?? [];
}

/** The names that installing the package brings with it. Of Python's extras, only those count that are `wanted`. */
function readRequired(top: string, installed: Installed, wanted: ReadonlySet<string>): string[] {
  if (isPython(installed)) {
    const lines = readContentAsText(join(top, installed.path, "METADATA")).matchAll(
      /^Requires-Dist: *([\w.-]+(?:\[.*?\])?)(.*)/gm,
    );
    return [...lines].flatMap(([, requirement = "", condition = ""]) => {
      const extra = /extra *== *["']([^"']+)/.exec(condition)?.[1];
      return extra && !wanted.has(normalize(extra)) ? [] : (requirement.match(/[\w.-]+/g) ?? []);
    });
  }
  const manifest = parseJson(nodeManifest, readContentAsText(join(top, installed.path, "package.json")));
  if (!manifest) return [];
  const peers = Object.keys(manifest.peerDependencies).filter((name) => !(name in manifest.peerDependenciesMeta));
  const nested = listInstalled(top, `${installed.path}/node_modules`).filter(({ path }) =>
    readStats(join(top, path))?.isDirectory(),
  );
  return [
    ...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
    ...peers,
    ...nested.flatMap((each) => readRequired(top, each, wanted)),
  ];
}

/** The package's own files and folders. A folder that Python packages share, such as `google`, is not its own. */
function listOwnPaths(top: string, installed: Installed, others: readonly Installed[]): string[] {
  if (!isPython(installed)) return [installed.path];
  const readRoots = ({ path }: Installed): string[] =>
    (readContentAsText(join(top, path, "RECORD")).match(/^[^./,"][^/,]*/gm) ?? []).map(
      (name) => `${posix.dirname(path)}/${name}`,
    );
  const shared = new Set(others.filter(isPython).flatMap(readRoots));
  return [...new Set([installed.path, ...readRoots(installed)])].filter(
    (path) => !shared.has(path) && basename(path) !== "__pycache__",
  );
}

/**
 * The paths of the packages in `folders` that are not among the `earlier` names, and that neither the project's `files`
 * declare nor another package needs.
 */
export async function findUndeclared(
  top: string,
  folders: readonly string[],
  earlier: Readonly<Record<string, readonly string[]>>,
  files: Iterable<string>,
): Promise<string[]> {
  const all: Installed[] = [];
  const undeclared = new Set<Installed>();
  for (const folder of folders) {
    const known = new Set([...(earlier[folder] ?? []), ...ALWAYS_THERE]);
    for (const installed of listInstalled(top, folder)) {
      all.push(installed);
      if (!known.has(installed.name)) undeclared.add(installed);
    }
  }
  if (undeclared.size === 0) return [];

  const manifests = [...files].filter(declaresDependencies);
  const wanted = new Set(manifests.flatMap((path) => readDeclared(join(top, path))).map(normalize));
  // Each pass adds what the wanted packages require, until a pass adds nothing.
  let size = -1;
  while (size !== wanted.size) {
    size = wanted.size;
    for (const installed of all) {
      await giveWay();
      if (wanted.has(installed.name)) undeclared.delete(installed);
      if (undeclared.size === 0) return [];
      if (undeclared.has(installed)) continue;
      for (const name of readRequired(top, installed, wanted)) wanted.add(normalize(name));
    }
  }
  const declared = all.filter((installed) => !undeclared.has(installed));
  return [...undeclared].flatMap((installed) => listOwnPaths(top, installed, declared));
}
