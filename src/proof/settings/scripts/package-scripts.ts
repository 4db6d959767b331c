import * as z from "zod";
import { parseJson } from "../../../lib/json.ts";

const manifest = z.object({ scripts: z.record(z.string(), z.unknown()).default({}) }).catch({ scripts: {} });

/** The scripts of a package.json. Undefined for a broken manifest, which no package manager runs. */
export function packageScripts(text: string): Map<string, string> | undefined {
  const json = parseJson(manifest, text.trim());
  return (
    json &&
    new Map(Object.entries(json.scripts).map(([name, script]) => [name, typeof script === "string" ? script : ""]))
  );
}
