import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { findRepository } from "../../adapters/git/repository.ts";
import { mountReadOnly } from "../../adapters/sandbox/read-only.ts";
import { getRunFolder } from "../../adapters/store/runs.ts";
import { getCheckout } from "../../core/checkout.ts";
import { type Measure, refuseBlindBudget } from "../../core/uncounted.ts";
import type { Agent } from "../../engine/agent.ts";
import { getMessage, SetupError } from "../../lib/errors.ts";
import { listPossiblePaths } from "../../lib/shell-line.ts";
import { toFailedEnd } from "../output.ts";
import type { Opening } from "../runtime.ts";
import { describeMissingFolder } from "../start-errors.ts";
import { openAcpHost } from "./host.ts";
import { openCostMeter } from "./meter.ts";
import { expectProfile, type Profile } from "./profiles.ts";

/**
 * A launcher under which the project, its copies and its history cannot be written. Undefined if the system has none.
 */
async function openReadOnlyLauncher({ run, launcher, readOnlyLauncher }: Opening, profile: Profile) {
  const repository = await findRepository(run.directory);
  const folders = [repository?.top ?? run.directory, join(getRunFolder(run), "worktrees")];
  if (readOnlyLauncher) return readOnlyLauncher(...folders);
  if (expectProfile(profile, run.settings).sandboxesCommands) return undefined;
  return mountReadOnly(launcher, [...folders, getCheckout(run), ...(repository ? [repository.commonDir] : [])]);
}

/** Whether the command is found only when it is started in that folder. */
const needsFolder = (command: string, folder: string): boolean =>
  /^(?:npx|npm|pnpm|yarn|bunx?|uv|poetry) /.test(command) ||
  listPossiblePaths(command).some((path) => !isAbsolute(path) && existsSync(join(folder, path)));

/**
 * The measures that the agent is known not to report. An agent without a profile shows that only by its first reply.
 */
function listUncounted({ reportsPrice, tokens }: Profile): Measure[] {
  if (reportsPrice === false) return ["price"];
  return tokens === "last" ? ["tokens"] : [];
}

/**
 * One process takes the turns that may write, and another takes those that only read. The process that is needed first
 * starts now, so that a wrong command or a budget with nothing to count is refused before the run begins.
 */
export async function openAcpAgent(profile: Profile, opening: Opening): Promise<Agent> {
  const { run, launcher, onlyReads } = opening;
  const { settings } = run;
  const common = { profile, settings, commandLine: settings.agentCommand, countCost: openCostMeter(run) };
  const mounted = await openReadOnlyLauncher(opening, profile);
  const variables = expectProfile(profile, settings).chooseVariables?.(settings) ?? {};
  const writer = openAcpHost({ ...common, launcher: launcher.with(variables), directory: run.directory });
  // The reader starts outside the project, so that it loads project settings only from the folder of each session.
  // A command that is found only from the project is started there now, before a worker can change what it loads.
  const isLocal = needsFolder(settings.agentCommand ?? "", run.directory);
  const outside = mounted ? "/" : tmpdir();
  const reader = openAcpHost({
    ...common,
    launcher: (mounted ?? launcher).with(variables),
    directory: isLocal ? run.directory : outside,
  });
  async function close(): Promise<void> {
    await Promise.all([writer.close(), reader.close()]);
  }

  const started = await (onlyReads ? reader : writer).ensureStarted().catch((error: unknown) => {
    throw new SetupError(getMessage(error));
  });
  const uncounted = listUncounted(started.profile);
  try {
    if (!onlyReads || settings.review) refuseBlindBudget(settings, started.agent.name, uncounted);
  } catch (error) {
    await close();
    throw error;
  }
  // If the reader does not start, the first reading turn tries again and says why.
  if (isLocal) await reader.ensureStarted().catch(() => undefined);

  return {
    close,
    readerCanWrite: () => !mounted,
    async turn(request, report, signal) {
      if (!existsSync(request.directory))
        return toFailedEnd({ kind: "permanent", message: describeMissingFolder(request.directory) });
      for (const measure of uncounted) report({ kind: "uncounted", measure });
      return (request.readOnly ? reader : writer).turn(request, report, signal);
    },
  };
}
