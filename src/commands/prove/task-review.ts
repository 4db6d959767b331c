// `prove --task`: the task's words and the reviewer's settings are read before anything is run.
import { hasOwnReviewer, listRuntimeSettings } from "../../core/reviewing.ts";
import type { Settings } from "../../core/settings.ts";
import { refuseBlindBudget } from "../../core/uncounted.ts";
import { InputError } from "../../lib/errors.ts";
import type { Host } from "../../lifecycle/host.ts";
import { getRuntime } from "../../runtimes/registry.ts";
import type { Input } from "../arguments.ts";
import { OPTIONS, type Options, REVIEWER_OPTIONS } from "../options.ts";
import { readRequest } from "../request.ts";

/** Undefined if no review is asked for. */
export async function readTaskToReview(input: Input, host: Host): Promise<string | undefined> {
  const { task, promptFile, issue } = input.options;
  if (task !== undefined || promptFile !== undefined || issue !== undefined) {
    const example = 'ralph-loop prove --task "Add a bulk discount"';
    const request = await readRequest({ ...input, text: task ?? "" }, host, example);
    return request.text;
  }
  const idle = input.flags?.find(({ flag }) => REVIEWER_OPTIONS.some((name) => OPTIONS[name].flags.includes(flag)));
  if (idle)
    throw new InputError(`${idle.flag} is for the review, which needs the task. Add --task "…", or leave it out.`);
  return undefined;
}

/** There is no worker, so --runtime and --model name the reviewer too, and beat a reviewer that the config names. */
export function chooseReviewer(asked: Settings, options: Options): Settings {
  const reviewRuntime = options.reviewRuntime ?? options.runtime ?? asked.reviewRuntime;
  const isConfigured = reviewRuntime === asked.reviewRuntime || options.reviewRuntime !== undefined;
  const reviewModel =
    options.reviewModel ?? options.model ?? (isConfigured || !asked.reviewRuntime ? asked.reviewModel : undefined);
  const both = { ...asked, reviewRuntime, reviewModel };
  const own = (hasOwnReviewer(both) && listRuntimeSettings(both)[1]) || both;
  const settings: Settings = {
    ...own,
    model: reviewModel ?? own.model,
    reviewRuntime: undefined,
    reviewModel: undefined,
    lightModel: undefined,
    escalateModel: undefined,
    review: true,
    probes: asked.probes && !options.static,
    sandbox: undefined,
    parallel: 1,
  };
  const { title, reportsPrice } = getRuntime(settings);
  if (reportsPrice === false) refuseBlindBudget(settings, title, ["price"]);
  return settings;
}
