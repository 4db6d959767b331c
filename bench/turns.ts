import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openCode1Chat } from "../test/support/chat.ts";
import type { Server } from "../test/support/opencode.ts";
import { project } from "../test/support/projects.ts";
import { spawnRalph } from "../test/support/ralph.ts";
import { attach, envOf, type Figure, type Kit, median, ms, ratio, succeed, withServer } from "./kit.ts";
import { type Contender, race } from "./race.ts";

type Env = Record<string, string>;

/** About as long as our own prompt, so that the host's history grows alike. */
const barePrompt = (task: string) => `${task}. ${"Keep working on the task. ".repeat(15)}`;

function bareClient(server: Server, turns: number, fresh = false): Contender {
  const directory = project();
  return {
    async drive(task) {
      let session = "";
      for (let turn = 0; turn < turns; turn++) {
        if (fresh || !session)
          session = (await server.request("POST", "/session", directory, { title: "Bare" })).json.id;
        await server.request("POST", `/session/${session}/message`, directory, {
          parts: [{ type: "text", text: barePrompt(task) }],
        });
      }
    },
  };
}

function processPerTurn(env: Env, turns: number): Contender {
  const cwd = project();
  return {
    async drive(task) {
      for (let turn = 0; turn < turns; turn++) {
        const options = { cwd, env: { ...env, PWD: cwd }, stdio: "ignore" } as const;
        await once(spawn("opencode", ["run", "--title", "Bare", barePrompt(task)], options), "exit");
      }
    },
  };
}

function slashCommand(server: Server, turns: number): Contender {
  const directory = project();
  return {
    async drive(task, lastTurnBegun) {
      const chat = await openCode1Chat(server, directory);
      await chat.command("ralph-loop", `${task} --no-review --max ${turns}`);
      // The host is left in peace until then.
      await lastTurnBegun;
      while (!/DONE:/.test(await chat.notices())) await sleep(100);
    },
  };
}

/** `sample` is called every 50 turns. */
function executable(kit: Kit, env: Env, server: Server, flags: string[], sample?: (child: ChildProcess) => unknown) {
  const directory = project();
  let ralph: ReturnType<typeof attach>;
  return {
    drive(task: string) {
      ralph = attach(kit, env, server, directory, [task, "--no-review", ...flags]);
      return succeed(ralph);
    },
    onTurn: (turn: number) => void (turn % 50 === 0 && sample?.(ralph.child)),
    errors: () => ralph.output.stderr,
  };
}

export async function gap(kit: Kit): Promise<Figure[]> {
  const [env, turns, rounds] = [envOf(kit), 16, 6];
  const [slow] = await race(kit, 6, [processPerTurn(env, 6)]);
  return withServer(env, async (server) => {
    const contenders = [
      bareClient(server, turns),
      slashCommand(server, turns),
      executable(kit, env, server, []),
      bareClient(server, turns, true),
      executable(kit, env, server, ["--fresh"]),
    ];
    await race(kit, turns, contenders);
    const results: number[][][] = [];
    for (let round = 0; round < rounds; round++) results.push(await race(kit, turns, contenders));
    const [floor, inSession, outside, freshFloor, fresh] = contenders.map((_, lane) =>
      median(results.flatMap((gaps) => gaps[lane])),
    );
    return [
      ratio("Gap between turns, slash command / bare client", inSession, floor, { atMost: 1.1 }),
      ratio("Gap, executable / bare client", outside, floor, { atMost: 1.1 }),
      ratio("Gap, `--fresh` / bare client with a new session each turn", fresh, freshFloor, { atMost: 1.1 }),
      ratio("Gap, a process per turn / slash command", median(slow), inSession, { atLeast: 20 }),
      ratio("Gap, a process per turn / `--fresh`", median(slow), fresh, { atLeast: 20 }),
    ];
  });
}

/** Each run starts a server of its own, as one in the sandbox must. */
export async function night(kit: Kit): Promise<Figure[]> {
  const [turns, rounds] = [30, 3];
  const ownServer = (...flags: string[]): Contender => ({
    drive: (task) =>
      succeed(spawnRalph(kit.root, envOf(kit), project(), [task, "--no-review", "--max", `${turns}`, ...flags])),
  });
  const contenders = [ownServer(), ownServer("--worktree", "--sandbox", "workspace-write")];
  const results: number[][][] = [];
  for (let round = 0; round < rounds; round++) results.push(await race(kit, turns, contenders));
  const [plain, confined] = contenders.map((_, lane) => median(results.flatMap((gaps) => gaps[lane].slice(4))));
  return [ratio("Gap, with / without the sandbox and a worktree", confined, plain, { atMost: 1.1 })];
}

const HEAP_PROBE = `--expose-gc --require ${JSON.stringify(fileURLToPath(new URL("heap.cjs", import.meta.url)))}`;

function flatness(what: string, bytes: number[], digits: number): Figure {
  return {
    what: `${what} at iteration 50, 100 … 300`,
    measured: `${bytes.map((size) => (size / 2 ** 20).toFixed(digits)).join(", ")} MB`,
    target: "flat, within 25%",
    met: bytes.at(-1)! <= 1.25 * bytes[0],
  };
}

export async function longRun(kit: Kit): Promise<Figure[]> {
  const [env, turns] = [envOf(kit), 300];
  const flags = ["--max", `${turns}`];
  return withServer(env, async (server) => {
    await race(kit, 30, [bareClient(server, 30)]);
    const resident: number[] = [];
    const ours = executable(kit, env, server, flags, ({ pid }) =>
      resident.push(1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`]))),
    );
    const gaps = await race(kit, turns, [bareClient(server, turns), ours]);
    const [[bareEarly, bareLate], [early, late]] = gaps.map((lane) => [
      median(lane.slice(5, 35)),
      median(lane.slice(-30)),
    ]);
    // In a loop of its own, since a forced collection would flatter the other figures. Short sessions save time.
    const probed = executable(kit, { ...env, NODE_OPTIONS: HEAP_PROBE }, server, [...flags, "--fresh"], (child) =>
      child.kill("SIGUSR2"),
    );
    await race(kit, turns, [probed]);
    return [
      {
        what: "Gap at iteration 10 and at 300, ours; bare client",
        measured: `${ms(early)}, ${ms(late)}; ${ms(bareEarly)}, ${ms(bareLate)}`,
        target: "grows no more than the host's, within 10%",
        met: late / early <= 1.1 * (bareLate / bareEarly),
      },
      flatness(
        "Our heap in use",
        probed
          .errors()
          .match(/(?<=^heap )\d+/gm)!
          .map(Number),
        1,
      ),
      flatness("Our resident memory", resident, 0),
    ];
  });
}
