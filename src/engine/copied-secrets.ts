import { without } from "../core/task.ts";
import { isEnvFile } from "../lib/secret-files.ts";
import { secretValuesIn } from "../lib/secrets.ts";
import type { Breach } from "../prompts/refusal.ts";
import type { ActionContext } from "./context.ts";
import { untrackedFiles } from "./outside-commit.ts";
import type { Change } from "./workspace.ts";

/** A shorter file, such as `3.12.1` or `PORT=3000`, is the same as another by chance. */
const SHORTEST_COPY = 16;

/** Something of an ignored file that must stay there: its whole text, or one secret value. */
interface Private {
  source: string;
  /** A part of one line, by which git can find the files that are worth reading. */
  clue: string;
  isIn(text: string): boolean;
}

function privateParts(source: string, text: string): Private[] {
  const whole = text.trim();
  if (whole.includes("\0")) return [];
  const longestLine = whole.split(/[\r\n]+/).reduce((longest, line) => (line.length > longest.length ? line : longest));
  return [
    ...(whole.length < SHORTEST_COPY
      ? []
      : [{ source, clue: longestLine, isIn: (other: string) => other.trim() === whole }]),
    ...secretValuesIn(text, source).map((value) => ({
      source,
      clue: value,
      isIn: (other: string) => other.includes(value),
    })),
  ];
}

/** Changed files that now hold what an ignored file of the user's holds. They would be reviewed and committed. */
export async function copiedSecrets(context: ActionContext, tree: string, changes: Change[]): Promise<Breach[]> {
  const { task, workspace, copy } = context;
  const untracked = await untrackedFiles(context, isEnvFile);

  async function search(snapshot: string, parts: Private[], paths?: string[]): Promise<Map<string, Private[]>> {
    const found = new Map<string, Private[]>();
    const clues = parts.map(({ clue }) => clue);
    for (const path of without(await workspace.filesHolding(snapshot, clues, paths), untracked)) {
      const text = (await workspace.read(snapshot, path)) ?? "";
      const held = parts.filter(({ isIn }) => isIn(text));
      found.set(path, held);
    }
    return found;
  }

  const parts = copy.usersLocalTexts().flatMap(({ path, text }) => privateParts(path, text));
  for (const path of untracked) parts.push(...privateParts(path, (await workspace.read(task.files.base, path)) ?? ""));
  const written = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const copies = await search(tree, parts, written);
  // What the project's own files held before the task, as .env.example may, is no secret.
  const known = new Set(
    [...(await search(task.files.base, [...new Set([...copies.values()].flat())])).values()].flat(),
  );
  return [...copies].flatMap(([path, held]) => {
    const copied = held.find((part) => !known.has(part));
    const remedy = "Remove it from this file. It may be secret, and must not be committed.";
    if (!copied) return [];
    const why = untracked.includes(copied.source) ? "does not track" : "ignores";
    return { path, problem: `copied content of ${copied.source}, which git ${why}`, remedy };
  });
}
