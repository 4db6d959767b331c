import { spawn } from "node:child_process";
import { once } from "node:events";
import { DONE } from "../test/support/model/script.ts";
import { project } from "../test/support/projects.ts";
import { spawnRalph } from "../test/support/ralph.ts";
import { envOf, type Figure, inTurns, type Kit, ratio, succeed } from "./kit.ts";

/** From starting a command to the model's first request. */
export async function first(kit: Kit): Promise<Figure[]> {
  const [env, cwd] = [envOf(kit, false), project()];
  const timed = (command: () => Promise<unknown>) => async () => {
    const [began, arrivals] = [performance.now(), [] as number[]];
    kit.model.play(() => {
      arrivals.push(performance.now());
      return DONE;
    });
    await command();
    return arrivals[0] - began;
  };
  const ours = (...flags: string[]) =>
    timed(() => succeed(spawnRalph(kit.root, env, cwd, ["Say done", "--no-review", ...flags])));
  const options = { cwd, env: { ...env, PWD: cwd }, stdio: "ignore" } as const;
  const theirs = timed(() => once(spawn("opencode", ["run", "--title", "Bare", "Say done"], options), "exit"));
  const [bare, plain, checked] = await inTurns(5, theirs, ours("--no-verify"), ours("--verify", "sleep 1"));
  return [
    ratio("First request, executable / `opencode run`", plain, bare, { atMost: 1 }),
    ratio("First request, with a check of 1 s / with none", checked, plain, { atMost: 1.1 }),
  ];
}
