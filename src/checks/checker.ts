// Runs one check, in the working copy or in a scratch copy. The loop, `prove` and the start of a run all go through it.
import { randomUUID } from "node:crypto";
import { digest, tail } from "../lib/text.ts";
import { countsOf } from "../proof/names.ts";
import type { TestRun, TestRuns } from "../proof/project.ts";
import { NO_CACHES, pointAtFolder, ranTestsOfCheckout, showsCachedAnswer } from "./blindness.ts";
import type { CheckerPorts, Folder, ScratchCopy } from "./ports.ts";
import type { CheckRun } from "./result.ts";

/** Characters. Build tools say at their end what they took from a cache. */
const WATCHED_OUTPUT = 20_000;

export interface RunRequest {
  tree: string;
  command: string;
  /** `here` is the working copy, which holds `tree`. A `copy` is made clean for each run. */
  where: "here" | "copy";
  /** The command builds the project, so it is always run in a copy, where its output harms nothing. */
  builds?: boolean | undefined;
  /** For a copy: local files that it gets as they are now. */
  overlay?: readonly string[];
  withoutCi?: boolean;
  timeoutMs?: number;
}

/** The id of the run that stands for the command on that snapshot. */
export const nameRun = (tree: string, command: string): string => digest(`${tree} ${command}`);

export type Checker = ReturnType<typeof createChecker>;

/** `commandsWithoutCi` are known to fail under the `CI=1` that we set. */
export function createChecker(ports: CheckerPorts, commandsWithoutCi: readonly string[] = []) {
  const { copy, shell, store, signal } = ports;
  const withoutCi = new Set(commandsWithoutCi);
  const idFor = (tree: string, command: string): string =>
    nameRun(tree, withoutCi.has(command) ? `${command}\0without CI` : command);

  async function runIn(folder: Folder, request: Omit<RunRequest, "where">): Promise<CheckRun> {
    const { tree, command, timeoutMs = ports.timeoutMs } = request;
    const isWithoutCi = request.withoutCi ?? withoutCi.has(command);
    const began = Date.now();
    let output = "";
    const { check, ledger } = await shell(pointAtFolder(command, folder), {
      directory: folder.directory,
      variables: { ...NO_CACHES, ...folder.variables() },
      withoutCi: isWithoutCi,
      timeoutMs,
      signal,
      onOutput(_stream, text) {
        output = tail(output + text, WATCHED_OUTPUT);
      },
    });
    signal.throwIfAborted();
    const tests = ledger && countsOf([ledger]);
    const run: CheckRun = { ...check, command, tree, tookMs: Date.now() - began, tests, ledger };
    if (isWithoutCi) run.withoutCi = true;
    if (ranTestsOfCheckout(folder, ledger)) run.blind = "checkout";
    else if (check.verdict === "passed" && !tests?.passed && showsCachedAnswer(output)) run.blind = "cache";
    return run;
  }

  /** Also gives the copy, which stays as the command left it until the next run in one. */
  async function runInCopy(request: Omit<RunRequest, "where">): Promise<{ run: CheckRun; scratch: ScratchCopy }> {
    const scratch = await ports.copyToScratch(request.tree, request.overlay ?? []);
    return { run: await runIn(scratch, request), scratch };
  }

  async function run(request: RunRequest): Promise<CheckRun> {
    const here = request.where === "here" && !request.builds ? await runIn(copy, request) : undefined;
    // A copy has no record of an earlier build, so a tool that found nothing to do here has to run there.
    return here && here.blind !== "cache" ? here : (await runInCopy(request)).run;
  }

  /** For the proof, to which a run that examined other files is one that did not work. */
  async function runForProof(tree: string, command: string): Promise<TestRun> {
    const result = await run({ tree, command, where: "copy" });
    return result.blind ? { verdict: "failed", excerpt: "It does not examine the files of a copy." } : result;
  }

  const forProof: TestRuns = {
    remembered: (tree, command) => store.load(idFor(tree, command)),
    remember: (tree, command, result) => store.save(idFor(tree, command), result),
    inCopy: runForProof,
  };

  return {
    ports,
    run,
    runIn,
    runInCopy,
    forProof,
    stopSettingCi: (command: string): void => void withoutCi.add(command),

    /** Stores the run and gives its id. Only a run that `stands` for its files is found again by them. */
    keep(result: CheckRun, stands: boolean): string {
      const id = stands ? idFor(result.tree, result.command) : randomUUID();
      store.save(id, result);
      return id;
    },
  };
}
