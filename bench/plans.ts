// Whether the cost of a story stays apart from the length of its plan. These runs need no host.
import { stringify } from "yaml";
import { gitProject } from "../test/support/files.ts";
import { ralph } from "../test/support/in-process.ts";
import { cpuTime, type Figure, ratio, withScratchHome } from "./kit.ts";

const describeStory = (n: number) => ({
  id: `US-${n}`,
  title: `Build part ${n}`,
  description: "As a gardener I want this part, so that the beds can be planned.",
  acceptanceCriteria: ["It is there", "It works"],
  status: "pending",
});
type Story = ReturnType<typeof describeStory>;

const asSection = ({ id, title, description, acceptanceCriteria }: Story) =>
  [`## ${id}: ${title}`, description, ...acceptanceCriteria.map((text) => `- [ ] ${text}`), ""].join("\n");

const asBox = ({ id, title, description }: Story) => `- [ ] ${id}: ${title}\n  ${description}\n`;
const asIssue = (story: Story) => `${JSON.stringify({ ...story, status: "open", issue_type: "task" })}\n`;
const asTask = (story: Story, index: number) => ({ ...story, id: index + 1, dependencies: [], subtasks: [] });

interface PlanFormat {
  file: string;
  write(stories: Story[]): string;
}

const FORMATS: Record<string, PlanFormat> = {
  JSON: { file: "plan.json", write: (stories) => JSON.stringify({ stories }, null, 2) },
  YAML: { file: "plan.yaml", write: (stories) => stringify({ stories }) },
  "Markdown headings": { file: "plan.md", write: (stories) => stories.map(asSection).join("\n") },
  "a Markdown checklist": { file: "plan.md", write: (stories) => stories.map(asBox).join("") },
  "beads' JSON Lines": { file: "issues.jsonl", write: (stories) => stories.map(asIssue).join("") },
  "Task Master's file": {
    file: "tasks.json",
    write: (stories) => JSON.stringify({ master: { tasks: stories.map(asTask), metadata: {} } }, null, 2),
  },
};

/** The start and the first landing each read the whole plan, once in a run. */
const SKIPPED = 2;
const MEASURED = 10;

async function measureStory({ file, write }: PlanFormat, size: number): Promise<number> {
  const stories = Array.from({ length: size }, (_, n) => describeStory(n + 1));
  const directory = gitProject({ [file]: write(stories) });
  const times: number[] = [];
  const args = ["stories", "run", file, "--verify", "true", "--max", String(SKIPPED + MEASURED + 1)];
  const { run } = await ralph(directory, args, {
    worker({ id, sh }) {
      times.push(cpuTime());
      sh(`echo built > ${id}.txt`);
    },
  });
  const landed = run?.tasks.filter(({ step }) => step === "done").length ?? 0;
  if (landed < SKIPPED + MEASURED) throw new Error(`only ${landed} stories of ${file} landed`);
  return (times[SKIPPED + MEASURED] - times[SKIPPED]) / MEASURED;
}

export const plans = (): Promise<Figure[]> =>
  withScratchHome(async () => {
    const figures: Figure[] = [];
    // The first run in a process also loads and compiles the code.
    await measureStory(FORMATS.JSON, 200);
    for (const [name, format] of Object.entries(FORMATS)) {
      const short = await measureStory(format, 200);
      const long = await measureStory(format, 2000);
      figures.push(ratio(`CPU for a story among 2,000 / among 200, in ${name}`, long, short, { atMost: 1.25 }));
    }
    return figures;
  });
