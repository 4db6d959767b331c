import { START_TOOL } from "../opencode/definitions.ts";
import type { Context } from "./context.ts";
import type { Handlers } from "./handlers.ts";

/** The tools that models get. Their code is loaded at the first call. */
export async function registerTools(ctx: Context, handlers: () => Promise<Handlers>): Promise<void> {
  const { name, description, properties, required } = START_TOOL;
  await ctx.tool.transform((tools) =>
    tools.add({
      name,
      description,
      input: { type: "object", properties, required },
      options: { codemode: false },
      execute: async (input, context) => ({ content: await (await handlers()).start(input, context) }),
    }),
  );
}
