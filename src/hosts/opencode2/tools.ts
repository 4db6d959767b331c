import { listedTools } from "../../commands/tools/listing.ts";
import { START_TOOL } from "../opencode/definitions.ts";
import { isForEveryAgent, RALPH_AGENT } from "../opencode/tools.ts";
import type { Context, RequestEvent } from "./context.ts";
import type { Handlers } from "./handlers.ts";

/** The tools that models get, and the ralph agent. Their code is loaded at the first call. */
export async function registerTools(ctx: Context, handlers: () => Promise<Handlers>, options: object): Promise<void> {
  const listed = listedTools();
  const isOffered = (agent: string | undefined): boolean => agent === RALPH_AGENT.name || isForEveryAgent(options);

  await ctx.tool.transform((tools) => {
    const { name, description, properties, required } = START_TOOL;
    tools.add({
      name,
      description,
      input: { type: "object", properties, required },
      options: { codemode: false },
      execute: async (input, context) => ({ content: await (await handlers()).start(input, context) }),
    });
    for (const { name, description } of listed) {
      tools.add({
        name,
        description,
        // The host would refuse what we take, such as a list inside a string. Requests carry the real schema.
        input: { type: "object" },
        options: { codemode: false },
        async execute(input, context) {
          if (!isOffered(context.agent)) throw new Error(`Only the ${RALPH_AGENT.name} agent has ${name}.`);
          return { content: await (await handlers()).callTool(name, input, context) };
        },
      });
    }
  });

  await ctx.agent.transform((agents) =>
    agents.update(RALPH_AGENT.name, (agent) => {
      agent.mode = "primary";
      agent.description ??= RALPH_AGENT.description;
    }),
  );

  function offer({ agent, tools }: RequestEvent): void {
    for (const { name, inputSchema } of listed) {
      if (!isOffered(agent)) delete tools[name];
      else if (tools[name]) Object.assign(tools[name], { input: inputSchema });
    }
  }
  for (const request of ["context", "compaction", "generate"] as const) await ctx.session.hook(request, offer);
}
