import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot, runsFromSource } from "../adapters/disk/package.ts";
import { AS_RUNTIME } from "../adapters/process/watchdog.ts";
import { InputError, SetupError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import { eachText, skippedNote } from "./contents.ts";
import type { Folder } from "./git.ts";
import type { Match, Reply, Request } from "./matcher/messages.ts";
import { streamProgram } from "./program.ts";
import type { RepositoryFile } from "./repository.ts";

/** Leaves out minified files, which are slow to parse and whose matches nobody can read. */
export async function parsable(
  folder: Folder,
  files: readonly RepositoryFile[],
): Promise<{ paths: string[]; note: { skipped?: string } }> {
  const paths: string[] = [];
  const minified: string[] = [];
  const unread = await eachText(folder, files, ({ path }, text) => {
    (text.split("\n").some((line) => line.length > 5000) ? minified : paths).push(path);
  });
  return { paths, note: skippedNote([...minified, ...unread], "minified, over 2 MB or unreadable") };
}

/** The arguments with which our own runtime starts the matcher. */
function matcherArguments(): string[] {
  if (!runsFromSource) return [join(packageRoot, "dist/matcher.js")];
  const source = join(packageRoot, "src/autopsy/matcher/matcher.ts");
  if (process.versions.bun) return [source];
  return ["--import", pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href, source];
}

/** Gives `take` each match until it returns false. Resolves to the warning about the pattern, if there is one. */
export async function astGrep(
  { root, signal }: Folder,
  search: Omit<Request, "root">,
  take: (match: Match) => boolean,
): Promise<string | undefined> {
  if (search.paths.length === 0) return undefined;
  let warning: string | undefined;
  const read = (record: string): boolean => {
    const reply: Reply = JSON.parse(record);
    if ("match" in reply) return take(reply.match);
    if ("invalid" in reply) {
      const cause = toOneLine(reply.invalid, 300);
      throw new InputError(`ast-grep: ${cause} Give one whole expression or statement, and a lang such as ts or go.`);
    }
    warning = reply.warning;
    return true;
  };
  const { code, stderr } = await streamProgram(process.execPath, matcherArguments(), {
    name: "ast-grep",
    // Not in the repository: Bun would read its bunfig.toml, which can name a script to run.
    cwd: packageRoot,
    env: { ...process.env, ...AS_RUNTIME },
    input: JSON.stringify({ root, ...search } satisfies Request),
    signal,
    read,
  });
  if (code !== 0)
    throw new SetupError(`ast-grep failed: ${toOneLine(stderr, 300) || "it was killed"}. Narrow the path.`);
  return warning;
}
