// Which packages belong to a JavaScript workspace.
import { posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { parseData } from "../parsers/settings.ts";
import { isInside, joinPath, type ProjectVersion } from "../project.ts";

const globs = z.array(z.string());
const packageList = z.object({ packages: globs }).transform(({ packages }) => packages);
const manifest = z.object({ workspaces: z.union([globs, packageList]) }).transform(({ workspaces }) => workspaces);
const SOURCES = { "package.json": manifest, "pnpm-workspace.yaml": packageList, "lerna.json": packageList };

/** Gives a test of whether a folder is a member of the workspace. Undefined if `root` declares no members. */
export async function readWorkspace(project: ProjectVersion, root: string) {
  const declared: string[] = [];
  for (const [name, schema] of Object.entries(SOURCES)) {
    const text = await project.read(joinPath(root, name));
    if (text) declared.push(...(schema.safeParse(await parseData(name, text)).data ?? []));
  }
  if (declared.length === 0) return undefined;
  const wanted = declared.filter((glob) => !glob.startsWith("!")).map((glob) => joinPath(".", glob));
  const ignore = declared.filter((glob) => glob.startsWith("!")).map((glob) => joinPath(".", glob.slice(1)));
  const matches = picomatch(wanted, { ignore });
  return (folder: string): boolean => matches(posix.relative(root, folder));
}

/** The packages that `pnpm -r` and the like enter. Where no members are declared, it is all that are no fixture. */
export async function listMembers(project: ProjectVersion, root: string): Promise<string[]> {
  const isMember = (await readWorkspace(project, root)) ?? ((folder: string) => !/fixtures?(?:\/|$)/.test(folder));
  const below = project
    .findFoldersWith(/^package\.json$/)
    .filter((folder) => folder !== root && isInside(folder, root));
  return below.filter((folder) => !folder.includes("node_modules/") && isMember(folder));
}
