// Faults of a run that has left its terminal, and works in the sandbox.
import type { DETACHED_FAULTS } from "./plan.ts";
import { HOST, killOf, processesOf, until } from "./processes.ts";
import { type RealTrial, strikeAtRequest } from "./real.ts";
import { HANG_MS } from "./stage.ts";

const RUN = /dist\/(bin\.cjs|cli\.js)/;

const killing = (victims: RegExp) => async (trial: RealTrial) => {
  const { stage } = trial;
  let killed = 0;
  const struck = strikeAtRequest(trial, () => {
    killed = killOf(stage.home, victims);
  });
  await stage.spawn([...stage.project.start, "--detach", "--sandbox", "workspace-write"]).ended;
  await until(() => !processesOf(stage.home).some(({ command }) => RUN.test(command)), HANG_MS, 200);
  const { status } = await stage.status();
  await stage.expectNoOrphans();
  // A run goes on with a new host, so it need not have paused for that.
  return (await struck()) && (victims === HOST ? killed > 0 : status === "paused");
};

export const DETACHED: Record<(typeof DETACHED_FAULTS)[number], (trial: RealTrial) => Promise<boolean>> = {
  kill: killing(RUN),
  "kill with the watchdog": killing(/dist\/(bin\.cjs|cli\.js|watchdog\.js)/),
  "host dies": killing(HOST),
};
