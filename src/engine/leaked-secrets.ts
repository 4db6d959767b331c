// Asks the gate for all that leaves about a task's change early, while its worker can still mend it.
import { getCommit } from "../core/head.ts";
import { isEnvFile } from "../lib/secret-files.ts";
import type { Breach } from "../prompts/refusal.ts";
import type { ActionContext } from "./context.ts";
import { findObjections } from "./outgoing.ts";
import { gatherSecrets } from "./outgoing-secrets.ts";
import { listUntrackedFiles } from "./outside-commit.ts";

const REMEDY =
  "A secret must not be committed. Take it out, and read it from an environment variable or a git-ignored file. For a test or an example, make up a value with the word EXAMPLE in it, or generate one at run time.";

export async function findLeakedSecrets(context: ActionContext, tree: string): Promise<Breach[]> {
  const { run, task, workspace, secrets } = context;
  // No commit takes the user's own untracked files.
  const untracked = await listUntrackedFiles(context, isEnvFile);
  const files = (await workspace.listVersions(task.files.base, tree)).filter(({ path }) => !untracked.includes(path));
  if (files.length === 0) return [];
  await secrets.refresh();
  const published = getCommit(task.files.baseHead) || (await withoutEnvFiles(context));
  const shipment = { files, published: [published], contents: workspace };
  const objections = await findObjections(gatherSecrets(secrets, run, [task]), shipment);
  return (objections?.leaks ?? []).map(({ path = "", source, isInName }) => ({
    path,
    problem: `copied ${source}${isInName ? " into a file's name" : ""}`,
    remedy: REMEDY,
  }));
}

/** Where there is no commit, the project is what the task began with. */
async function withoutEnvFiles({ task, workspace }: ActionContext): Promise<string> {
  const { base } = task.files;
  const envFiles = (await workspace.paths(base)).filter(isEnvFile);
  return workspace.rewrite(base, new Map(envFiles.map((path) => [path, ""])));
}
