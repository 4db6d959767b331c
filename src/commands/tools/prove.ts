import * as z from "zod";
import { worksForRun } from "../../adapters/process/marks.ts";
import { InputError } from "../../lib/errors.ts";
import { shareFairly } from "../../lib/fair-shares.ts";
import { takeHead } from "../../lib/text.ts";
import { defineTool, REPLY_LIMIT, type Tool } from "../../lib/tool.ts";
import { mapTexts } from "../../views/inert.ts";
import { type Caller, callCommand, getReplyJson, resolveHost } from "./caller.ts";
import { words } from "./fields.ts";
import { takeFitting } from "./limit.ts";

const proofSchema = z.looseObject({
  findings: z.array(z.unknown()),
  requirements: z.array(z.looseObject({ status: z.string() })).optional(),
  remarks: z.array(z.string()).optional(),
  probes: z.array(z.looseObject({ name: z.string(), result: z.string() })).optional(),
  review: z.unknown().optional(),
});
/** Characters of a probe's script or output, and of the reviewer's words. */
const LONGEST_TEXT = 2000;
const shorten = <T>(value: T): T => mapTexts(value, (text) => takeHead(text, LONGEST_TEXT));

/** What asks for a fix comes first in each list. Of a probe that did not fail, the name and the result are enough. */
function fitReply(proof: z.infer<typeof proofSchema>): object {
  const { findings, requirements = [], remarks = [], probes = [], review } = proof;
  const listWith = (status: string) => requirements.filter((each) => each.status === status);
  const ofReview = {
    requirements: ["unmet", "unverified", "met"].flatMap(listWith),
    probes: [
      ...shorten(probes.filter(({ result }) => result === "failed")),
      ...probes.filter(({ result }) => result !== "failed").map(({ name, result }) => ({ name, result })),
    ],
    remarks,
  };
  const lists: [string, unknown[]][] = Object.entries({ findings, ...(review !== undefined && ofReview) });
  const rest = { ...proof, ...(review !== undefined && { review: shorten(review) }) };
  const room = review === undefined ? REPLY_LIMIT : REPLY_LIMIT - 2 * LONGEST_TEXT;
  const sizes = lists.map(([, items]) => JSON.stringify(items).length);
  const shares = shareFairly(sizes, room);
  const fitted = lists.map(([name, items], index) => ({ name, items, kept: takeFitting(items, shares[index]) }));
  const cuts = fitted.flatMap(({ name, items, kept }) =>
    kept.length < items.length ? `${kept.length} of ${items.length} ${name}` : [],
  );
  return {
    ...rest,
    ...Object.fromEntries(fitted.map(({ name, kept }) => [name, kept])),
    truncated: cuts.length > 0 ? `Cut to ${cuts.join(", ")}.` : undefined,
  };
}

export const PROVE_TOOL: Tool<Caller> = defineTool({
  name: "ralph_prove",
  description:
    "Run a project's tests, and find out whether its present change removed, skipped or weakened any. With a task, a second model then tries the change against each requirement, which takes minutes. Changes nothing. The verdict is proven, failing, refused, questions or unchecked.",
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
    task: words.optional().describe("What the change was to do, in the user's own words. Asks for the review."),
    model: words.optional().describe("The reviewer's model"),
  }),
  async run({ workdir, verify, model, ...options }, caller: Caller) {
    if (model !== undefined && options.task === undefined)
      throw new InputError("model is for the review, which needs the task. Give task too, or leave model out.");
    // The review would be paid for outside the run's budgets.
    if (options.task !== undefined && worksForRun())
      throw new InputError("A run's own work gets its review from the run. Leave task out.");
    const host = { ...resolveHost(workdir, caller), signal: caller.signal };
    const given = {
      ...caller.options,
      ...options,
      ...(verify && { verify }),
      ...(model && { reviewModel: model }),
    };
    return fitReply(proofSchema.parse(getReplyJson(await callCommand("prove", "", given, host))));
  },
});
