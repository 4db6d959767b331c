import { join } from "node:path";
import { buildSync } from "esbuild";
import { scratch } from "./files.ts";
import { repository } from "./programs.ts";

/** Bundles code that imports from "./src/…", for a test that needs it in another process. Returns the file. */
export function script(contents: string): string {
  const outfile = join(scratch(), "script.cjs");
  // Libraries that load on demand are then found from here.
  const define = { "import.meta.url": JSON.stringify(import.meta.url) };
  buildSync({ stdin: { contents, resolveDir: repository }, outfile, bundle: true, platform: "node", define });
  return outfile;
}
