// How much of what an author wrote around the stories goes into a prompt.
import { shareFairly } from "../../lib/fair-shares.ts";
import { takeHead } from "../../lib/text.ts";

/** Characters: of the whole plan's text, of a phase's, and of a story's fields that we do not know. */
export const LIMITS = { plan: 12_000, phase: 4000, notes: 12_000 };
/** A part that would get less is left out. */
const LEAST_SHARE = 200;

/** The parts in their order, with the longest cut to fit. A cut is marked in the text and added to `warnings`. */
export function fitParts(
  parts: readonly string[],
  limit: number,
  what: string,
  warnings: string[] | undefined,
): string {
  const all = parts.filter(Boolean);
  const size = all.reduce((sum, part) => sum + part.length, 0);
  if (size <= limit) return all.join("\n\n");
  const kept = all.slice(0, limit / LEAST_SHARE);
  const shares = shareFairly(
    kept.map(({ length }) => length),
    limit,
  );
  warnings?.push(
    `${what} has ${size} characters, of which a prompt takes ${limit}. The agent is told to read the rest in the file.`,
  );
  const shown = kept.map((part, index) => {
    const cut = takeHead(part, shares[index] ?? 0);
    // A code block that is cut open would take in all that follows.
    return (cut.match(/^\s*```/gm) ?? []).length % 2 ? `${cut}\n\`\`\`` : cut;
  });
  return [...shown, "(That was shortened. The plan's file has all of it.)"].join("\n\n");
}
