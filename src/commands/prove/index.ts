import { posix } from "node:path";
import { detectProject } from "../../adapters/disk/detect.ts";
import { appendToFile } from "../../adapters/disk/files.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import { InputError } from "../../lib/errors.ts";
import type { Host } from "../../lifecycle/host.ts";
import { type ChangeProof, changeProofJson, changeProofText, exitCodeOf, verdictOf } from "../../views/change-proof.ts";
import { annotations, jobSummary } from "../../views/github-actions.ts";
import type { Handler } from "../command.ts";
import { askedSettings, CONFIG_FILE } from "../config.ts";
import type { Options } from "../options.ts";
import { type ChangeRequest, type Checks, proveChange } from "./prove-change.ts";

/** The files at a project's top from which its test command is detected, or which could make it look like another kind. */
const MANIFEST =
  /^(package\.json|deno\.jsonc?|go\.mod|Cargo\.toml|pom\.xml|(build|settings)\.gradle(\.kts)?|(GNUm|[mM])akefile)$/;

/** A change must not choose its own check, so the base's settings hold, and its test command is run too. */
async function checksFor(
  options: Options,
  host: Host,
  ...[changed, atBase]: Parameters<ChangeRequest["chooseChecks"]>
): Promise<Checks> {
  const configuredIn = changed.includes(CONFIG_FILE.replace("\\", "/")) ? await atBase() : host.directory;
  const { settings } = askedSettings(options, { ...host, directory: configuredIn });
  const { verify, check, knownFailures = verify.length === 0, requireTests = false, verifyTimeout } = settings;
  const detects = check && verify.length === 0;
  const now = detects ? detectProject(host.directory) : {};
  const then =
    detects && !options.static && changed.some((path) => MANIFEST.test(path)) ? detectProject(await atBase()) : now;
  const detected = [now.language !== then.language && then.testCommand, now.testCommand ?? then.testCommand];
  const commands = [...new Set([...verify, ...detected.flatMap((command) => command || [])])];
  if (requireTests && commands.length === 0 && !options.static)
    throw new InputError(
      '--require-tests needs a check, and no test command was found. Name one, as in --verify "npm test".',
    );
  if (!options.static && commands.length > 0) await host.approve?.(commands);
  return { commands, knownFailures, requireTests, timeoutMs: verifyTimeout };
}

/** The runner reads commands from both of a step's streams. */
function tellGitHub(proof: ChangeProof, prefix: string, stream: NodeJS.WriteStream): void {
  const { GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: outputs } = process.env;
  for (const line of annotations(proof, (path) => posix.join(prefix, path))) stream.write(`${line}\n`);
  if (summary) appendToFile(summary, `${jobSummary(proof)}\n`);
  if (outputs) appendToFile(outputs, `verdict=${verdictOf(proof)}\n`);
}

export const prove: Handler = async ({ options }, host) => {
  const { directory, signal = new AbortController().signal } = host;
  const needsRunning = options.static && (["requireTests", "full"] as const).find((name) => options[name]);
  if (needsRunning)
    throw new InputError(
      `--static runs nothing, so it excludes ${needsRunning === "full" ? "--full" : "--require-tests"}. Give one.`,
    );
  const repository = await findRepository(directory);
  if (!repository)
    throw new InputError(
      `${directory} is not in a git repository, so there is nothing to compare it with. Run this in one.`,
    );
  const proof = await proveChange({
    ...{ directory, repository, signal },
    ref: options.base,
    isStatic: options.static ?? false,
    full: options.full ?? false,
    chooseChecks: (changed, atBase) => checksFor(options, host, changed, atBase),
  });
  if (options.github) tellGitHub(proof, repository.prefix, options.json ? process.stderr : process.stdout);
  return { text: changeProofText(proof), json: changeProofJson(proof), exitCode: exitCodeOf(proof) };
};
