import { ATTEMPT_CHOICES, INTENT } from "../formats/plan.ts";
import { takeHead, takeTail, toFencedBlock } from "../lib/text.ts";
import { bullets, code, header, type PromptPart, paragraphs, section } from "./parts.ts";

export interface PlannerFacts {
  request: string;
  hints: readonly string[];
  environment: string;
  /** The project's test command, if it has one. */
  testCommand: string | undefined;
  /** Lines of "name: description". */
  tooling: readonly string[];
  learnings: string;
}

/** An earlier reply that could not be used. */
export interface Rejection {
  reply: string;
  problem: string;
}

const showChoices = (values: readonly (string | number)[]): string =>
  values.map((value) => JSON.stringify(value)).join(" | ");

function showFacts({ request, hints, environment, tooling, learnings }: PlannerFacts): PromptPart[] {
  return [
    section("Request", request),
    section("Guidance from the user", takeTail(bullets(hints), 4000)),
    section("Environment", environment),
    section("Skills and agents at hand", takeHead(bullets(tooling), 5000)),
    section("Learnings from earlier runs", takeTail(learnings, 5000)),
  ];
}

function showRejection(rejection: Rejection | undefined): PromptPart {
  return section(
    "Your last reply could not be used",
    rejection && `${rejection.problem}\nIt was:\n${toFencedBlock(rejection.reply, 12_000)}`,
  );
}

export function buildBrainstormPrompt(known: PlannerFacts, rejection?: Rejection): string {
  return paragraphs(
    header("planner", "questions"),
    "Agents will build the request below with no chance to ask anything later. Look at the project, then write the 2 to 5 questions whose answers would most change the result: intent, scope, design decisions, edge cases, constraints. Ask nothing that the request or the code answers, and nothing about quality level, audience or lifespan.",
    ...showFacts(known),
    showRejection(rejection),
    section(
      "Reply with only this JSON",
      toFencedBlock(
        '{\n  "questions": [{ "question": "…", "choices": ["the answer you recommend", "another"] }],\n  "tooling": ["2 to 4 names from the skills and agents at hand, if any fit"]\n}',
        1000,
        "json",
      ),
    ),
  );
}

const STORY_SHAPE = `  "stories": [{
    "id": "T1",
    "title": "…",
    "description": "what to build, with the exact file paths, names and signatures that tests will use",
    "acceptanceCriteria": ["observable and testable"],
    "antiPatterns": ["a shortcut to avoid"],
    "dependsOn": ["ids of stories whose code this one needs"],
    "testStrategy": "what to test, and in which new test file",
    "validationCommand": "runs this story's tests",
    "skills": ["names of the skills and agents that help with this story, if any"],
    "complexity": "simple" | "complex"
  }]`;

const SETUP_SHAPE = `  "intent": { "priority": ${showChoices(INTENT.priority)}, "audience": ${showChoices(INTENT.audience)}, "lifespan": ${showChoices(INTENT.lifespan)} },
  "tooling": ["up to 4 names from the skills and agents at hand, if any fit"],
  "writable": [],
  "readOnly": [],
  "offLimits": [],
  "attempts": ${showChoices(ATTEMPT_CHOICES)},
`;

const SETUP_MEANINGS = [
  "intent: how good the result must be. Each scale rises from left to right, and the highest of the three sets how strictly all work is judged.",
  "writable, readOnly, offLimits: globs that agents may change, may only read, and must leave unread. Work that breaks them is refused. Leave them empty unless the request limits them; an empty writable allows everything.",
  "attempts: how often a story may be tried before it is given up. Each attempt costs money.",
];

/** With `answers`, the user has settled the set-up; without, the planner does. */
export function buildPlanPrompt(
  known: PlannerFacts,
  answers: readonly string[] | undefined,
  rejection?: Rejection,
): string {
  const commands = known.testCommand
    ? `The project's tests run with ${code(known.testCommand)}; add arguments to run just the story's.`
    : "Use a standard test runner that needs no installing, such as `node --test test/x.test.js`.";
  return paragraphs(
    header("planner", "plan"),
    "Split the request below into stories. For each, one agent writes failing tests and another implements it, both knowing only that story and the request. Look at the project first; you cannot change it.",
    ...showFacts(known),
    section("The user's answers", answers && bullets(answers)),
    section(
      "Rules",
      bullets([
        !answers &&
          "Nobody can be asked. Decide the open questions of intent, scope, edge cases and constraints yourself.",
        "Use as few stories as will do, each small enough for one sitting. Stories that do not depend on each other may be built at once, so give them separate files.",
        "Every story adds behaviour that a test can show. No story only for set-up, tests, docs or merging.",
        "Unless the result is a throwaway, say in the last story's description that it also writes or updates the README: how to install, run and test the result.",
      ]),
    ),
    section(
      "What the fields mean",
      bullets([
        "assumptions: what you decided where the request is silent. Every agent is given them, and the user reads them.",
        ...(answers ? [] : SETUP_MEANINGS),
        `validationCommand: the story is done when this passes. It is one test runner with its arguments and no shell syntax. ${commands}`,
        'complexity: a "simple" story may go to a cheaper model.',
      ]),
    ),
    showRejection(rejection),
    section(
      "Reply with only this JSON",
      toFencedBlock(`{\n  "assumptions": ["…"],\n${answers ? "" : SETUP_SHAPE}${STORY_SHAPE}\n}`, 5000),
    ),
  );
}
