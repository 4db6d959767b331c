// Whether the cost of a story stays apart from the length of its plan. These runs need no host.
import { stringify } from "yaml";
import { gitProject } from "../test/support/files.ts";
import { ralph } from "../test/support/in-process.ts";
import { cpuTime } from "./files.ts";
import { type Figure, inTurns, ratio, withScratchHome } from "./kit.ts";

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

const WRITERS: Record<string, (stories: Story[]) => string> = {
  "plan.json": (stories) => JSON.stringify({ stories }, null, 2),
  "plan.md": (stories) => stories.map(asSection).join("\n"),
  "plan.yaml": (stories) => stringify({ stories }),
};

/** The start and the first landing each read the whole plan, once in a run. */
const SKIPPED = 2;
const MEASURED = 15;

async function measureStory(name: string, size: number): Promise<number> {
  const stories = Array.from({ length: size }, (_, n) => describeStory(n + 1));
  const directory = gitProject({ [name]: WRITERS[name](stories) });
  const times: number[] = [];
  const args = ["stories", "run", name, "--verify", "true", "--max", String(SKIPPED + MEASURED + 1)];
  await ralph(directory, args, {
    worker({ id, sh }) {
      times.push(cpuTime());
      sh(`echo built > ${id}.txt`);
    },
  });
  return (times[SKIPPED + MEASURED] - times[SKIPPED]) / MEASURED;
}

export const plans = (): Promise<Figure[]> =>
  withScratchHome(async () => {
    const figures: Figure[] = [];
    for (const name of Object.keys(WRITERS)) {
      const [long, short] = await inTurns(3, ...[2000, 200].map((size) => () => measureStory(name, size)));
      figures.push(ratio(`CPU for a story among 2,000 / among 200, in ${name}`, long, short, { atMost: 1.25 }));
    }
    return figures;
  });
