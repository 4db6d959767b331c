import { excludeLocally, findRepository } from "../../adapters/git/repository.ts";
import { findGoal } from "../../core/metric.ts";
import type { Policy } from "../../core/policy.ts";
import { newRun, type Run } from "../../core/run.ts";
import { DEFAULT_MAX, type Settings } from "../../core/settings.ts";
import { type Brief, newTask } from "../../core/task.ts";
import type { Mode } from "../../engine/ports.ts";
import { InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { worksInSession } from "../../runtimes/registry.ts";
import type { ModeDefinition, Start } from "../mode.ts";
import { chooseControlFile, isEdited, KEEP_FILE, pollControl, readOwnControl, recordControl } from "./control.ts";

/** Turns off the settings that are for stories. A loop commits only on a branch of its own. */
const withoutStories = (settings: Settings): Settings => ({
  ...settings,
  attempts: undefined,
  parallel: 1,
  commit: settings.worktree && settings.commit,
});

const makeBrief = (text: string, checks: string[]): Brief => ({
  id: "task",
  title: toOneLine(/\S.*/.exec(text)?.[0] ?? "", 80),
  text,
  checks,
});

function choosePolicy(settings: Settings): Partial<Policy> {
  if (findGoal(settings)) return { makesTries: true, ownsCheckout: true };
  return { needsPromise: true, ownsCheckout: settings.worktree };
}

export function newLoop({ settings, ...start }: Start): Run {
  const session = worksInSession(settings, start.session) ? start.session : undefined;
  return newRun({
    ...start,
    mode: "loop",
    workdir: start.directory,
    file: "",
    settings: withoutStories({ ...settings, max: settings.max ?? DEFAULT_MAX }),
    policy: choosePolicy(settings),
    tasks: [newTask({ ...makeBrief(start.request, settings.verify), turn: { session } })],
  });
}

async function keepOutOfGit({ directory }: Run): Promise<void> {
  const repository = await findRepository(directory);
  if (repository) for (const pattern of ["ralph-loop*.local.md", KEEP_FILE]) excludeLocally(repository, pattern);
}

export const loopMode: ModeDefinition = {
  async begin(run) {
    await keepOutOfGit(run);
    return run;
  },

  place: (run) => ({ ...run, file: run.file || chooseControlFile(run) }),

  async resume(run, given) {
    const control = readOwnControl(run);
    if (control instanceof InputError) throw control;
    await keepOutOfGit(run);
    const edits = control && isEdited(run, control) ? control : undefined;
    const request = edits?.task || run.request;
    const max = control?.maxIterations || run.settings.max;
    const promise = edits?.completionPromise ?? run.settings.promise;
    const settings = withoutStories({ ...run.settings, max, promise, ...given });
    const file = control ? run.file : chooseControlFile(run);
    return { settings, request, file, briefs: [makeBrief(request, settings.verify)] };
  },

  open: (_run, { store }): Mode => ({
    poll: pollControl,
    record: (run, previous) => recordControl(run, previous, store),
  }),
};
