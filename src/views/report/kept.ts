// What a run saved before it destroyed something, and how to get it back.
import type { Run } from "../../core/run.ts";
import type { Kept } from "../../formats/kept.ts";
import { groupBy } from "../../lib/collections.ts";
import { listSome, pluralize } from "../../lib/text.ts";
import { quoteArgument } from "../next.ts";

const LISTED_PATHS = 100;
const NAMED_IN_A_FOLDER = 3;

export interface KeptRow extends Pick<Kept, "kind" | "what" | "paths" | "place"> {
  /** How many paths there are. Only the first 100 are listed. */
  count: number;
  /** The command that gets it back. Null for what is lost. */
  command: string | null;
  /** The paths in a few words. */
  summary: string;
}

function spellRestore({ kind, place, into }: Omit<Kept, "version">): string | null {
  // With -p, the user's folder would get the private mode of the saved one.
  if (kind === "files") return `cp -RPi ${quoteArgument(`${place}/.`)} ${quoteArgument(into)}`;
  if (kind === "patch") return `git -C ${quoteArgument(into)} apply ${quoteArgument(place)}`;
  return kind === "commit" ? `git -C ${quoteArgument(into)} branch kept-${place.slice(-12, -5)} ${place}` : null;
}

/** A folder with many files is named once, so that it hides no other file. */
function summarise(paths: readonly string[]): string {
  const byFolder = groupBy(paths, (path) => path.replace(/\/.*/s, "/"));
  const groups = [...byFolder].sort(([, a], [, b]) => a.length - b.length);
  const names = groups.flatMap(([folder, members]) =>
    members.length > NAMED_IN_A_FOLDER ? `${folder} (${pluralize(members.length, "file")})` : members,
  );
  return listSome(names, 10);
}

export function listKept(run: Run, kept: readonly Kept[]): KeptRow[] {
  // An earlier release kept no list.
  const unlisted = run.tasks.flatMap(({ id, patch }) =>
    patch && !kept.some(({ place }) => place === patch)
      ? {
          kind: "patch" as const,
          what: `Edits of ${id}`,
          paths: [],
          place: patch,
          into: run.worktree?.checkoutTop ?? run.workdir,
        }
      : [],
  );
  return [...unlisted, ...kept].map((entry) => ({
    kind: entry.kind,
    what: entry.what,
    summary: summarise(entry.paths),
    paths: entry.paths.slice(0, LISTED_PATHS),
    count: entry.paths.length,
    place: entry.place,
    command: spellRestore(entry),
  }));
}

/** The first sentence says what and where. The second leads up to the command. */
export function describeKept({ what, summary, place, command }: KeptRow): { where: string; how: string } {
  return { where: `${what}: ${command ? place : summary}`, how: `To get ${summary || "it"} back:` };
}
