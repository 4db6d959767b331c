// Where a project keeps its secrets.
import { join } from "node:path";
import { holdsSecrets, isEnvFile, mayHoldSecrets } from "../../lib/secret-files.ts";
import { openGit, splitAtNul } from "../git/run.ts";
import { ifReadable, listFolder, readUpTo } from "./files.ts";

const LARGEST_FILE = 256 << 10;
const MOST_FILES = 500;
const OTHERS = ["ls-files", "-z", "--others", "--exclude-standard"];

export interface LocalText {
  path: string;
  text: string;
}

/** Git lists an ignored folder as one entry. Its files count, and its folders only if their names tell of secrets. */
function listSecretFiles(directory: string, path: string): string[] {
  if (!path.endsWith("/")) return mayHoldSecrets(path) ? [path] : [];
  const names = ifReadable(() => listFolder(join(directory, path))) ?? [];
  return names.slice(0, MOST_FILES).flatMap((name) => {
    const isSecretFolder = holdsSecrets(`${path}${name}/file`) && path.split("/").length < 6;
    return [
      ...listSecretFiles(directory, path + name),
      ...(isSecretFolder ? listSecretFiles(directory, `${path}${name}/`) : []),
    ];
  });
}

function readTexts(directory: string, paths: string[]): LocalText[] {
  const nearest = paths.sort((a, b) => a.length - b.length).slice(0, MOST_FILES);
  return nearest.map((path) => ({ path, text: readUpTo(join(directory, path), LARGEST_FILE) ?? "" }));
}

/** Outside a repository nothing is ignored, so only the dotfiles at the top are taken for the user's own. */
export async function readIgnoredSecrets(directory: string): Promise<LocalText[]> {
  const { code, stdout } = await openGit(directory).attempt([...OTHERS, "--ignored", "--directory", "--", ":/"]);
  const listed =
    code === 0 ? splitAtNul(stdout.toString("utf8")) : listFolder(directory).filter((name) => name.startsWith("."));
  const paths = listed.flatMap((path) => listSecretFiles(directory, path));
  return readTexts(directory, paths);
}

/** A `.env` is secret also where nobody has told git to ignore it. */
export async function readUntrackedSecrets(directory: string): Promise<LocalText[]> {
  const { stdout } = await openGit(directory).attempt([...OTHERS, "--", ":/*.env*", ":/*.dev.vars"]);
  return readTexts(directory, splitAtNul(stdout.toString("utf8")).filter(isEnvFile));
}
