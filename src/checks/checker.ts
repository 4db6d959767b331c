// Runs one check, in the working copy or in a scratch copy. The loop, `prove` and the start of a run all go through it.
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { digest, takeTail } from "../lib/text.ts";
import { countOutcomes, listFailures } from "../proof/names.ts";
import type { TestRun, TestRuns } from "../proof/project.ts";
import { NO_CACHES, pointAtFolder, ranTestsOfCheckout, showsCachedAnswer } from "./blindness.ts";
import type { CheckerPorts, Folder, ScratchCopy, Shared } from "./ports.ts";
import type { CheckRun } from "./result.ts";
import { confirmAlone } from "./sharing.ts";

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
  /** Edited test files. A runner whose files share a process tells whether these left anything behind in it. */
  watched?: readonly string[];
  withoutCi?: boolean;
  timeoutMs?: number;
}

/** The id of the run that stands for the command on that snapshot. */
export const nameRun = (tree: string, command: string): string => digest(`${tree} ${command}`);

const hasFailed = (run: CheckRun): boolean => run.verdict !== "passed" || listFailures(run).length > 0;

export type Checker = ReturnType<typeof createChecker>;

/** `commandsWithoutCi` are known to fail under the `CI=1` that we set. */
export function createChecker(ports: CheckerPorts, commandsWithoutCi: readonly string[] = []) {
  const { copy, shell, sharing, store, signal } = ports;
  const withoutCi = new Set(commandsWithoutCi);
  const makeId = (tree: string, command: string): string =>
    nameRun(tree, withoutCi.has(command) ? `${command}\0without CI` : command);

  async function execute(folder: Folder, request: Omit<RunRequest, "where">): Promise<CheckRun> {
    const { tree, command, timeoutMs = ports.timeoutMs } = request;
    const isWithoutCi = request.withoutCi ?? withoutCi.has(command);
    const watched = request.watched?.map((path) => resolve(folder.directory, path)) ?? [];
    const began = Date.now();
    let output = "";
    const { check, ledger } = await shell(pointAtFolder(command, folder), {
      directory: folder.directory,
      variables: { ...NO_CACHES, ...folder.variables(), RALPHPROOF_WATCH: JSON.stringify(watched) },
      withoutCi: isWithoutCi,
      timeoutMs,
      signal,
      onOutput(_stream, text) {
        output = takeTail(output + text, WATCHED_OUTPUT);
      },
    });
    signal.throwIfAborted();
    const tests = ledger && countOutcomes([ledger]);
    const run: CheckRun = { ...check, command, tree, tookMs: Date.now() - began, tests, ledger };
    if (isWithoutCi) run.withoutCi = true;
    if (ranTestsOfCheckout(folder, ledger)) run.blind = "checkout";
    else if (check.verdict === "passed" && !tests?.passed && showsCachedAnswer(output)) run.blind = "cache";
    return run;
  }

  function share(folder: Folder, request: Omit<RunRequest, "where">, alone: boolean): Promise<Shared<CheckRun>> {
    const work = (): Promise<CheckRun> => execute(folder, request);
    return alone || sharing.clashing.has(request.command) ? sharing.runAlone(work, signal) : sharing.runBeside(work);
  }

  const runIn = async (folder: Folder, request: Omit<RunRequest, "where">): Promise<CheckRun> =>
    (await share(folder, request, false)).result;

  /** Also gives the copy, which stays as the command left it until the next run in one. */
  async function runInCopy(request: Omit<RunRequest, "where">): Promise<{ run: CheckRun; scratch: ScratchCopy }> {
    const scratch = await ports.copyToScratch(request.tree, request.overlay ?? []);
    return { run: await runIn(scratch, request), scratch };
  }

  async function runOnce(request: RunRequest, alone: boolean): Promise<Shared<CheckRun>> {
    const here = request.where === "here" && !request.builds ? await share(copy, request, alone) : undefined;
    // A copy has no record of an earlier build, so a tool that found nothing to do here has to run there.
    if (here && here.result.blind !== "cache") return here;
    return share(await ports.copyToScratch(request.tree, request.overlay ?? []), request, alone);
  }

  const isNewFailure = (result: CheckRun): boolean => hasFailed(result) && !ports.isOldFailure?.(result);

  /** A failure beside other commands counts only if the check fails alone too. */
  async function run(request: RunRequest): Promise<CheckRun> {
    const runAlone = (where: RunRequest["where"]) => runOnce({ ...request, where }, true);
    const first = await runOnce(request, false);
    const last = await confirmAlone(first, isNewFailure, () => runAlone(request.where));
    if (last === first.result || isNewFailure(last)) return last;
    if (request.where === "here" && !request.builds) {
      // Code that fails only on its first run in a folder has passed by now too, and would fail in every clone.
      const clean = await confirmAlone(await runAlone("copy"), isNewFailure, () => runAlone("copy"));
      const worksInCopy = Boolean(clean.tests?.passed) || clean.fingerprint === first.result.fingerprint;
      if (isNewFailure(clean) && worksInCopy) return clean;
    }
    if (!sharing.clashing.has(request.command)) ports.onClash?.(request.command);
    sharing.clashing.add(request.command);
    return last;
  }

  /** For the proof, to which a run that examined other files is one that did not work. */
  async function runForProof(tree: string, command: string): Promise<TestRun> {
    const result = await run({ tree, command, where: "copy" });
    return result.blind ? { verdict: "failed", excerpt: "It does not examine the files of a copy." } : result;
  }

  const forProof: TestRuns = {
    remembered: (tree, command) => store.load(makeId(tree, command)),
    remember: (tree, command, result) => store.save(makeId(tree, command), result),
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
      const id = stands ? makeId(result.tree, result.command) : randomUUID();
      store.save(id, result);
      return id;
    },
  };
}
