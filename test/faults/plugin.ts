import { openCode1Chat, openCode2Chat } from "../support/chat.ts";
import { type Server, serve } from "../support/opencode.ts";
import type { PLUGIN_FAULTS } from "./plan.ts";
import { until } from "./processes.ts";
import { failAtRequests, type RealTrial, strikeAtRequest } from "./real.ts";
import { HANG_MS } from "./stage.ts";

/** The slash command that stands for the executable's words. */
function slashOf([first, ...rest]: string[]): [string, string] {
  const typed = (words: string[]) => words.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ");
  if (first === "stories") return ["ralph-stories", typed(rest.slice(1))];
  return first === "super" ? ["super-ralph", typed([...rest, "--oneshot"])] : ["ralph-loop", typed([first, ...rest])];
}

/** A person's session, in an OpenCode that may be killed and started again. */
async function openSession({ stage, env, version }: RealTrial) {
  let server = await serve(env);
  let dead = false;
  const current = { request: (...args: Parameters<Server["request"]>) => server.request(...args) } as Server;
  const chat = await (version === 1 ? openCode1Chat : openCode2Chat)(current, stage.project.directory);
  const reports = async () => (await chat.notices()).match(/^(NOT )?DONE[:,].*\n\d/gm)?.length ?? 0;
  const session = {
    /** Gives a command, and waits for its report or for the host's death. */
    async command(name: string, text = "") {
      if (dead) [server, dead] = [await serve(env), false];
      const before = await reports();
      await chat.command(name, text);
      const ended = await until(async () => (await reports().catch(() => before)) > before || dead, HANG_MS, 200);
      if (!ended) throw new Error(`/${name} gave no report: ${await chat.notices()}`);
    },
    kill() {
      dead = true;
      return server.kill();
    },
    /** One /ralph-resume must end the run, with nothing left for the shell to do. */
    async resumeAndClose() {
      if (await stage.nextCommand()) await session.command("ralph-resume");
      if (!dead) stage.transcript.push(await chat.notices());
      await session.kill();
      if (await stage.nextCommand()) stage.problems.push("no end: /ralph-resume did not finish the run");
    },
  };
  return session;
}

export const IN_PLUGIN: Record<(typeof PLUGIN_FAULTS)[number], (trial: RealTrial) => Promise<boolean>> = {
  async "host dies"(trial) {
    const { stage } = trial;
    const session = await openSession(trial);
    const struck = strikeAtRequest(trial, session.kill);
    await session.command(...slashOf(stage.project.start));
    if (await struck()) await stage.expectNoOrphans();
    const { reason } = await stage.status();
    await session.resumeAndClose();
    return reason === "crashed";
  },

  async "provider errors"(trial) {
    const session = await openSession(trial);
    failAtRequests(trial);
    await session.command(...slashOf(trial.stage.project.start));
    const { reason } = await trial.stage.status();
    await session.resumeAndClose();
    return reason === "provider";
  },
};
