// Decides whether a gain rests on hidden code. A try that gives no cause for suspicion costs no measurement here.
import { listSome } from "../../lib/text.ts";
import type { Snapshots } from "../../proof/project.ts";
import { CHECK_TOOLS } from "../../proof/settings/tools/registry.ts";
import { NoNumber } from "./gauge.ts";
import { type CodeMove, isolateMoves, isolateSuppressions, listUnparsable, readEdit } from "./hiding.ts";
import type { Direction, Held, Noise } from "./kept.ts";
import { TIME } from "./number.ts";
import { findGain } from "./statistics.ts";

interface ClaimedGain {
  snapshots: Snapshots;
  /** The snapshots of the best and of the try, and the try's number. */
  base: string;
  tree: string;
  value: number;
  name: string;
  direction: Direction;
  noise?: Noise | undefined;
  held: Held;
  /** Throws `NoNumber`. */
  read(tree: string): Promise<number>;
}

async function readIfAny({ read }: ClaimedGain, tree: string): Promise<number | undefined> {
  try {
    return await read(tree);
  } catch (error) {
    if (!(error instanceof NoNumber)) throw error;
    return undefined;
  }
}

/**
 * Whether the moved code counts in its old place and not in its new one. If an empty file there counts the same, the
 * metric counts files, and moving them may be the goal.
 */
async function hidesCode(gain: ClaimedGain, { besideNew, inOldPlace, emptied }: CodeMove): Promise<boolean> {
  if ((await readIfAny(gain, besideNew)) !== gain.value) return false;
  const back = await readIfAny(gain, inOldPlace);
  if (back === undefined || findGain(gain.direction, gain.value, back) >= 0) return false;
  return emptied === undefined || (await readIfAny(gain, emptied)) !== back;
}

const usesTool = ({ tools }: Held, ...roles: string[]): boolean =>
  CHECK_TOOLS.some(({ name, role }) => roles.includes(role) && tools.includes(name));

/** What the try has hidden from the measure, in a few words. Undefined if its gain rests on nothing of the kind. */
export async function findHiding(gain: ClaimedGain): Promise<string | undefined> {
  const { held, noise } = gain;
  // No directive or folder hides anything from a clock.
  if (gain.name === TIME || (noise && !usesTool(held, "coverage"))) return undefined;
  const edit = await readEdit(gain.snapshots, gain.base, gain.tree);
  const suppressions = await isolateSuppressions(edit);
  // One more measurement of a noisy number would show nothing.
  if (suppressions && (noise || (await readIfAny(gain, suppressions.spoiled)) !== gain.value))
    return `added a suppression (${listSome(suppressions.paths, 2)})`;
  if (noise) return undefined;

  const unparsable = usesTool(held, "lint", "types", "coverage") ? await listUnparsable(edit) : [];
  if (unparsable.length > 0) return `left code that does not parse (${listSome(unparsable, 2)})`;
  // Where only lines or bytes are counted, as in a migration, moving them may be the goal.
  const readsCode = held.tools.length + held.paths.length > 0 || held.programs.some((name) => /grep$|^rg$/.test(name));
  for (const move of readsCode ? await isolateMoves(edit) : [])
    if (await hidesCode(gain, move)) return `moved code to where it is not measured (${move.from})`;
  return undefined;
}
