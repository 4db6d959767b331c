// The packages of a JavaScript project, and the workspaces that they belong to.

import { posix } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { readWorkspace } from "../../proof/settings/scripts/workspaces.ts";
import { isBelow, type Layout, listUpwards } from "./layout.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  packageManager: z.string().catch(""),
  scripts: z.record(z.string(), z.string().catch("")).catch({}),
  dependencies: table,
  devDependencies: table,
});

/** A manifest that is missing or broken reads as an empty one. */
export function readManifest(layout: Layout, folder: string): Promise<z.infer<typeof manifestSchema>> {
  const parse = (text: string) => parseJson(manifestSchema, text) ?? manifestSchema.parse({});
  return layout.remember(`manifest ${folder}`, () => layout.readIn(folder, "package.json").then(parse));
}

/** The root of the workspace for each package that is a member of one. */
export async function mapWorkspaces(layout: Layout, packages: readonly string[]): Promise<Map<string, string>> {
  const matchers = new Map<string, ((folder: string) => boolean) | undefined>();
  const roots = new Map<string, string>();
  for (const folder of packages) {
    const root = listUpwards(posix.dirname(folder)).find((outer) => matchers.get(outer)?.(folder));
    if (root !== undefined) roots.set(folder, root);
    const holdsPackages = packages.some((other) => isBelow(other, folder));
    if (holdsPackages) matchers.set(folder, await readWorkspace(layout, folder));
  }
  return roots;
}

/** A command that runs a script in each package of a workspace. */
export const FAN_OUT =
  /^(?:turbo|nx|lerna|wsrun|ultra|moon|rush|lage|wireit)(?!\S)|^(?:npm|pnpm|yarn|bun|vp) (?:.* )?(?:-r|--recursive|--workspaces|-ws|workspaces|(?:--filter|-F)[= ]\S*[*!.{]\S*)(?:=true)?(?!\S)/;
