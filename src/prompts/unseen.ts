import type { Check } from "../checks/result.ts";
import { FILE_SIZE_LIMIT_TEXT } from "../lib/file-size.ts";
import { listSome } from "../lib/text.ts";
import { code, paragraphs, showOutput, tag } from "./parts.ts";

const LISTED = 30;

interface UnseenFiles {
  /** Ignored source files that other files refer to. */
  source?: readonly string[];
  /** Ignored files and empty folders that were made or changed during the work. */
  local?: readonly string[];
  /** Files that the work made too large for a snapshot. */
  large?: readonly string[];
  /** Those of them that existed before the task. */
  outgrown?: readonly string[];
  /** Files whose change a commit leaves out or converts. */
  uncommitted?: readonly string[];
  /** The check that failed without all those, and whether it passed in the same copy with them. */
  failed?: Check;
  passesWith?: boolean;
}

/** Why work that rests on files outside the snapshots goes back to its worker. */
export function explainUnseen(unseen: UnseenFiles): string {
  const { source = [], local = [], large = [], outgrown = [], uncommitted = [], failed, passesWith } = unseen;
  const ignored = [...source, ...local].filter((path) => !large.includes(path));
  const tooLarge = [...source, ...local].filter((path) => large.includes(path));
  const overLimit = `Over the limit of ${FILE_SIZE_LIMIT_TEXT} for one file, so neither reviewed nor committed`;
  return paragraphs(
    source.length > 0 && "The project refers to source files that git ignores, so a fresh clone would lack them.",
    failed &&
      `${code(failed.command)} passes here, but fails in a copy that holds only what git would keep:\n${showOutput(failed.excerpt)}`,
    failed && !passesWith && "It fails there with the files below too, so it is not known whether it needs them.",
    ignored.length > 0 &&
      `Ignored by git, or an empty folder, and made or changed during this work: ${listSome(ignored, LISTED)}\nIf one belongs to the project, correct .gitignore or run \`git add -f\` on it; give an empty folder a file. If one is generated, have the check generate it. Remove those that you made and that are not needed.`,
    tooLarge.length > 0 &&
      `${overLimit}: ${listSome(tooLarge, LISTED)}\nMake each smaller, have the check generate it, or do without it. If the project uses Git LFS, track it there.`,
    outgrown.length > 0 &&
      `${overLimit}: ${listSome(outgrown, LISTED)}\nThese files existed before your work. Put each back as it was, or bring it under the limit.`,
    uncommitted.length > 0 &&
      `A commit would not hold these as they are: ${listSome(uncommitted, LISTED)}\nA file that was already untracked is the user's and is never committed, so put your change in another file. If git converts a file's line ends or filters it, and the exact bytes matter, exempt it in .gitattributes.`,
    `If none of that is possible, say why and end with ${tag("BLOCKED")} on a line of its own.`,
  );
}
