import { DONE } from "../test/support/model/script.ts";
import { gate } from "../test/support/projects.ts";
import type { Kit } from "./kit.ts";

export interface Contender {
  /** Takes all its turns. Each prompt must hold `task`. */
  drive(task: string, lastTurnBegun: Promise<void>): Promise<unknown>;
  onTurn?(turn: number): void;
}

let edits = 0;

/**
 * Gives each contender's gaps: the times from a turn's last reply to its next request. Every turn edits one file and
 * then replies at once. The model holds all but one contender, turn about, so the machine's drift falls on all alike.
 */
export async function race({ model }: Kit, turns: number, contenders: Contender[]): Promise<number[][]> {
  const lanes = contenders.map((contender) => ({ ...contender, gaps: [] as number[], replied: 0, last: gate() }));
  const held: (() => void)[] = [];
  let moving = lanes.length;
  function stand() {
    if (--moving > 0 || held.length === 0) return;
    moving++;
    held.shift()!();
  }

  model.play(async ({ prompt, results }) => {
    model.requests.length = 0;
    const lane = lanes[Number(/in lane (\d+)/.exec(prompt)![1])];
    if (results.length > 0) {
      lane.replied = performance.now();
      return lane.gaps.length + 1 < turns ? "More to do." : DONE;
    }
    if (lane.replied) lane.gaps.push(performance.now() - lane.replied);
    const turn = lane.gaps.length + 1;
    lane.onTurn?.(turn);
    await new Promise<void>((go) => {
      held.push(go);
      stand();
    });
    if (turn === turns) lane.last.open();
    return { calls: [{ write: "notes.txt", content: `${edits++}\n` }] };
  });

  await Promise.all(
    lanes.map(({ drive, last }, index) => drive(`Keep notes in lane ${index}`, last.opened).then(stand)),
  );
  const short = lanes.find(({ gaps }) => gaps.length !== turns - 1);
  if (short) throw new Error(`expected ${turns} turns, saw ${short.gaps.length + 1}`);
  return lanes.map(({ gaps }) => gaps);
}
