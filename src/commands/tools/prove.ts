import * as z from "zod";
import { defineTool, type Tool } from "../../lib/tool.ts";
import { type Caller, command, hostAt, jsonOf } from "./caller.ts";
import { words } from "./fields.ts";
import { fitting } from "./limit.ts";

const findingsSchema = z.looseObject({ findings: z.array(z.object({}).loose()) });

export const PROVE_TOOL: Tool<Caller> = defineTool({
  name: "ralph_prove",
  description:
    "Run a project's tests, and find out whether its present change removed, skipped or weakened any. Changes nothing. The verdict is proven, failing, refused, questions or unchecked.",
  input: z.strictObject({
    workdir: words.default(".").describe("The project's folder"),
    base: words
      .optional()
      .describe("The commit to compare with; by default where the branch left the default one, or HEAD on that one"),
    verify: z
      .preprocess((value) => (typeof value === "string" && !value.startsWith("[") ? [value] : value), z.array(words))
      .optional()
      .describe("Commands that must pass, beside the project's own checks"),
    static: z.boolean().optional().describe("Only read the change, and run nothing"),
  }),
  async run({ workdir, verify, ...options }, caller: Caller) {
    const host = { ...hostAt(workdir, caller), signal: caller.signal };
    const given = { ...caller.options, ...options, ...(verify && { verify }) };
    const proof = findingsSchema.parse(jsonOf(await command("prove", "", given, host)));
    const findings = fitting(proof.findings);
    const truncated =
      findings.length < proof.findings.length
        ? `Cut to ${findings.length} of ${proof.findings.length} findings.`
        : undefined;
    return { ...proof, findings, truncated };
  },
});
