import { readToolListings } from "../../commands/tools/listing.ts";
import { isForEveryAgent, RALPH_AGENT, START_TOOL } from "../opencode/definitions.ts";
import type { Context, RequestEvent, ToolContext } from "./context.ts";

type Answer = (name: string, args: unknown, context: ToolContext) => Promise<string>;

/** The tools that models get, and the ralph agent. */
export async function registerTools(ctx: Context, options: object, answer: Answer): Promise<void> {
  const listed = readToolListings();
  const isOffered = (agent: string | undefined): boolean => agent === RALPH_AGENT.name || isForEveryAgent(options);

  await ctx.tool.transform((tools) => {
    for (const { name, description, inputSchema } of [START_TOOL, ...listed]) {
      const isStart = name === START_TOOL.name;
      tools.add({
        name,
        description,
        // The host would refuse what our tools take, such as a list inside a string. Requests carry the real schema.
        input: isStart ? inputSchema : { type: "object" },
        options: { codemode: false },
        async execute(input, context) {
          if (!isStart && !isOffered(context.agent)) throw new Error(`Only the ${RALPH_AGENT.name} agent has ${name}.`);
          return { content: await answer(name, input, context) };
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
