// What it costs to ask the user's branch which stories are done, once runs have built a great many.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { addEdits } from "../src/adapters/builds/log.ts";
import { openGit } from "../src/adapters/git/run.ts";
import { appendJsonLines } from "../src/adapters/records/json-lines.ts";
import { readBacklog } from "../src/adapters/records/story-file.ts";
import { getProjectFolder } from "../src/adapters/store/runs.ts";
import { BUILDS_VERSION, nameBuild, nameStory, TRAILER, writeTrailer } from "../src/formats/builds.ts";
import { story, storyFile } from "../test/support/backlogs.ts";
import { git, gitProject } from "../test/support/files.ts";
import { cpuTime, type Figure, inTurns, type Kit, ratio, withScratchHome } from "./kit.ts";

const RUN_ID = "20270101-000000-abcd";
const FOLDERS = 40;

const toData = (text: string) => `data ${Buffer.byteLength(text)}\n${text}`;

/** A commit, for `git fast-import`, that adds a file of its own and changes one that every story changes. */
function writeCommit(trailer: string, n: number): string {
  return [
    "commit refs/heads/built",
    `committer Test <test@example.invalid> ${1_800_000_000 + n} +0000`,
    toData(`Build part ${n}\n\n${TRAILER}: ${trailer}\n`),
    ...(n === 0 ? ["from refs/heads/main"] : []),
    `M 100644 inline src/${n % FOLDERS}/part-${n}.js`,
    toData(Array.from({ length: 20 }, (_, line) => `export const value${line} = ${n};\n`).join("")),
    "M 100644 inline latest.js",
    toData(`export const latest = ${n};\n`),
  ].join("\n");
}

/** A project whose stories are all built, merged and in the ledger, and none marked. */
async function createBuiltProject(size: number): Promise<string> {
  const directory = gitProject(storyFile(...Array.from({ length: size }, (_, n) => story(`s${n}`))));
  const { stories, projectName } = readBacklog(join(directory, "prd.json"));
  const names = stories.map((each) => ({
    key: nameBuild(RUN_ID, each.id),
    story: nameStory("prd.json", projectName, each),
  }));
  const input = names.map((name, n) => writeCommit(writeTrailer(name.key, name.story), n)).join("\n");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: directory, input });
  const commits = git(directory, "rev-list", "--reverse", "main..built").split("\n");
  git(directory, "merge", "-q", "built");
  const unread = names.map((name, n) => ({ ...name, commit: commits[n], hasMarkedPlan: false }));
  const builds = await addEdits(openGit(directory), unread);
  const lines = builds.map((build) => ({ version: BUILDS_VERSION, build }));
  appendJsonLines(join(getProjectFolder(directory), "builds.jsonl"), lines);
  return directory;
}

async function prepareStatus(root: string, size: number): Promise<() => Promise<number>> {
  const options = { cwd: await createBuiltProject(size), env: process.env, maxBuffer: 1 << 28 };
  return async () => {
    const start = cpuTime();
    const output = execFileSync(process.execPath, [join(root, "dist/bin.cjs"), "stories", "status", "--json"], options);
    const cpu = cpuTime() - start;
    const { completed } = JSON.parse(output.toString());
    if (completed !== size) throw new Error(`only ${completed} of ${size} stories were found to be done`);
    return cpu;
  };
}

export const built = ({ root }: Kit): Promise<Figure[]> =>
  withScratchHome(async () => {
    const [many, few] = await inTurns(3, await prepareStatus(root, 2000), await prepareStatus(root, 200));
    return [ratio("CPU for `stories status` on 2,000 / 200 built stories", many, few, { atMost: 10 })];
  });
