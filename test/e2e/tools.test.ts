import { expect, test } from "vitest";
import { ALL_TOOLS } from "../support/mcp.ts";
import { work } from "../support/model/script.ts";
import { project, read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({
  permission: { "*": "allow", ralph_loop: "deny" },
  agent: {
    bold: { mode: "primary", permission: { "*": "allow" } },
    reader: { mode: "primary", permission: { "autopsy_*": "allow" } },
    general: { permission: { ralph_init: "allow" } },
  },
});

test.each([
  ["build", []],
  ["ralph", ALL_TOOLS.filter((name) => name !== "ralph_loop")],
  ...wideOnly(["bold", []], ["reader", ALL_TOOLS.filter((name) => name.startsWith("autopsy_"))]),
])("on OpenCode 1 only rules that name the tools change what the %s agent gets", async (agent, tools) => {
  world.model.play(() => "Hello.");
  await (await world.chat(project())).say("Hello", { agent });
  await world.turnsReach(1);
  expect(world.model.requests[0].tools.filter((name) => ALL_TOOLS.includes(name)).sort()).toEqual(tools);
});

test("a subagent cannot steer, even if it is given the tool", async () => {
  const workdir = project();
  const init = { tool: "ralph_init", input: { workdir, projectName: "Shelf" } };
  world.model.play((request) =>
    work(request, [request.prompt.includes("Set it up") ? init : { subagent: "Set it up" }], "Done."),
  );
  await (await world.chat(workdir)).say("Delegate");
  await expect
    .poll(() => world.model.requests.flatMap(({ results }) => results).join())
    .toContain("Only the user's own session");
  expect(read(workdir, "prd.json")).toBeUndefined();
});
