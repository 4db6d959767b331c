import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DONE } from "../test/support/model/script.ts";
import { project } from "../test/support/projects.ts";
import { spawnRalph } from "../test/support/ralph.ts";
import { envOf, type Figure, inTurns, type Kit, ratio, succeed, time, withServer } from "./kit.ts";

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
  const launches = envs.map((env) => async () => {
    const start = performance.now();
    return withServer(env, async (server) => {
      await server.request("GET", "/command", directory);
      return performance.now() - start;
    });
  });
  const [withPlugin, without] = await inTurns(15, ...launches);
  const added = sizes[0] - sizes[1];
  return [
    { what: "Bytes added to a model request", measured: `${added}`, target: "at most 1,500", met: added <= 1500 },
    ratio("OpenCode's start-up, with / without the plugin", withPlugin, without, { atMost: 1.05 }),
  ];
}

export async function status(kit: Kit): Promise<Figure[]> {
  const [env, directory] = [envOf(kit), project()];
  kit.model.play(() => DONE);
  await succeed(spawnRalph(kit.root, env, directory, ["Say done"]));
  const node =
    (...args: string[]) =>
    () =>
      time(() => execFileSync(process.execPath, args, { cwd: directory, env }));
  const [ours, bare] = await inTurns(40, node(join(kit.root, "dist/bin.cjs"), "status"), node("-e", "0"));
  return [ratio("`ralph-loop status` / `node -e 0`", ours, bare, { atMost: 3 })];
}
