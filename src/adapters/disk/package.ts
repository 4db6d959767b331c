import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
  return existsSync(join(folder, "package.json")) || folder === dirname(folder) ? folder : findRoot(dirname(folder));
}

/** The package's folder, whether this runs from the source or from the bundle. */
export const packageRoot: string = findRoot(dirname(fileURLToPath(import.meta.url)));
export const runsFromSource: boolean = import.meta.url.endsWith(".ts");

export function readPackageVersion(): string {
  const manifest: { version: string } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  return manifest.version;
}
