import * as z from "zod";
import { defineTool, type Tool } from "../../lib/tool.ts";
import { text, words } from "./fields.ts";

const PATTERNS = {
  "triangulated-review": {
    when: "A change matters enough that one reviewer's blind spots are a risk.",
    steps: [
      "Start 2 to 4 reviewers at once on the same change, each with its own lens, such as correctness, security or tests.",
      "Keep them from seeing each other's findings.",
      "Merge the findings, drop repeats, and check any that only one reviewer made.",
      "Report one list, the gravest first.",
    ],
  },
  "review-fix": {
    when: "Work exists and has to be brought up to standard.",
    steps: [
      "A reviewer lists the faults, each with its place.",
      "You choose which to fix; an implementer fixes only those.",
      "A fresh verifier checks each fix and runs the tests.",
      "Repeat for what is left, for three rounds at most.",
    ],
  },
  "scout-act-verify": {
    when: "The code is unfamiliar, or the cause of a fault is unknown.",
    steps: [
      "A research worker finds the files, the cause and the risks, and changes nothing.",
      "An implementer makes the change, with those findings in its task.",
      "A verifier, given only the goal, checks that it is met.",
    ],
  },
  "split-sections": {
    when: "The work falls into parts that touch different files.",
    steps: [
      "Settle the interfaces between the parts first.",
      "Start one implementer a part, with scopes that do not overlap.",
      "Join the parts, and have a verifier check the whole.",
    ],
  },
  "options-sprint": {
    when: "There are several ways to go, and the choice is costly to undo.",
    steps: [
      "Write down what the choice will be judged by.",
      "Start one research worker an option, each to give a sketch, its cost and its risks.",
      "Compare them on those points, choose one, and hand it to an implementer.",
    ],
  },
};

const ROLES = {
  implementer: {
    duty: "Make the change and run the tests that cover it. Do not weaken a test to get it to pass.",
    report: "the files you changed, the commands you ran with their results, and what is left undone",
  },
  reviewer: {
    duty: "Look for faults. Change no file.",
    report: "each fault with its file, line and effect, the gravest first, or that you found none",
  },
  verifier: {
    duty: "Check that the work does what is claimed, by running it. Change no file.",
    report: "PASS or FAIL, and the commands and output that show it",
  },
  research: {
    duty: "Find the answer. Change no file.",
    report: "the answer, the files or sources that it rests on, and what you could not establish",
  },
};

const listNames = <Name extends string>(table: Record<Name, object>): Name[] => Object.keys(table) as Name[];

export const ORCHESTRATION_TOOLS: Tool[] = [
  defineTool({
    name: "ralph_patterns",
    description: "List ways to share work among several agents, or give the steps of one.",
    input: z.strictObject({ pattern: z.enum(listNames(PATTERNS)).optional() }),
    run: async ({ pattern }) =>
      pattern
        ? { name: pattern, ...PATTERNS[pattern], next: "ralph_worker_prompt writes each worker's prompt." }
        : { patterns: listNames(PATTERNS).map((name) => ({ name, when: PATTERNS[name].when })) },
  }),
  defineTool({
    name: "ralph_worker_prompt",
    description: "Write the prompt for a subagent that is to do one task and report back. Starts nothing.",
    input: z.strictObject({
      task: words,
      role: z.enum(listNames(ROLES)).default("implementer"),
      scope: text.optional().describe("The files or area to keep to"),
      lens: text.optional().describe("What to attend to, such as security"),
      workdir: text.optional(),
    }),
    async run({ task, role, scope, lens, workdir }) {
      const facts = Object.entries({ Role: role, Folder: workdir, Scope: scope, Lens: lens });
      const prompt = [
        "You are a worker for another agent. Do only the task below. Start no other workers, subagents or loops.",
        facts.flatMap(([name, value]) => (value ? `${name}: ${value}` : [])).join("\n"),
        ROLES[role].duty,
        `Task:\n${task}`,
        `When you are done or stuck, report back with ${ROLES[role].report}.`,
      ].join("\n\n");
      return { role, prompt };
    },
  }),
];
