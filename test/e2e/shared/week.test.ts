// One backlog through five nights on real OpenCode. Each night meets another failure, and each day the user moves on.
import { expect, onTestFinished, test } from "vitest";
import { HOST, killOf } from "../../faults/processes.ts";
import { story, storyFile } from "../../support/backlogs.ts";
import { git, gitProject } from "../../support/files.ts";
import { APPROVED, hang, type ModelRequest, type Reply, work } from "../../support/model/script.ts";
import { opencodeEnv } from "../../support/opencode.ts";
import { read, taskOf } from "../../support/projects.ts";
import { spawnRalph } from "../../support/ralph.ts";
import { commitFiles } from "../../support/repositories.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

/** Gives a reply in the model's place, or none. `first` is the night's first request, and `n` counts those of a role. */
type Failure = (request: ModelRequest, night: { first: ModelRequest; n: number }) => Reply | Promise<Reply> | false;

const REFUSED = { status: 400, message: "The request is not valid" };
const NIGHT = ["stories", "run", "--overnight", "--max-cost", "10", "--fallback-model", "mock/other"];

test("a week builds every story once, loses no night, and is true each morning", { timeout: 1_800_000 }, async () => {
  const directory = gitProject(storyFile(story("a"), story("b")));
  const env = opencodeEnv(world.model.url);
  const ralph = (...args: string[]) => spawnRalph(world.root, env, directory, args).ended;
  onTestFinished(async () => void (await ralph("cancel")));

  /** A story that is done is in upper case, and one that waits for a merge in brackets. */
  async function readMorning(runId: string) {
    const { stories } = (await ralph("stories", "status", "--json")).json;
    const { toMerge, next } = (await ralph("report", runId, "--json")).json.summary;
    const show = ({ title, passes, unmergedOn }) => {
      const name = title.at(-1);
      return passes ? name.toUpperCase() : unmergedOn ? `(${name})` : name;
    };
    const merges = next.map(({ command }) => command).filter((command) => command.startsWith("git merge"));
    return { stories: stories.map(show).join(""), toMerge, merges };
  }

  async function spendNight(failure: Failure, expected: { built: string; stories: string; rung: string }) {
    world.model.play((request) => {
      const { requests } = world.model;
      const n = requests.filter(({ role }) => role === request.role).length;
      const failed = failure(request, { first: requests[0], n });
      if (failed) return failed;
      if (request.role === "reviewer") return APPROVED;
      const name = /Build (\w)\b/.exec(request.prompt)?.[1] ?? taskOf(request);
      return work(request, [{ shell: `echo "built ${name}" > ${name}.txt` }], "Built it.");
    });
    const started = await ralph(...NIGHT);
    const ended = await ralph("logs", "-f");
    expect({ started: started.code, ended: ended.code }, started.stderr + ended.stdout).toEqual({
      started: 0,
      ended: 0,
    });
    const { runId, branch, summary } = (await ralph("report", "--json")).json;
    expect({
      verdict: summary.verdict,
      built: summary.tasks.map(({ title }) => title.at(-1)).join(""),
      rung: summary.failures.map(({ kind, rung }) => `${kind}: ${rung}`).at(-1),
      ...(await readMorning(runId)),
    }).toEqual({
      verdict: expect.stringMatching(/^DONE/),
      ...expected,
      toMerge: `To merge: all of it, committed on ${branch}.`,
      merges: [`git merge ${branch}`],
    });
    return { runId, branch };
  }

  async function addStories(...names: string[]) {
    for (const name of names) await ralph("stories", "add", `Build ${name}`, "--verify", `test -f ${name}.txt`);
    git(directory, "commit", "-qam", "Plan more");
  }
  const merged = (stories: string) => ({ stories, toMerge: "Merged into main: all of it.", merges: [] });

  const oneRefusal: Failure = ({ role }, { n }) => role === "worker" && n === 1 && REFUSED;
  const monday = await spendNight(oneRefusal, { built: "ab", stories: "(a)(b)", rung: "unknown: retry" });
  commitFiles(directory, { "monday.md": "Mine\n" });
  git(directory, "merge", "-q", "--no-edit", monday.branch);
  expect(await readMorning(monday.runId)).toEqual(merged("AB"));
  await addStories("c", "d");

  const agentDies: Failure = (request, { n }) =>
    request.role === "worker" && n === 3 && killOf(env.HOME, HOST) > 0 && hang(request);
  const tuesday = await spendNight(agentDies, { built: "cd", stories: "AB(c)(d)", rung: "crashed: retry" });
  // The squash has another message and leaves out the marks, so only its lines tell what it holds.
  git(directory, "merge", "-q", "--squash", tuesday.branch);
  git(directory, "checkout", "HEAD", "prd.json");
  git(directory, "commit", "-qm", "Two more shelves");
  git(directory, "branch", "-qD", tuesday.branch);
  expect(await readMorning(tuesday.runId)).toEqual(merged("ABCD"));
  await addStories("e");

  // As after a tool has read an image that is too large.
  const sessionIsRefused: Failure = ({ session }, { first, n }) => session === first.session && n > 1 && REFUSED;
  const wednesday = await spendNight(sessionIsRefused, {
    built: "e",
    stories: "ABCD(e)",
    rung: "unknown: retry",
  });
  commitFiles(directory, { "wednesday.md": "No time to merge\n" });
  await addStories("f", "g");

  const limitIsReached: Failure = ({ model }) =>
    model === "main" && { status: 403, message: "You've reached your usage limit for this billing cycle." };
  const thursday = await spendNight(limitIsReached, {
    built: "fg",
    stories: "ABCD(e)(f)(g)",
    rung: "transient: fallback",
  });
  git(directory, "merge", "-q", "--ff-only", thursday.branch);
  expect(await readMorning(wednesday.runId)).toEqual(merged("ABCDEFG"));
  // The rewind takes out the marks and the last story. Thursday's branch still has both.
  git(directory, "reset", "-q", "--hard", "HEAD~2");
  expect(await readMorning(thursday.runId)).toEqual({
    stories: "ABCDEFg",
    toMerge: expect.stringMatching(/^Merged into main: \S+\. Reverted or rewound since: \S+\.$/),
    merges: [],
  });
  await addStories("h");

  const noVerdict: Failure = ({ role }, { n }) => role === "reviewer" && n === 1 && "It looks plausible.";
  const friday = await spendNight(noVerdict, {
    built: "gh",
    stories: "ABCDEF(g)(h)",
    rung: "no_answer: new_session",
  });
  git(directory, "merge", "-q", "--ff-only", friday.branch);
  expect(await readMorning(friday.runId)).toEqual(merged("ABCDEFGH"));

  expect(await ralph("status")).toMatchObject({ code: 0, stdout: expect.not.stringContaining("git merge") });
  for (const name of "abcdefgh") {
    const commits = Number(
      git(directory, "rev-list", "--count", "--no-merges", "--full-history", "main", `${name}.txt`),
    );
    expect({ file: read(directory, `${name}.txt`), commits }).toEqual({ file: `built ${name}\n`, commits: 1 });
  }
  expect(await ralph(...NIGHT)).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing to run") });
});
