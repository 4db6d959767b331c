// pnpm records its store in node_modules, and refuses to add a package from any other. Where the sandbox cannot write
// to the user's store, its own is at the same path under a prefix, and the records name that one while the run lasts.
import { utimesSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { load } from "../../lib/load.ts";
import { findStores } from "../dependencies/stores.ts";
import { readText, replaceFile } from "../disk/files.ts";
import { getDataHome } from "../disk/folders.ts";
import { isWithin } from "../disk/paths.ts";
import { findRealFile, readStats } from "../git/disk.ts";

interface StoreRecord {
  /** The store's path, which ends in the version of the store's layout, as `v10`. */
  store: string;
  rewrite(store: string): void;
}

export function findPnpmHome(env: NodeJS.ProcessEnv): string {
  if (env.PNPM_HOME) return env.PNPM_HOME;
  const isMacDefault = process.platform === "darwin" && !env.XDG_DATA_HOME;
  return isMacDefault ? join(env.HOME ?? "", "Library/pnpm") : join(getDataHome(), "pnpm");
}

export const findUsualStore = (env: NodeJS.ProcessEnv): string =>
  env.pnpm_config_store_dir || env.npm_config_store_dir || join(findPnpmHome(env), "store");

function readRecord(file: string): StoreRecord | undefined {
  // An agent may have linked the file to another project's.
  const text = findRealFile(file) === file ? readText(file) : undefined;
  if (!text) return undefined;
  const { parseDocument, isScalar } = load("yaml");
  const node = parseDocument(text).get("storeDir", true);
  if (!isScalar(node) || !node.range || typeof node.value !== "string" || !isAbsolute(node.value)) return undefined;
  const [start, end] = node.range;
  return {
    store: node.value,
    rewrite(store) {
      const stats = readStats(file);
      replaceFile(file, text.slice(0, start) + JSON.stringify(store) + text.slice(end), false);
      // The file's time tells when the last installation ended.
      if (stats) utimesSync(file, stats.atime, stats.mtime);
    },
  };
}

async function listRecords(top: string): Promise<StoreRecord[]> {
  const folders = (await findStores(top)).filter(({ type }) => type === "node_modules");
  const paths = new Set(["node_modules", ...folders.map(({ path }) => path)]);
  return [...paths].flatMap((path) => readRecord(join(top, path, ".modules.yaml")) ?? []);
}

/** Makes the records in the project name the user's store again. */
export async function returnPnpmStore(top: string, prefix: string): Promise<void> {
  for (const { store, rewrite } of await listRecords(top))
    if (isWithin(prefix, store)) rewrite(store.slice(prefix.length));
}

/** Gives the variables that lead pnpm to a store which it can write, and which the project's records name. */
export async function lendPnpmStore(top: string, prefix: string, canWrite: (folder: string) => boolean) {
  // A run that was killed has left the records naming its sandbox's store.
  await returnPnpmStore(top, prefix);
  const records = await listRecords(top);
  const users = records[0] ? dirname(records[0].store) : findUsualStore(process.env);
  const own = canWrite(users) ? users : join(prefix, users);
  for (const { store, rewrite } of records) if (own !== users && dirname(store) === users) rewrite(join(prefix, store));
  return { npm_config_store_dir: own, pnpm_config_store_dir: own };
}
