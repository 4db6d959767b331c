import { posix } from "node:path";
import { appendToFile } from "../../adapters/disk/files.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import type { Settings } from "../../core/settings.ts";
import { InputError } from "../../lib/errors.ts";
import {
  type ChangeProof,
  chooseExitCode,
  judgeChange,
  renderChangeProof,
  toChangeProofJson,
} from "../../views/change-proof.ts";
import { listAnnotations, renderJobSummary } from "../../views/github-actions.ts";
import type { Handler } from "../command.ts";
import { createChooser } from "./choose-checks.ts";
import { proveChange } from "./prove-change.ts";
import { chooseReviewer, readTaskToReview } from "./task-review.ts";

/** GitHub reads workflow commands from both of a step's streams, so `stream` may be either. */
function tellGitHub(proof: ChangeProof, prefix: string, stream: NodeJS.WriteStream): void {
  const { GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: outputs } = process.env;
  for (const line of listAnnotations(proof, (path) => posix.join(prefix, path))) stream.write(`${line}\n`);
  if (summary) appendToFile(summary, `${renderJobSummary(proof)}\n`);
  if (outputs) appendToFile(outputs, `verdict=${judgeChange(proof)}\n`);
}

export const runProve: Handler = async (input, host) => {
  const { options } = input;
  const { directory, signal = new AbortController().signal } = host;
  if (options.static && (options.requireTests || options.full)) {
    const flag = options.requireTests ? "--require-tests" : "--full";
    throw new InputError(`--static runs nothing, so it excludes ${flag}. Give one.`);
  }
  const repository = await findRepository(directory);
  if (!repository)
    throw new InputError(
      `${directory} is not in a git repository, so there is nothing to compare it with. Run this in one.`,
    );
  const task = await readTaskToReview(input, host);
  const review = task !== undefined && {
    task,
    host,
    isFromIssue: options.issue !== undefined,
    chooseReviewer: (asked: Settings) => chooseReviewer(asked, options),
  };
  const proof = await proveChange({
    directory,
    repository,
    signal,
    ref: options.base,
    isStatic: options.static ?? false,
    full: options.full ?? false,
    chooseChecks: createChooser(options, host),
    review: review || undefined,
  });
  if (options.github) tellGitHub(proof, repository.prefix, options.json ? process.stderr : process.stdout);
  return { text: renderChangeProof(proof), json: toChangeProofJson(proof), exitCode: chooseExitCode(proof) };
};
