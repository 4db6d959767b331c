import { join } from "node:path";
import { buildSync } from "esbuild";
import { scratch } from "./files.ts";
import { repository } from "./programs.ts";

/** Bundles code that imports from "./src/…", for a test that needs it in another process. Returns the file. */
export function script(contents: string): string {
  const outfile = join(scratch(), "script.cjs");
  buildSync({ stdin: { contents, resolveDir: repository }, outfile, bundle: true, platform: "node" });
  return outfile;
}
