import type * as z from "zod";
import { ATTEMPT_CHOICES, type brainstormSchema, INTENT, type Setup, setupSchema } from "../../formats/plan.ts";
import type { Question } from "../mode.ts";

type Answer = (question: Question) => Promise<string>;

const USUAL_ATTEMPTS = 6;

function splitAnswer(answer: string, none: string): string[] {
  if (answer === none) return [];
  const items = answer.split(",").map((item) => item.trim());
  return items.filter(Boolean);
}

/** The brainstorm: the planner's questions, then intent, tooling and pre-flight, one at a time. */
export async function interview(
  { questions, tooling }: z.infer<typeof brainstormSchema>,
  answer: Answer,
  attempts: number | undefined,
): Promise<Setup> {
  const pick = (text: string, choices: readonly string[]): Promise<string> =>
    answer({ text, choices: [...choices], open: false });
  async function askForPaths(text: string, none: string): Promise<string[]> {
    const given = await answer({ text: `${text} (paths or globs, separated by commas)`, choices: [none], open: true });
    return splitAnswer(given, none);
  }
  async function askForAttempts(): Promise<number> {
    const choices = [USUAL_ATTEMPTS, ...ATTEMPT_CHOICES.filter((count) => count !== USUAL_ATTEMPTS)];
    return Number(await pick("How many attempts may each task take?", choices.map(String)));
  }

  const decisions: string[] = [];
  for (const { question, choices } of questions)
    decisions.push(`${question} ${await answer({ text: question, choices, open: true })}`);
  const intent = {
    priority: await pick("How finished must it be?", INTENT.priority),
    audience: await pick("Who will use it?", INTENT.audience),
    lifespan: await pick("How long must it last?", INTENT.lifespan),
  };
  const offer = {
    text: "Which skills and agents should the workers use?",
    choices: [tooling.join(", "), "none"],
    open: true,
  };
  return setupSchema.parse({
    decisions,
    intent,
    tooling: tooling.length > 0 ? splitAnswer(await answer(offer), "none") : [],
    writable: await askForPaths("What may the agents change?", "everything"),
    readOnly: await askForPaths("What is read-only?", "nothing"),
    offLimits: await askForPaths("What is off limits?", "nothing"),
    attempts: attempts ?? (await askForAttempts()),
  });
}
