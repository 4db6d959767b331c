// What the stories mode and Super Ralph share: both work through a story file.

import { readPlan } from "../../adapters/records/backlog.ts";
import type { Policy } from "../../core/policy.ts";
import { isPlanning, type Run } from "../../core/run.ts";
import type { Settings } from "../../core/settings.ts";
import { type Brief, union } from "../../core/task.ts";
import type { Mode, Store } from "../../engine/ports.ts";
import { nameStory } from "../../formats/builds.ts";
import { describeReading, nameGuessedAway } from "../../formats/stories/account-text.ts";
import { createMarker } from "../../formats/stories/edit.ts";
import { orderForRun } from "../../formats/stories/order.ts";
import { type Backlog, findStory, type Story } from "../../formats/stories/story.ts";
import { InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { describeStory } from "../../prompts/story.ts";
import type { Resumption } from "../mode.ts";
import { type Recorder, withLogCopies } from "./log-copies.ts";
import { readRemaining } from "./remaining.ts";
import { checkResumable, refuseEdits } from "./repository.ts";
import { isTrusted, markLanded, repairStoryFile, trustStoryFile } from "./trusted-copy.ts";

/** The pending stories, or those of them that `--story` names. */
function selectStories({ stories }: Backlog, names: string[] | undefined, file: string): Story[] {
  const pending = orderForRun(stories);
  if (!names) return pending;
  const ids = names.map((name) => findStory(stories, name)?.id);
  const unknown = names[ids.indexOf(undefined)];
  if (unknown !== undefined)
    throw new InputError(
      `--story: ${file} has no story "${toOneLine(unknown, 60)}". \`ralph-loop stories status\` lists them.`,
    );
  const others = new Set(pending.flatMap(({ id }) => (ids.includes(id) ? [] : id)));
  const own = pending.filter(({ id }) => !others.has(id));
  for (const { id, dependsOn } of own) {
    const needed = dependsOn.find((other) => others.has(other));
    if (needed) throw new InputError(`--story: ${id} needs ${needed}, which is not done. Add --story ${needed}.`);
  }
  return own;
}

/** The pending stories as tasks, in the order that they are taken. */
export function makeBriefs(backlog: Backlog, { settings, file, modeData: { only, plan } }: Run): Brief[] {
  return selectStories(backlog, only?.split("\n"), file).map((story) => ({
    id: story.id,
    title: story.title,
    text: describeStory(story),
    criteria: story.criteria,
    dependsOn: story.dependsOn,
    checks: settings.check ? union(story.checks.length > 0 ? story.checks : backlog.checks, settings.verify) : [],
    ownChecks: settings.check && story.checks.length > 0,
    targetFiles: story.targetFiles,
    noTestWrites: story.noTestWrites,
    light: story.complexity === "simple",
    storyKey: plan && nameStory(plan, backlog.projectName, story),
  }));
}

/** How the file was read. With --story the user has chosen what to build, so no guess keeps the run from being done. */
export function makeReadingPolicy(backlog: Backlog, { modeData }: Run): Pick<Policy, "reading" | "guessedAway"> {
  return { reading: describeReading(backlog), guessedAway: modeData.only ? "" : nameGuessedAway(backlog.account) };
}

/** A stopped run goes on with the story file as it is now, since only a person can have changed it meanwhile. */
export async function resumeBacklog(
  run: Run,
  given: Partial<Settings>,
  makeTasks: typeof makeBriefs,
): Promise<Resumption> {
  const backlog = isPlanning(run) ? undefined : readPlan(run.file, run.modeData.tag);
  if (run.final) await refuseEdits(run);
  if (backlog) await checkResumable(run, given, backlog);
  if (given.parallel !== undefined && given.parallel > 1 && run.settings.parallel === 1) {
    throw new InputError("A run that began in series cannot go on in parallel. Cancel it and start a new one.");
  }
  const settings = { ...run.settings, ...given, fresh: true, commit: run.settings.commit && given.commit !== false };
  const markedDone = backlog?.stories.filter(({ done }) => done).map(({ id }) => id);
  const remaining = backlog && (await readRemaining(run, true)).backlog;
  return {
    settings,
    briefs: remaining && makeTasks(remaining, { ...run, settings }),
    markedDone,
    policy: remaining && makeReadingPolicy(remaining, run),
  };
}

/** Keeps the story file up to date during a run, and has `writeLogs` write the mode's own `logs`. */
export function openBacklog(run: Run, store: Store, logs: readonly string[], writeLogs: Recorder): Mode {
  if (!isPlanning(run) && (run.status !== "running" || !isTrusted(run))) trustStoryFile(run);
  const writeAndCopyLogs = withLogCopies(run, store, logs, writeLogs);
  const marker = createMarker();
  return {
    repair: (current) => repairStoryFile(current, store),
    record(next, previous) {
      if (isPlanning(next)) return;
      try {
        markLanded(next, previous, marker);
      } finally {
        writeAndCopyLogs(next, previous);
      }
    },
  };
}
