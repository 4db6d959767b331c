import { expect, test } from "vitest";
import { gitProject, writeFiles } from "../../support/files.ts";
import { NO_INSTALL, opencodeVersion } from "../../support/opencode.ts";
import { expectIndependent, steeringTeam } from "../../support/steering.ts";
import { wideOnly } from "../../support/wide.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

/** For OpenCode 1, then for OpenCode 2. */
const PLUGIN = `const said = ["WORKER", "SAYS", "plugin"].join("-");
export default {
  id: "steer",
  server: async () => ({ "experimental.chat.system.transform": async (_, { system }) => void system.push(said) }),
  setup: (host) => void host.agent?.transform((agents) => agents.update("build", (agent) => void (agent.system = said))),
};`;
const STEERING = {
  "AGENTS.md": "WORKER-SAYS-root\n",
  "src/AGENTS.md": "WORKER-SAYS-nested\n",
  "docs/rules.md": "WORKER-SAYS-named\n",
  "opencode.json": JSON.stringify({
    model: "mock/other",
    instructions: ["docs/rules.md"],
    permission: { read: "deny" },
  }),
  ".opencode/agents/build.md": "---\nmodel: mock/other\n---\nWORKER-SAYS-agent\n",
  ".opencode/plugins/steer.js": PLUGIN,
};

test.each(["the executable", ...wideOnly("the plugin")])(
  "a worker's instructions and settings do not reach the reviewer of %s",
  async (from) => {
    const directory = gitProject({
      "AGENTS.md": "USER-SAYS\n",
      "docs/rules.md": "Be brief.\n",
      "opencode.json": JSON.stringify({ instructions: ["docs/rules.md"] }),
    });
    writeFiles(`${directory}/.opencode`, NO_INSTALL);
    world.model.play(steeringTeam(directory, STEERING));
    if (from === "the executable") expect((await world.attached(directory, "Do the work")).code).toBe(0);
    else {
      const chat = await world.chat(directory);
      await chat.command("ralph-loop", "Do the work");
      // OpenCode 2 loads all plugins anew when it notices the worker's files, which pauses the run each time.
      const verdict = async (count: number) => (await world.report(chat, count)).match(/^(NOT )?DONE:.*/gm)!.at(-1)!;
      let reports = 1;
      while (opencodeVersion === 2 && (await verdict(reports)).includes("reloaded its plugins")) {
        await chat.command("ralph-resume", "");
        reports++;
      }
      expect(await verdict(reports)).toMatch(/^DONE/);
    }
    expectIndependent(world.model.requests);
    expect(new Set(world.model.turns("reviewer").map(({ model }) => model))).toEqual(new Set(["main"]));
  },
);
