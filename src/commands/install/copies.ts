import { cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../adapters/disk/package.ts";
import { InputError } from "../../lib/errors.ts";

/** Tells a folder that we copied from one of the user's with the same name. */
const MARK = ".ralphproof";

const isOurs = (folder: string): boolean => existsSync(join(folder, MARK));

export function refuseForeign(folder: string): void {
  if (existsSync(folder) && !isOurs(folder))
    throw new InputError(`${folder} exists and is not ralphproof's. Move it away and try again.`);
}

/** Whether there was a copy to remove. */
export function removeCopy(folder: string): boolean {
  if (!isOurs(folder)) return false;
  rmSync(folder, { recursive: true });
  return true;
}

/** Copies a folder of the package's integrations/, in place of any earlier copy. */
export function placeCopy(source: string, folder: string): void {
  refuseForeign(folder);
  removeCopy(folder);
  cpSync(join(packageRoot, "integrations", source), folder, { recursive: true });
  writeFileSync(join(folder, MARK), "`ralph-loop install` replaces this folder, and `uninstall` removes it.\n");
}
