// Whether a backlog's cost follows its work. No host takes part, so the time is all ours and git's.
import { setAutoFreeze } from "immer";
import { makeRunFolder, openStore } from "../src/adapters/store/store.ts";
import { apply } from "../src/core/apply.ts";
import { decide } from "../src/core/decide.ts";
import type { Event, Result } from "../src/core/events.ts";
import { APPROVED, answer, begin, brief, LANDED, passing, prepared, proved } from "../test/core/play.ts";
import { commits, story, storyFile } from "../test/support/backlogs.ts";
import { gitProject, scratch } from "../test/support/files.ts";
import { BUILDER, ralph } from "../test/support/in-process.ts";
import { type Figure, inTurns, ratio, time, withScratchHome } from "./kit.ts";

// As in the product: the tests' helpers have turned it on.
setAutoFreeze(false);

const ids = (count: number) => Array.from({ length: count }, (_, n) => `s${n}`);

/** Milliseconds for saving, and for applying and deciding, 1,000 events of a backlog's first stories. */
function eventCosts(stories: number): { saving: number; deciding: number } {
  let run = {
    ...begin(
      "stories",
      {},
      ids(stories).map((id) => brief(id)),
    ),
    directory: scratch(),
  };
  makeRunFolder(run);
  const store = openStore(run);
  store.save(run, { type: "tick" });
  const spent = { saving: 0, deciding: 0 };
  let events = 0;
  function take(event: Event) {
    const start = performance.now();
    run = apply(run, event, run.updatedAt + 1);
    decide(run);
    const applied = performance.now();
    store.save(run, event);
    spent.deciding += applied - start;
    spent.saving += performance.now() - applied;
    events++;
  }
  for (const id of ids(19)) {
    for (const result of [prepared(), ...passing(id), proved(), APPROVED, LANDED] as Result[]) {
      const [{ id: action, kind }] = decide(run);
      for (let n = 0; n < 5 && ["work", "review"].includes(kind); n++)
        take({ type: "usage", task: id, usage: { cost: 0.01, tokens: 100 } });
      const task = run.tasks.find((each) => each.id === id)!;
      take({ type: "result", action, result: answer(run, task, result) });
    }
    if (run.tasks.find((task) => task.id === id)?.step !== "done") throw new Error(`the story ${id} did not land`);
  }
  return { saving: (1000 * spent.saving) / events, deciding: (1000 * spent.deciding) / events };
}

async function backlogTime(stories: number): Promise<number> {
  const directory = gitProject(storyFile(...ids(stories).map((id) => story(id))));
  const took = await time(() => ralph(directory, ["stories", "run"], BUILDER));
  if (commits(directory).length !== stories) throw new Error("not every story was committed");
  return took;
}

async function measureRecords(): Promise<Figure[]> {
  // The backlogs come first, as the memory that the events leave behind would make each start of git dearer.
  await backlogTime(2);
  const [small] = await inTurns(3, () => backlogTime(20));
  const large = await backlogTime(200);
  const costs = (part: "saving" | "deciding") =>
    inTurns(15, ...[2000, 20].map((size) => async () => eventCosts(size)[part]));
  const saving = await costs("saving");
  const deciding = await costs("deciding");
  return [
    ratio("Saving 1,000 events among 2,000 stories / among 20", saving[0], saving[1], { atMost: 1.25 }),
    { ...ratio("Applying and deciding them", deciding[0], deciding[1], {}), target: undefined },
    ratio("A backlog of 200 stories / of 20", large, small, { atMost: 10 }),
  ];
}

export const records = (): Promise<Figure[]> => withScratchHome(measureRecords);
