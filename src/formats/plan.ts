import { getNodeValue } from "jsonc-parser";
import * as z from "zod";
import { InputError } from "../lib/errors.ts";
import { findPlainCodeBlocks } from "../lib/markdown.ts";
import { toOneLine } from "../lib/text.ts";
import { parseJsonc } from "./jsonc.ts";
import { parseBacklog } from "./stories/parse.ts";

const PLAN_VERSION = 1;
export const MERGE_TASK = "merge";

/** Each scale runs from tier 1 to tier 3. */
export const INTENT = {
  priority: ["just working", "solid", "ship-ready"],
  audience: ["me", "team", "end users"],
  lifespan: ["throwaway", "months", "long-lived"],
} as const;
export const ATTEMPT_CHOICES = [4, 6, 10] as const;

const texts = z.array(z.string().trim().min(1)).default([]);

/** What is agreed before planning. A plan file keeps it under `superRalph`, where a person can change it. */
export const setupSchema = z.object({
  intent: z
    .object({ priority: z.enum(INTENT.priority), audience: z.enum(INTENT.audience), lifespan: z.enum(INTENT.lifespan) })
    .default({ priority: "solid", audience: "team", lifespan: "months" }),
  decisions: texts,
  assumptions: texts,
  tooling: texts,
  writable: texts,
  readOnly: texts,
  offLimits: texts,
  attempts: z.int().min(1).max(100).optional(),
});
export type Setup = z.infer<typeof setupSchema>;

export const describeIntent = ({ intent }: Setup): string =>
  `Priority: ${intent.priority}. Audience: ${intent.audience}. Lifespan: ${intent.lifespan}.`;

/** The highest tier that any of the three scales asks for. */
export function findTier({ intent }: Setup): number {
  const { priority, audience, lifespan } = INTENT;
  const ranks = [
    priority.indexOf(intent.priority),
    audience.indexOf(intent.audience),
    lifespan.indexOf(intent.lifespan),
  ];
  return 1 + Math.max(...ranks);
}

export const brainstormSchema = z.object({
  questions: z
    .array(z.object({ question: z.string().trim().min(1), choices: texts }))
    .min(2)
    .max(5),
  tooling: texts,
});

const id = z.union([z.string().trim().min(1).max(40), z.int().transform(String)]);
const storySchema = z.object({
  id: id.refine((value) => value !== MERGE_TASK, `"${MERGE_TASK}" is reserved`),
  title: z.string().trim().min(1),
  description: z.string().default(""),
  acceptanceCriteria: z.array(z.string().trim().min(1)).min(1),
  antiPatterns: texts,
  dependsOn: z.array(id).default([]),
  testStrategy: z.string().default(""),
  validationCommand: z.string().trim().min(1).optional(),
  skills: texts,
  complexity: z.enum(["simple", "complex"]).default("complex"),
});

export const planReplySchema = setupSchema.omit({ decisions: true }).extend({
  attempts: z.literal(ATTEMPT_CHOICES).optional(),
  stories: z.array(storySchema).min(1).max(30),
});
type PlanReply = z.infer<typeof planReplySchema>;

/** The planner is a model and nobody approves its commands, so they may only start a known test runner. */
const TEST_RUNNER =
  /^((npm|pnpm|yarn|bun)( run)? test[\w:-]*|node --test|deno test|npx( --no-install)? (vitest|jest|mocha)|((uv|poetry) run )?(pytest|python3? -m (pytest|unittest))|go test|cargo test|make test|(mvn|gradle|\.\/gradlew|\.\/mvnw|dotnet|swift|mix) test)(?= |$)/;
/**
 * The runner's arguments may only pick tests: other flags can run a program or empty a folder. No character that means
 * something to a shell is allowed but `*`, so the words are checked as they are typed and not as a shell splits them.
 */
const PICKS_TESTS =
  /^(--?(k|t|g|v|q|x|run|grep|test|tests|lib|package|test-name-pattern|testPathPatterns?)?|(?!\/|-|.*(^|\/)\.\.(\/|$))[\w./:@*-]+)$/;

export function isTestCommand(command: string, known: readonly string[]): boolean {
  const starts = [TEST_RUNNER.exec(command)?.[0], ...known];
  return starts.some((start) => {
    if (!start || !`${command} `.startsWith(`${start} `)) return false;
    const words = command.slice(start.length).split(" ").filter(Boolean);
    return words.every((word) => PICKS_TESTS.test(word));
  });
}

function parseOrRefuse<T>(schema: z.ZodType<T>, value: unknown, name: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "top level"}: ${message}`);
  throw new InputError(`${name}: ${toOneLine(problems.join("; "), 800)}`);
}

/** The JSON object in a model's reply, fenced or bare. */
export function readJsonReply<T>(reply: string, schema: z.ZodType<T>): T {
  const fenced = findPlainCodeBlocks(reply).findLast(({ code }) => code.trimStart().startsWith("{"))?.code;
  const json = fenced ?? reply.slice(Math.max(0, reply.indexOf("{")), reply.lastIndexOf("}") + 1);
  if (!json) throw new InputError("The reply holds no JSON object.");
  return parseOrRefuse(schema, getNodeValue(parseJsonc(json, "The reply")), "The reply");
}

/** The plan as a story file. Throws on a cycle or a bad id, as any story file would. */
export function formatPlan(request: string, setup: Setup, stories: PlanReply["stories"], now: number): string {
  const file = {
    version: "1.0",
    projectName: toOneLine(request, 60),
    description: request,
    superRalph: { version: PLAN_VERSION, ...setup },
    stories: stories.map((story) => ({ ...story, passes: false })),
    metadata: { createdAt: new Date(now).toISOString(), lastIteration: null, totalIterations: 0 },
  };
  const text = `${JSON.stringify(file, null, 2)}\n`;
  parseBacklog(text, "The plan");
  return text;
}

/** The set-up that a story file holds, or the defaults if it holds none. */
export function readSetup(text: string, name: string): Setup {
  const root: unknown = /"superRalph"\s*:/.test(text) ? getNodeValue(parseJsonc(text, name)) : {};
  return parseOrRefuse(z.object({ superRalph: setupSchema.prefault({}) }), root, name).superRalph;
}
