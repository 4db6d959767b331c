import { join } from "node:path";
import type { Secrets } from "../../engine/masking.ts";
import type { Workspace } from "../../engine/ports.ts";
import { createMasker } from "../../lib/masker.ts";
import { holdsSecrets, mayHoldSecrets } from "../../lib/secret-files.ts";
import { valuesToMaskAmong, valuesToMaskIn } from "../../lib/secrets.ts";
import { gitIn, nulSplit } from "../git/run.ts";
import { ifReadable, listFolder, readUpTo } from "./files.ts";

const LARGEST_FILE = 256 << 10;
const MOST_FILES = 500;
const IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ":/"];

/** Git lists an ignored folder as one entry. Its files count, and its folders only if their names tell of secrets. */
function secretFilesAt(directory: string, path: string): string[] {
  if (!path.endsWith("/")) return mayHoldSecrets(path) ? [path] : [];
  const names = ifReadable(() => listFolder(join(directory, path))) ?? [];
  return names.slice(0, MOST_FILES).flatMap((name) => {
    const isSecretFolder = holdsSecrets(`${path}${name}/file`) && path.split("/").length < 6;
    return [
      ...secretFilesAt(directory, path + name),
      ...(isSecretFolder ? secretFilesAt(directory, `${path}${name}/`) : []),
    ];
  });
}

/** Outside a repository nothing is ignored, so only the dotfiles at the top are taken for the user's own. */
async function secretFiles(directory: string): Promise<string[]> {
  const { code, stdout } = await gitIn(directory).attempt(IGNORED);
  const paths =
    code === 0 ? nulSplit(stdout.toString("utf8")) : listFolder(directory).filter((name) => name.startsWith("."));
  return paths
    .flatMap((path) => secretFilesAt(directory, path))
    .sort((a, b) => a.length - b.length)
    .slice(0, MOST_FILES);
}

/** The secrets of the environment, and of the project's ignored secret files: as they are, and as the run found them. */
export function openSecrets(
  directory: string,
  variables: NodeJS.ProcessEnv,
  workspace: Pick<Workspace, "usersLocalTexts">,
): Secrets {
  const masker = createMasker(valuesToMaskAmong(variables));
  return {
    ...masker,
    async refresh() {
      for (const { path, text } of workspace.usersLocalTexts()) masker.learn(valuesToMaskIn(text, path));
      for (const path of await secretFiles(directory)) {
        const text = readUpTo(join(directory, path), LARGEST_FILE);
        if (text !== undefined) masker.learn(valuesToMaskIn(text, path));
      }
    },
  };
}
