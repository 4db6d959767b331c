import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openCode1Chat } from "../test/support/chat.ts";
import { DONE } from "../test/support/model/script.ts";
import type { Server } from "../test/support/opencode.ts";
import { project } from "../test/support/projects.ts";
import { attach, envOf, type Figure, inTurns, type Kit, median, ms, ratio, succeed, withServer } from "./kit.ts";

/** About as long as our own prompt, so that the host's history grows alike. */
const BARE_PROMPT = "Keep working on the task. ".repeat(16);
let edits = 0;

/** Each turn edits one file and then replies at once. Gives the times from a turn's last reply to the next request. */
async function gapsOf(
  { model }: Kit,
  turns: number,
  drive: () => Promise<unknown>,
  onTurn = (_turn: number) => undefined,
) {
  const gaps: number[] = [];
  let replied: number | undefined;
  model.play(({ results }) => {
    model.requests.length = 0;
    if (results.length > 0) {
      replied = performance.now();
      return gaps.length + 1 < turns ? "More to do." : DONE;
    }
    if (replied) gaps.push(performance.now() - replied);
    onTurn(gaps.length + 1);
    return { calls: [{ write: "notes.txt", content: `${edits++}\n` }] };
  });
  await drive();
  if (gaps.length !== turns - 1) throw new Error(`expected ${turns} turns, saw ${gaps.length + 1}`);
  return gaps;
}

async function bareClient(server: Server, directory: string, turns: number, fresh = false) {
  let session = "";
  for (let turn = 0; turn < turns; turn++) {
    if (fresh || !session) session = (await server.request("POST", "/session", directory, { title: "Bare" })).json.id;
    await server.request("POST", `/session/${session}/message`, directory, {
      parts: [{ type: "text", text: BARE_PROMPT }],
    });
  }
}

async function slashLoop(server: Server, directory: string, turns: number, flags: string, finished: () => boolean) {
  const chat = await openCode1Chat(server, directory);
  await chat.command("ralph-loop", `Keep notes --no-review --max ${turns} ${flags}`);
  // The host is left in peace until the last turn has begun.
  while (!finished()) await sleep(100);
  while (!/DONE:/.test(await chat.notices())) await sleep(100);
}

export async function gap(kit: Kit): Promise<Figure[]> {
  const [env, directory, turns] = [envOf(kit), project(), 16];
  async function processPerTurn() {
    for (let turn = 0; turn < 6; turn++) {
      await once(
        spawn("opencode", ["run", "--title", "Bare", BARE_PROMPT], {
          cwd: directory,
          env: { ...env, PWD: directory },
          stdio: "ignore",
        }),
        "exit",
      );
    }
  }
  const perProcess = median(await gapsOf(kit, 6, processPerTurn));
  return withServer(env, async (server) => {
    const bare = (fresh: boolean) => () => gapsOf(kit, turns, () => bareClient(server, directory, turns, fresh));
    const slash = (flags: string) => () => {
      let reached = 0;
      return gapsOf(
        kit,
        turns,
        () => slashLoop(server, directory, turns, flags, () => reached === turns),
        (turn) => {
          reached = turn;
        },
      );
    };
    const shell =
      (...flags: string[]) =>
      () =>
        gapsOf(kit, turns, () => succeed(attach(kit, env, server, directory, ["Keep notes", "--no-review", ...flags])));
    await inTurns(1, bare(false), slash(""));
    const [floor, inSession, executable, freshFloor, fresh] = await inTurns(
      5,
      bare(false),
      slash(""),
      shell(),
      bare(true),
      shell("--fresh"),
    );
    return [
      ratio("Gap between turns, slash command / bare client", inSession, floor, { atMost: 1.25 }),
      ratio("Gap, executable / bare client", executable, floor, { atMost: 1.25 }),
      ratio("Gap, `--fresh` / bare client with a new session each turn", fresh, freshFloor, { atMost: 1.25 }),
      ratio("Gap, a process per turn / slash command", perProcess, inSession, { atLeast: 20 }),
      ratio("Gap, a process per turn / `--fresh`", perProcess, fresh, { atLeast: 20 }),
    ];
  });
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
  const [env, directory, turns] = [envOf(kit), project(), 300];
  const ends = (gaps: number[]) => [median(gaps.slice(5, 35)), median(gaps.slice(-30))];
  return withServer(env, async (server) => {
    async function loop(sample: (child: ChildProcess) => unknown, more = {}) {
      let ralph!: ReturnType<typeof attach>;
      const drive = () => {
        ralph = attach(kit, { ...env, ...more }, server, directory, ["Keep notes", "--no-review", "--max", `${turns}`]);
        return succeed(ralph);
      };
      const gaps = await gapsOf(kit, turns, drive, (turn) => void (turn % 50 === 0 && sample(ralph.child)));
      return { gaps, stderr: ralph.output.stderr };
    }
    await gapsOf(kit, 30, () => bareClient(server, directory, 30));
    const [bareEarly, bareLate] = ends(await gapsOf(kit, turns, () => bareClient(server, directory, turns)));
    const resident: number[] = [];
    const { gaps } = await loop(({ pid }) =>
      resident.push(1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`]))),
    );
    const [early, late] = ends(gaps);
    // In a loop of its own, since a forced collection would flatter the other figures.
    const { stderr } = await loop((child) => child.kill("SIGUSR2"), { NODE_OPTIONS: HEAP_PROBE });
    return [
      {
        what: "Gap at iteration 10 and at 300, ours; bare client",
        measured: `${ms(early)}, ${ms(late)}; ${ms(bareEarly)}, ${ms(bareLate)}`,
        target: "grows no more than the host's, within 10%",
        met: late / early <= 1.1 * (bareLate / bareEarly),
      },
      flatness("Our heap in use", stderr.match(/(?<=^heap )\d+/gm)!.map(Number), 1),
      flatness("Our resident memory", resident, 0),
    ];
  });
}
