import type { Launcher } from "../adapters/process/launcher.ts";
import { getErrorCode, SetupError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import type { Program } from "./runtime.ts";

const ANSWER_LIMIT_MS = 60_000;

/** The program's version as it prints it, or undefined if it is not on the PATH. Throws if it is too old or broken. */
export async function checkVersion(
  { title, command, npmPackage, leastVersion = "" }: Pick<Program, "command"> & Partial<Program>,
  launcher: Launcher,
  cwd: string,
): Promise<string | undefined> {
  const answer = await launcher.run(command, ["--version"], { cwd, timeoutMs: ANSWER_LIMIT_MS }).catch((error) => {
    if (getErrorCode(error) !== "ENOENT") throw error;
  });
  if (!answer) return undefined;
  if (answer.code !== 0)
    throw new SetupError(
      `${command} --version failed: ${toOneLine(answer.stderr, 200) || "no output"}. Install it again.`,
    );
  // Development builds say 0.0.0, or no number.
  const [version = "0.0.0"] = /\d+\.\d+\.\d+/.exec(`${answer.stdout}`) ?? [];
  if (version !== "0.0.0" && version.localeCompare(leastVersion, "en", { numeric: true }) < 0)
    throw new SetupError(
      `${title} ${version} is too old: ralphproof needs ${leastVersion} or later. Update it with \`npm install -g ${npmPackage}@latest\`.`,
    );
  return toOneLine(`${answer.stdout}`, 80);
}
