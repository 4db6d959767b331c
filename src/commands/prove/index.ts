import { posix } from "node:path";
import { appendToFile } from "../../adapters/disk/files.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import type { Settings } from "../../core/settings.ts";
import { InputError } from "../../lib/errors.ts";
import {
  type ChangeProof,
  changeProofJson,
  changeProofText,
  chooseExitCode,
  judgeChange,
} from "../../views/change-proof.ts";
import { annotations, jobSummary } from "../../views/github-actions.ts";
import type { Handler } from "../command.ts";
import { createChooser } from "./choose-checks.ts";
import { proveChange } from "./prove-change.ts";
import { chooseReviewer, readTaskToReview } from "./task-review.ts";

/** The runner reads commands from both of a step's streams. */
function tellGitHub(proof: ChangeProof, prefix: string, stream: NodeJS.WriteStream): void {
  const { GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: outputs } = process.env;
  for (const line of annotations(proof, (path) => posix.join(prefix, path))) stream.write(`${line}\n`);
  if (summary) appendToFile(summary, `${jobSummary(proof)}\n`);
  if (outputs) appendToFile(outputs, `verdict=${judgeChange(proof)}\n`);
}

export const prove: Handler = async (input, host) => {
  const { options } = input;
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
  const task = await readTaskToReview(input, host);
  const review = task !== undefined && {
    task,
    host,
    isFromIssue: options.issue !== undefined,
    chooseReviewer: (asked: Settings) => chooseReviewer(asked, options),
  };
  const proof = await proveChange({
    ...{ directory, repository, signal },
    ref: options.base,
    isStatic: options.static ?? false,
    full: options.full ?? false,
    chooseChecks: createChooser(options, host),
    review: review || undefined,
  });
  if (options.github) tellGitHub(proof, repository.prefix, options.json ? process.stderr : process.stdout);
  return { text: changeProofText(proof), json: changeProofJson(proof), exitCode: chooseExitCode(proof) };
};
