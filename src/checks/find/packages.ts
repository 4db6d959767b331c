// The packages of a JavaScript project, and the workspaces that they belong to.
import { posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { within } from "../../proof/settings/project.ts";
import { type Layout, listUpwards } from "./layout.ts";
import { parseYaml } from "./yaml.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const packageList = z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages);
const manifestSchema = z.object({
  packageManager: z.string().catch(""),
  scripts: z.record(z.string(), z.string().catch("")).catch({}),
  dependencies: table,
  devDependencies: table,
  workspaces: z.union([z.array(z.string()), packageList]).catch([]),
});

/** A manifest that is missing or broken reads as an empty one. */
export function readManifest(layout: Layout, folder: string): Promise<z.infer<typeof manifestSchema>> {
  const parse = (text: string) => parseJson(manifestSchema, text) ?? manifestSchema.parse({});
  return layout.remember(`manifest ${folder}`, () => layout.readIn(folder, "package.json").then(parse));
}

async function readMemberGlobs(layout: Layout, folder: string): Promise<string[]> {
  const pnpm = await layout.readIn(folder, "pnpm-workspace.yaml");
  return [
    ...(await readManifest(layout, folder)).workspaces,
    ...((pnpm && parseYaml(packageList, pnpm)) || []),
    ...(parseJson(packageList, await layout.readIn(folder, "lerna.json")) ?? []),
  ];
}

/** The root of the workspace for each package that is a member of one. */
export async function mapWorkspaces(layout: Layout, packages: readonly string[]): Promise<Map<string, string>> {
  const matchers = new Map<string, (folder: string) => boolean>();
  const roots = new Map<string, string>();
  for (const folder of packages) {
    const root = listUpwards(posix.dirname(folder)).find((outer) => matchers.get(outer)?.(folder));
    if (root !== undefined) roots.set(folder, root);
    if (!packages.some((other) => other.startsWith(folder === "." ? "" : `${folder}/`) && other !== folder)) continue;
    const globs = await readMemberGlobs(layout, folder);
    const wanted = globs.filter((glob) => !glob.startsWith("!")).map((glob) => within(".", glob));
    const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => within(".", glob.slice(1)));
    const matches = picomatch(wanted, { ignore });
    matchers.set(folder, (inner) => matches(posix.relative(folder, inner)));
  }
  return roots;
}

/** A command that runs a script in each package of a workspace. */
export const FAN_OUT =
  /^(?:turbo|nx|lerna|wsrun|ultra|moon|rush|lage|wireit)(?!\S)|^(?:npm|pnpm|yarn|bun|vp) (?:.* )?(?:-r|--recursive|--workspaces|-ws|workspaces|(?:--filter|-F)[= ]\S*[*!.{]\S*)(?:=true)?(?!\S)/;
