import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findNearestProject, isLive, listRunKeys } from "../adapters/store/runs.ts";
import { type Message, sendMessage } from "../adapters/store/store.ts";
import type { Run } from "../core/run.ts";
import { buildState } from "../formats/state-file.ts";
import { InputError, SetupError } from "../lib/errors.ts";
import { findRun, loadCurrentRun, requireRun } from "../lifecycle/find.ts";
import type { Host } from "../lifecycle/host.ts";
import { describeStatus, spell } from "../views/progress.ts";
import { type Handler, NO_RUN, type Reply } from "./command.ts";
import { refusePlaceholder } from "./placeholder.ts";

const ANSWER_LIMIT_MS = 30_000;

const toReply = (text: string, run: Run | undefined): Reply => ({
  text,
  json: run ? buildState(run) : NO_RUN,
});

const isOwn = (run: Run | undefined, { session }: Host): boolean => session !== undefined && run?.session === session;

/** Tells a live run to stop, and waits until nothing of it is under way. */
async function stopLive(run: Run, message: Message): Promise<Run> {
  const file = sendMessage(run, message);
  for (const deadline = Date.now() + ANSWER_LIMIT_MS; isLive(run); await sleep(20)) {
    if (Date.now() > deadline)
      throw new SetupError(
        "The run has been told to stop but has not done so yet. Check `ralph-loop status` in a moment.",
      );
  }
  rmSync(file, { force: true });
  return loadCurrentRun(run);
}

async function cancelRun(found: Run): Promise<Run> {
  const run = isLive(found) ? await stopLive(found, { type: "cancel" }) : found;
  if (run.final) return run;
  const { closeUndriven } = await import("../lifecycle/recover.ts");
  return (await closeUndriven(run, { type: "cancel" })) ?? stopLive(run, { type: "cancel" });
}

/** With several live runs in one folder, --run must name one, unless the command comes from a run's own session. */
async function chooseRun(host: Host, id: string | undefined): Promise<Run | undefined> {
  const run = await findRun(host, id);
  const live = listRunKeys(findNearestProject(host.directory)).filter(isLive);
  if (id || isOwn(run, host) || live.length < 2) return run;
  throw new InputError(`Several runs are going here: ${live.map((key) => key.id).join(", ")}. Name one with --run.`);
}

export const cancel: Handler = async ({ options }, host) => {
  const run = await chooseRun(host, options.run);
  if (!run) return toReply("No Ralph run to cancel.", run);
  if (run.final) return toReply(`No Ralph run to cancel; the last one ended as ${describeStatus(run)}.`, run);
  const ended = await cancelRun(run);
  // A live run reports to its own session.
  const isReported = run.status === "running" && isOwn(run, host);
  const files = ended.metric ? "The gains stay in the files." : "The files stay as they are.";
  return toReply(isReported ? "" : `Ralph ${describeStatus(ended)}. ${files}`, ended);
};

export const pause: Handler = async ({ options }, host) => {
  const run = await chooseRun(host, options.run);
  if (run?.status !== "running") return toReply("No Ralph run is going.", run);
  const ended = await stopLive(run, { type: "pause", reason: "interrupted" });
  const isReported = isOwn(run, host);
  return toReply(isReported ? "" : `Ralph ${describeStatus(ended)}. Go on with ${spell(host.place, "resume")}.`, ended);
};

export const sendHint: Handler = async ({ text, options }, host) => {
  if (!text.trim())
    throw new InputError(
      `The hint is empty. Say what the agent should know: ${spell(host.place, "hint")} "Use the existing parser"`,
    );
  refusePlaceholder(text);
  const run = (await chooseRun(host, options.run)) ?? (await requireRun(host));
  if (run.final)
    throw new InputError(
      `The last run ended as ${describeStatus(run)}, so no turn is left to take a hint. Reopen it with ${spell(host.place, "resume")} --hint "…".`,
    );
  sendMessage(run, { type: "hint", text });
  return toReply(
    run.status === "running"
      ? "Hint noted for every later turn."
      : `Hint noted. Go on with ${spell(host.place, "resume")}.`,
    run,
  );
};
