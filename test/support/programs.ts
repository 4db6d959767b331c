import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Installs the host pinned in test/hosts/programs/<name> on first use, and returns its `node_modules`.
 * The folder is named after the pin and appears by one rename, so test workers can race for it.
 * `PATH` is for a host that only installs under another Node.
 */
export function program(name: string, PATH = process.env.PATH): string {
  const pin = join(repository, "test/hosts/programs", name);
  const hash = createHash("sha256")
    .update(readFileSync(join(pin, "package.json")))
    .digest("hex");
  const cache = join(repository, ".cache/programs");
  const folder = join(cache, `${name}-${hash.slice(0, 8)}`);
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    const staging = mkdtempSync(join(cache, "installing-"));
    try {
      cpSync(pin, staging, { recursive: true });
      execFileSync("npm", ["install", "--no-audit", "--no-fund"], {
        cwd: staging,
        env: { ...process.env, PATH },
        stdio: "pipe",
        shell: process.platform === "win32",
      });
      renameSync(staging, folder);
    } catch (error) {
      rmSync(staging, { recursive: true, force: true });
      if (!existsSync(folder)) throw error;
    }
  }
  return join(folder, "node_modules");
}
