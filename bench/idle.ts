import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DONE } from "../test/support/model/script.ts";
import { project } from "../test/support/projects.ts";
import { spawnRalph } from "../test/support/ralph.ts";
import { envOf, type Figure, inTurns, type Kit, median, ms, ratio, succeed, time, withServer } from "./kit.ts";

/** `measure` times a whole start-up, and notes the part of it that comes after the server listens. */
function launch(env: Record<string, string>, directory: string) {
  const openings: number[] = [];
  function measure() {
    const start = performance.now();
    return withServer(env, async (server) => {
      openings.push(await time(() => server.request("GET", "/command", directory)));
      return performance.now() - start;
    });
  }
  return { measure, openings };
}

/** What the plugin costs when no loop is running. */
export async function idle(kit: Kit): Promise<Figure[]> {
  const [directory, envs] = [project(), [envOf(kit), envOf(kit, false)]];
  const sizes: number[] = [];
  for (const env of envs) {
    kit.model.play(() => "Hello.");
    await withServer(env, async (server) => {
      const { id } = (await server.request("POST", "/session", directory, { title: "Chat" })).json;
      await server.request("POST", `/session/${id}/message`, directory, { parts: [{ type: "text", text: "Hello" }] });
    });
    sizes.push(Buffer.byteLength(kit.model.requests[0].body));
  }
  // The third contender is the second again, which shows how much of a difference is noise.
  const launches = [...envs, envOf(kit, false)].map((env) => launch(env, directory));
  const [withPlugin, without, again] = await inTurns(15, ...launches.map(({ measure }) => measure));
  const [openingWith, openingWithout] = launches.map(({ openings }) => median(openings));
  const added = sizes[0] - sizes[1];
  return [
    { what: "Bytes added to a model request", measured: `${added}`, target: "at most 1,000", met: added <= 1000 },
    ratio("OpenCode's start-up, with / without the plugin", withPlugin, without, { atMost: 1.05 }),
    {
      what: "Of that, opening the project, which loads plugins",
      measured: `${ms(openingWith)} / ${ms(openingWithout)}`,
    },
    { what: "Noise: start-up without the plugin / the same again", measured: `${(without / again).toFixed(2)}×` },
  ];
}

export async function status(kit: Kit): Promise<Figure[]> {
  const [env, directory] = [envOf(kit), project()];
  kit.model.play(() => DONE);
  await succeed(spawnRalph(kit.root, env, directory, ["Say done", "--no-review"]));
  const node =
    (...args: string[]) =>
    () =>
      time(() => execFileSync(process.execPath, args, { cwd: directory, env }));
  const [ours, bare] = await inTurns(40, node(join(kit.root, "dist/bin.cjs"), "status"), node("-e", "0"));
  return [ratio("`ralph-loop status` / `node -e 0`", ours, bare, { atMost: 3 })];
}
