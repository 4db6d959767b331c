import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { packageRoot, runsFromSource } from "../../adapters/disk/package.ts";
import { getCheckout } from "../../core/checkout.ts";
import { pauseAll } from "../../lifecycle/live-runs.ts";
import { shareInProcess } from "../process-wide.ts";
import { liveRuns } from "./live.ts";

const SHUTDOWN_MS = 3000;

/** What all copies of the plugin in one process know of one project. */
interface Loads {
  /** The copy that answers. */
  current?: symbol;
  options?: object;
  /** Copies that have stood aside once, by their folder. */
  skipped: Set<string>;
}

const loadsByProject = shareInProcess("loads", new Map<string, Loads>());
const ownCode = join(packageRoot, runsFromSource ? "src" : "dist") + sep;

/** Whether the file is our entry, a link to it, or a loader that imports it. */
function leadsHere(file: string): boolean {
  if (!existsSync(file) || !/\.[jt]s$/.test(file)) return false;
  const real = realpathSync(file);
  const imports = readFileSync(real, "utf8").matchAll(/from\s+["'](?:file:\/\/)?([^"']+)["']/g);
  const specifiers = [...imports].map(([, path = ""]) => path);
  if (specifiers.includes("ralphproof") && packageRoot.startsWith(resolve(real, "../../..") + sep)) return true;
  const targets = specifiers.map((path) => resolve(dirname(real), decodeURI(path)));
  return [real, ...targets].some((path) => path.startsWith(ownCode));
}

function isLocalCopy(directory: string): boolean {
  const folders = ["plugins", "plugin"].map((name) => join(directory, ".opencode", name)).filter(existsSync);
  if (folders.some((folder) => readdirSync(folder).some((name) => leadsHere(join(folder, name))))) return true;
  return directory !== dirname(directory) && !existsSync(join(directory, ".git")) && isLocalCopy(dirname(directory));
}

interface Copy {
  /** False once a later copy has loaded for the same project. */
  isCurrent(): boolean;
  /** The plugin's options; a copy in .opencode/plugins/ has none of its own and takes the configured copy's. */
  options: object;
  /** Pauses the project's runs, when OpenCode closes it. */
  close(): Promise<void>;
}

/** Of several copies, the last to load answers. That is the project's own. Gives undefined if this copy stands aside. */
export function registerCopy(directory: string, options: object | undefined): Copy | undefined {
  const loads = loadsByProject.get(directory) ?? { skipped: new Set() };
  loadsByProject.set(directory, loads);
  if (options && Object.keys(options).length > 0) loads.options = options;
  const skipsLocal = /^(?!0$|false$)./.test(process.env.OPENCODE_SKIP_LOCAL_RALPH ?? "");
  // The same files may be loaded once globally and once through a link; then only one of the two stands aside.
  if (skipsLocal && !loads.skipped.has(ownCode) && isLocalCopy(directory)) {
    loads.skipped.add(ownCode);
    return undefined;
  }
  const self = Symbol(ownCode);
  loads.current = self;
  return {
    isCurrent: () => loads.current === self,
    options: loads.options ?? {},
    close() {
      if (loadsByProject.get(directory) === loads) loadsByProject.delete(directory);
      const runs = [...liveRuns].filter(({ run }) => getCheckout(run) === directory);
      return pauseAll(runs, "OpenCode closed the project or reloaded its plugins", SHUTDOWN_MS);
    },
  };
}
