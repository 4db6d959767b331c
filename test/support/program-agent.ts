import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { addUsage, NO_USAGE } from "../../src/core/turn.ts";
import type { Agent, TurnRequest } from "../../src/engine/agent.ts";
import { git, gitProject, scratch } from "./files.ts";
import { type Call, DONE, hang, work } from "./model/script.ts";
import { type Model, startModel } from "./model/server.ts";

type Env = Record<string, string>;
export const PROMPT = "[Ralph worker · iteration 1/3]\nDo the task.";

/** Starts a turn. Its activities can be looked at while it runs. */
function begin(agent: Agent, request: Partial<TurnRequest> = {}) {
  const activities = [];
  const controller = new AbortController();
  const directory = request.directory ?? scratch();
  const whole = { role: "worker" as const, prompt: PROMPT, readOnly: false, title: "A task", ...request, directory };
  const seen = (kind: string) => activities.filter((activity) => activity.kind === kind);
  return {
    directory,
    seen,
    usage: () => seen("usage").reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    refused: () => seen("refused").map(({ what }) => what),
    abort: () => controller.abort(),
    ended: agent.turn(whole, (activity) => activities.push(activity), controller.signal),
  };
}

export async function take(agent: Agent, request: Partial<TurnRequest> = {}) {
  const turn = begin(agent, request);
  return { ...turn, end: await turn.ended, session: turn.seen("session")[0]?.id, file: turn.seen("session")[0]?.file };
}

export const failure = (kind: string, message: RegExp) => ({
  ended: "failed",
  failure: expect.objectContaining({ kind, message: expect.stringMatching(message) }),
});

/** The live processes that work in a test's own folder. Ids seen inside a sandbox would mean nothing here. */
function processesIn(directory: string): string[] {
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && folderOf(pid) === directory);
}

function folderOf(pid: string): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

interface Runtime {
  command: string;
  env(modelUrl: string): Env;
  /** An agent that may run any command. */
  agent(env: Env): Agent;
  /** A call that starts a command and does not wait for it. */
  background(command: string): Call;
  /** What one scripted answer costs. */
  price: number;
}

/** The tests that both programs must pass. Returns the scripted model, for a runtime's own tests. */
export async function testProgramAgent(runtime: Runtime): Promise<Model> {
  const model = await startModel();
  afterAll(model.close);
  const fresh = () => runtime.agent(runtime.env(model.url));
  const answers = (count: number) => ({ tokens: 120 * count, cost: expect.closeTo(runtime.price * count, 8) });

  test("takes a turn outside a repository, with the prompt unchanged", async () => {
    const prompt = `${PROMPT}\n--help it's "$(touch x)" \`y\` \\ 🙂\n${"A long line.\n".repeat(16_000)}The end.`;
    const calls = [{ write: "src/it's.txt", content: "a 'b'\n" }, { shell: "echo ran" }];
    model.play(({ results }) =>
      results.length === 0
        ? { text: "Starting.", reasoning: "Hmm.", calls }
        : { text: ["Finished.\n\n<promise>DO", "NE</promise>"] },
    );
    const turn = await take(fresh(), { prompt });
    expect(turn.end).toEqual({ ended: "replied", text: DONE, earlierText: "Starting." });
    expect(readFileSync(join(turn.directory, "src/it's.txt"), "utf8")).toBe("a 'b'\n");
    expect(model.turns("worker")).toHaveLength(1);
    expect(model.requests[1].prompt === prompt).toBe(true);
    expect(model.requests[1]).toMatchObject({
      session: turn.session,
      results: [expect.anything(), expect.stringContaining("ran")],
    });
    expect(turn.seen("session")).toHaveLength(1);
    expect(readFileSync(turn.file, "utf8")).toContain("Starting.");
    expect(turn.seen("tool").map(({ summary }) => summary)).toEqual([expect.stringContaining("src/it"), "echo ran"]);
    expect(turn.seen("text")[0].text).toBe("Starting.");
    expect(turn.usage()).toEqual(answers(2));
  });

  test("counts each turn once, when a new agent resumes the session and after an aborted turn", async () => {
    const env = runtime.env(model.url);
    model.play(() => "First answer.");
    const { session, directory } = await take(runtime.agent(env));
    model.play((request) => (request.results.length === 0 ? { calls: [{ shell: "ls" }] } : hang(request)));
    const aborted = begin(runtime.agent(env), { session, directory });
    await expect.poll(() => [model.requests.length, aborted.usage().tokens]).toEqual([2, 120]);
    aborted.abort();
    expect(await aborted.ended).toEqual({ ended: "interrupted" });
    expect(aborted.usage()).toEqual(answers(1));

    model.play(() => "Again.");
    const last = await take(runtime.agent(env), { session, directory });
    expect(last).toMatchObject({ session, end: { text: "Again." } });
    expect(model.requests[0]).toMatchObject({ prompt: PROMPT, body: expect.stringContaining("First answer.") });
    expect(last.usage()).toEqual(answers(1));
    expect(last.seen("tool")).toEqual([]);
  });

  test("reports a killed program as crashed, and counts on rightly in its session", async () => {
    const agent = fresh();
    model.play(() => "First answer.");
    const { session, directory } = await take(agent);
    model.play((request) => (request.results.length === 0 ? { calls: [{ shell: "ls" }] } : hang(request)));
    const killed = begin(agent, { session, directory });
    await expect.poll(() => [model.requests.length, killed.usage().tokens]).toEqual([2, 120]);
    const child = processesIn(directory).find((pid) =>
      readFileSync(`/proc/${pid}/status`, "utf8").includes(`PPid:\t${process.pid}\n`),
    );
    process.kill(-Number(child), "SIGKILL");
    expect(await killed.ended).toEqual(failure("crashed", /was killed during the turn/));
    model.play(() => "Again.");
    const last = await take(agent, { session, directory });
    expect({ session: last.session, usage: last.usage() }).toEqual({ session, usage: answers(1) });
  });

  test("keeps simultaneous turns apart", { tags: "wide" }, async () => {
    const agent = fresh();
    model.play(({ prompt }) => ({ text: prompt, tokens: Number(prompt) }));
    const turns = await Promise.all(["1000", "2000", "3000"].map((prompt) => take(agent, { prompt })));
    expect(turns.map(({ end, usage }) => [end, usage().tokens])).toMatchObject([
      [{ text: "1000" }, 1020],
      [{ text: "2000" }, 2020],
      [{ text: "3000" }, 3020],
    ]);
  });

  test("starts afresh when the session is gone, or was another runtime's", { tags: "wide" }, async () => {
    const agent = fresh();
    model.play(() => "Hello.");
    const first = await take(agent);
    rmSync(first.file);
    for (const session of [first.session, "0a0a0a0a-0a0a-4a0a-8a0a-0a0a0a0a0a0a", "ses_other"]) {
      const turn = await take(agent, { session, directory: first.directory });
      expect(turn.end).toMatchObject({ ended: "replied", text: "Hello." });
      expect(turn.seen("session")).toHaveLength(1);
      expect(turn.session).not.toBe(session);
      expect(turn.usage()).toEqual(answers(1));
    }
  });

  test("a read-only turn reads and cannot write, even in a session that could", async () => {
    const agent = fresh();
    const directory = gitProject({ "notes.txt": "the notes" });
    model.play(() => "Hello.");
    const { session } = await take(agent, { directory });
    const calls = [{ read: "notes.txt" }, { write: "new.txt", content: "x" }, { shell: "rm README.md" }];
    model.play((request) => work(request, calls, "Read."));
    for (const resumed of [undefined, session]) {
      expect((await take(agent, { directory, session: resumed, readOnly: true })).end).toMatchObject({ text: "Read." });
      expect(model.requests.at(-1)!.results[0]).toContain("the notes");
      expect(git(directory, "status", "--porcelain")).toBe("");
    }
    await take(agent, { directory, session });
    expect(git(directory, "status", "--porcelain")).toBe(" D README.md\n?? new.txt");
  });

  test("an abort ends the running command first, even one that ignores SIGTERM", async () => {
    model.play((request) => work(request, [{ shell: "trap '' TERM HUP; touch started; tail -f /dev/null" }], "Late."));
    const turn = begin(fresh());
    await expect.poll(() => existsSync(join(turn.directory, "started"))).toBe(true);
    expect(processesIn(turn.directory).length).toBeGreaterThan(1);
    turn.abort();
    expect(await turn.ended).toEqual({ ended: "interrupted" });
    expect(processesIn(turn.directory)).toEqual([]);
    expect(turn.usage()).toEqual(answers(1));
  });

  test("a command left running neither holds the turn nor outlives it", async () => {
    model.play((request) => work(request, [runtime.background("touch started; tail -f /dev/null")], "Done."));
    const turn = await take(fresh());
    expect({ ended: turn.end.ended, entries: readdirSync(turn.directory) }).toEqual({
      ended: "replied",
      entries: ["started"],
    });
    await expect.poll(() => processesIn(turn.directory)).toEqual([]);
  });

  test.each([
    ["permanent", /API key/, { status: 401 }],
    ["permanent", /model's name/, { status: 404, message: "No such model" }],
    ["unknown", /Bad image/, { status: 400, message: "Bad image" }],
    ["transient", /usage limit/, { status: 403, message: "You've reached your usage limit" }],
    ["permanent", /model's name/, { status: 400, code: "model_not_found", message: "Unknown model" }],
    ["permanent", /Add credit/, { status: 402, message: "Insufficient credits" }],
    [
      "permanent",
      /Add credit/,
      { status: 429, code: "insufficient_quota", message: "You exceeded your current quota" },
    ],
    ["permanent", /model's name/, { status: 503, code: "model_not_found", message: "The model `x` does not exist" }],
    ["transient", /429/, { status: 429 }],
    ["transient", /./, { status: 500 }],
    ["transient", /503/, { status: 503 }],
    [
      "overflow",
      /too long|out of room/,
      { status: 400, code: "context_length_exceeded", message: "prompt is too long" },
    ],
  ])("a failure is %s, saying %s, for %j", async (kind, message, reply) => {
    model.play(() => reply);
    const turn = await take(fresh());
    expect(turn.end).toEqual(failure(kind, message));
    expect({ seen: turn.seen("text"), usage: turn.usage() }).toEqual({ seen: [], usage: NO_USAGE });
  });

  test("counts the steps before a failure", async () => {
    model.play(({ results }) => (results.length === 0 ? { calls: [{ shell: "ls" }] } : { status: 500 }));
    const turn = await take(fresh());
    expect({ end: turn.end, usage: turn.usage() }).toEqual({ end: failure("transient", /./), usage: answers(1) });
  });

  test("a provider that is down is worth a wait", async () => {
    const down = await startModel();
    down.close();
    expect((await take(runtime.agent(runtime.env(down.url)))).end).toEqual(failure("transient", /Connection/));
  });

  test("the agent's words and a command's output are never an error or a refusal", async () => {
    const text = "API Error: 401. You’ve hit your usage limit. Prompt is too long.";
    model.play((request) => work(request, [{ shell: "echo patch rejected" }], text));
    const turn = await take(fresh());
    expect({ end: turn.end, refused: turn.refused() }).toEqual({
      end: { ended: "replied", text, earlierText: "" },
      refused: [],
    });
  });

  test("names a missing program, and a missing folder", async () => {
    const missing = runtime.agent({ ...runtime.env(model.url), PATH: scratch() });
    for (const readOnly of [false, true]) {
      const remedy = new RegExp(`^\`${runtime.command}\` is not on the PATH. Install it with`);
      expect((await take(missing, { readOnly })).end).toEqual(failure("permanent", remedy));
    }
    const directory = join(scratch(), "gone");
    expect((await take(fresh(), { directory })).end).toEqual(failure("permanent", /gone does not exist/));
  });

  return model;
}
