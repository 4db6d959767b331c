import type { Check } from "../core/task.ts";
import type { TestRun } from "../proof/project.ts";
import type { ActionContext } from "./context.ts";
import type { Shell } from "./ports.ts";
import type { Folder } from "./workspace.ts";

/** For one of the user's commands, in the project or in one of its copies. */
export function optionsIn({ run, signal }: ActionContext, { directory, variables }: Folder): Parameters<Shell>[1] {
  return { directory, variables: variables(), timeoutMs: run.settings.verifyTimeout, signal };
}

/** Runs a check, and takes the list of its tests. */
export async function runIn(context: ActionContext, folder: Folder, command: string): Promise<Check & TestRun> {
  const { check, ledger } = await context.testShell(command, optionsIn(context, folder));
  return { ...check, ledger };
}
