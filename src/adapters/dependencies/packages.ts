// Lists the packages in node_modules or vendor, with the code files that have changed.
import { listEntries } from "../disk/files.ts";
import { giveWay } from "../disk/give-way.ts";
import { getWriteTime, readStats } from "./disk.ts";

interface CodeFile {
  /** From the package's folder. */
  path: string;
  /** When it was last written. */
  time: number;
}

export interface Package {
  name: string;
  /** Relative to node_modules or vendor. */
  path: string;
  /** When its manifest, or else its oldest file, was written. */
  installedAt: number;
  /** The code files that were written after the given moment. */
  changed: CodeFile[];
}

const CODE = /^[^.].*\.(?:[cm]?[jt]sx?|json|php|go|rb|rs|py)$/;
/** Folders that programs write to as they run. */
const OUTPUT = /^(?:\..*|_*(?:cache|tmp|temp|logs?|generated)_*|__pycache__)$/;
/** The folders in which pnpm, Bun, Yarn and Deno keep the packages that they link to. */
const LINKED_STORE = /^\.(?:pnpm|bun|store|deno)$/;
const MANIFEST = /^(?:package|composer)\.json$/;

const isScope = (name: string): boolean => name.startsWith("@");

/**
 * Links are left alone: they lead to the project's own packages, or to those in a linked store.
 * In vendor, Composer and Go put each package two or more folders deep.
 */
export async function listPackages(root: string, type: "node_modules" | "vendor", sinceMs: number): Promise<Package[]> {
  const packages: Package[] = [];

  async function addAll(folder: string, isGroup: (name: string) => boolean, group = ""): Promise<void> {
    for (const { name } of listEntries(`${root}/${folder}`).filter((entry) => entry.isDirectory())) {
      const path = folder + name;
      if (LINKED_STORE.test(path))
        for (const entry of listEntries(`${root}/${path}`))
          await addAll(`${path}/${entry.name}/node_modules/`, isGroup);
      else if (!group && isGroup(name)) await addAll(`${path}/`, isGroup, `${name}/`);
      else if (!name.startsWith(".")) await add(group + name, path);
    }
  }

  async function add(name: string, path: string): Promise<void> {
    const home = `${root}/${path}`;
    const files: CodeFile[] = [];
    const folders = [""];
    for (const folder of folders) {
      await giveWay();
      for (const entry of listEntries(`${home}/${folder}`)) {
        const inner = folder + entry.name;
        if (entry.isFile()) {
          const isCode = CODE.test(entry.name) || (folder === "bin/" && !entry.name.includes("."));
          const stats = isCode ? readStats(`${home}/${inner}`) : undefined;
          if (stats) files.push({ path: inner, time: getWriteTime(stats) });
        } else if (entry.name === "node_modules" && entry.isDirectory()) await addAll(`${path}/${inner}/`, isScope);
        else if (entry.isDirectory() && !OUTPUT.test(entry.name)) folders.push(`${inner}/`);
      }
    }
    const first = files.find((file) => MANIFEST.test(file.path)) ?? files.toSorted((a, b) => a.time - b.time)[0];
    const changed = files.filter(({ time }) => time > sinceMs);
    if (first) packages.push({ name, path, installedAt: first.time, changed });
  }

  await addAll("", type === "vendor" ? (name) => !name.startsWith(".") : isScope);
  return packages;
}
