import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { InputError, SetupError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { eachText, skippedNote } from "./contents.ts";
import type { Folder } from "./git.ts";
import { batches, streamProgram } from "./program.ts";
import type { RepositoryFile } from "./repository.ts";

const Range = z.object({
  byteOffset: z.object({ start: z.number() }),
  start: z.object({ line: z.number() }),
  end: z.object({ line: z.number() }),
});
const Match = z.object({
  file: z.string().transform((file) => file.replace(/^\.[/\\]/, "")),
  text: z.string(),
  range: Range,
  ruleId: z.string().optional(),
  metaVariables: z.object({ single: z.record(z.string(), z.object({ range: Range })) }).optional(),
});
export type AstMatch = z.output<typeof Match>;

/** The program from the platform's own package. @ast-grep/cli, which would choose it, has an install script. */
function astGrepPath(): string {
  const { platform, arch } = process;
  const musl = existsSync(`/lib/ld-musl-${arch === "arm64" ? "aarch64" : "x86_64"}.so.1`);
  const suffixes = platform === "linux" ? (musl ? ["-musl", "-gnu"] : ["-gnu", "-musl"]) : ["", "-msvc"];
  const program = platform === "win32" ? "ast-grep.exe" : "ast-grep";
  const folders = createRequire(import.meta.url).resolve.paths("@ast-grep/cli") ?? [];
  const path = folders
    .flatMap((folder) => suffixes.map((end) => join(folder, "@ast-grep", `cli-${platform}-${arch}${end}`, program)))
    .find((candidate) => existsSync(candidate));
  if (path) return path;
  throw new SetupError(`ast-grep is missing for ${platform}-${arch}. Reinstall ralphproof with optional dependencies.`);
}

/** Leaves out minified files: every match carries its whole line, so one such file can make gigabytes of output. */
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

/** Gives `take` each match until it returns false. Resolves to ast-grep's warning about the pattern, if it has one. */
export async function astGrep(
  { root, signal }: Folder,
  args: string[],
  paths: readonly string[],
  take: (match: AstMatch) => boolean,
): Promise<string | undefined> {
  let more = true;
  let warning: string | undefined;
  const read = (record: string): boolean => {
    more = take(Match.parse(JSON.parse(record)));
    return more;
  };
  // Without a config of ours it would read the repository's sgconfig.yml, which can name a library to load.
  const flags = [`--config=${devNull}`, "--json=stream", "--threads=1", "--color=never"];
  for (const batch of batches(paths)) {
    const options = { cwd: root, signal, read };
    const { code, stderr } = await streamProgram(astGrepPath(), [...args, ...flags, "--", ...batch], options);
    if (code !== 0 && code !== 1) {
      const cause = oneLine(stderr.replace(/^(Help|See also|For more|✖).*|^error:|╰▻/gim, ""), 300);
      throw new InputError(`ast-grep: ${cause} Give one whole expression or statement, and a lang such as ts or go.`);
    }
    warning ??= /^Warning: (Pattern.*)/m.exec(stderr)?.[1];
    if (!more) break;
  }
  return warning;
}
