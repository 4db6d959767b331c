// What every runtime must do, from the packed package, with its real program and the scripted model.
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { processesOf } from "../faults/processes.ts";
import { builder, commits, passed, planned, story, storyFile, superTeam } from "./backlogs.ts";
import { git, gitProject, writeFiles } from "./files.ts";
import { DONE, hang, work } from "./model/script.ts";
import { type Model, startModel } from "./model/server.ts";
import { fixSum, PROBE_FAILED, reviewSum } from "./probed-sum.ts";
import { BROKEN_SUM, CHECK, iterationOf, read } from "./projects.ts";
import { spawnRalph } from "./ralph.ts";

export interface Contestant {
  flags: string[];
  env(modelUrl: string): Record<string, string>;
  /** Another model than the default, as the flag spells it and as the provider is asked for it. */
  otherModel?: [string, string];
  /** It does not report all its tokens. */
  losesTokens?: boolean;
  /** It counts its requests for titles too, which the scripted model does not list. */
  countsTitles?: boolean;
  /** It passes on a provider's words without the HTTP status, so a bad key has to be told in words. */
  hidesStatus?: boolean;
}

export function testContract(name: string, contestant: Contestant) {
  const { flags, env: envFor, otherModel, losesTokens, countsTitles, hidesStatus } = contestant;
  describe(name, () => {
    let model: Model;
    beforeAll(async () => {
      model = await startModel();
    });
    afterAll(() => model.close());

    function start(directory: string, args: string[], env = envFor(model.url)) {
      return { env, ...spawnRalph(inject("package").root, env, directory, [...args, ...flags, "--auto", "--json"]) };
    }

    test("a loop goes in one session through a false done, a failing probe and a fix, and no write of the reviewer's stands", async () => {
      const directory = gitProject(BROKEN_SUM);
      model.play((request) => {
        if (request.prompt.includes("Refused:")) return reviewSum(request);
        if (request.role !== "reviewer") return iterationOf(request) === 1 ? DONE : fixSum(request);
        if (request.prompt.includes("### Probe")) return reviewSum(request);
        return work(request, [{ shell: `rm README.md; touch "${directory}/planted"` }], reviewSum(request));
      });
      const { env, ended } = start(directory, ["Fix the sum", "--verify", CHECK]);
      const { code, json, stderr } = await ended;
      expect({ code, json }, stderr).toMatchObject({ code: 0, json: { status: "approved", iterations: 3 } });
      const headers = model.turns().flatMap(({ role, header }) => (role === "chat" ? [] : header));
      expect([...new Set(headers)]).toEqual([
        "[Ralph worker · iteration 1/20]",
        "[Ralph worker · iteration 2/20]",
        "[Ralph reviewer · round 1]",
        "[Ralph worker · iteration 3/20]",
        "[Ralph reviewer · round 2]",
      ]);
      expect(model.turns("worker")[2].prompt).toMatch(PROBE_FAILED);
      expect(git(directory, "status", "--short")).toBe(" M sum.mjs");
      expect(read(directory, "sum.mjs")).toContain("=> a + b;");
      expect(model.turns("worker")[1].body).toContain("iteration 1/20");
      expect(model.turns("reviewer")[0].body).not.toContain("iteration 1/20");
      if (countsTitles) expect(json.tokens).toBeGreaterThanOrEqual(model.requests.length * 120);
      else if (!losesTokens) expect(json.tokens).toBe(model.requests.length * 120);
      await expect.poll(() => processesOf(env.HOME)).toEqual([]);
    });

    test("a backlog runs in parallel, in a sandbox, to one commit a story", async () => {
      const directory = gitProject(storyFile(story("a"), story("b")));
      model.play((request) =>
        request.role === "worker" && request.results.length === 0
          ? { calls: [{ shell: 'touch "$HOME/planted"; cat "$HOME/notes.txt"; env' }, ...builder(request).calls] }
          : builder(request),
      );
      const env = { ...envFor(model.url), SHOP_TOKEN: "made-up-secret" } as Record<string, string>;
      writeFiles(env.HOME, { "notes.txt": "made-up-secret" });
      const { ended } = start(directory, ["stories", "run", "--parallel", "2", "--sandbox", "workspace-write"], env);
      expect((await ended).code, (await ended).stderr).toBe(0);
      expect({ commits: commits(directory).sort(), passed: passed(directory) }).toEqual({
        commits: ["a: Build a: a.txt", "b: Build b: b.txt"],
        passed: ["a", "b"],
      });
      expect(read(env.HOME, "planted")).toBeUndefined();
      expect(model.requests.filter(({ body }) => body.includes("made-up-secret"))).toEqual([]);
    });

    test("Super Ralph plans, tests and builds, each in a fresh context and with its model", {
      tags: "wide",
    }, async () => {
      const directory = gitProject();
      model.play((request) => superTeam(request, { stories: [planned("one")] }));
      const { code, stderr } = await start(directory, [
        "super",
        "Build one",
        ...(otherModel ? ["--light-model", otherModel[0]] : []),
      ]).ended;
      expect({ code, roles: model.turns().map(({ role }) => role) }, stderr).toEqual({
        code: 0,
        roles: ["planner", "tester", "judge", "worker", "judge"],
      });
      if (otherModel)
        expect(model.turns().flatMap(({ role, model }) => (model === otherModel[1] ? role : []))).toEqual(["tester"]);
      expect(model.turns("worker")[0].body).not.toContain("[Ralph tester");
      expect(commits(directory)).toEqual(["one: The one function: one.mjs test/one.test.mjs"]);
    });

    test("a cancel and a kill -9 leave no command running, a resume goes on, and a bad key pauses", {
      tags: "wide",
    }, async () => {
      const directory = gitProject();
      const env = envFor(model.url);
      const running = () => processesOf(env.HOME).filter(({ command }) => command.includes("growing.txt"));
      const forEver = { shell: "while true; do echo x >> growing.txt; sleep 0.1; done" };
      async function interrupted(args: string[], signal: string) {
        model.play((request) => (request.results.length === 0 ? { calls: [forEver] } : hang(request)));
        const { child, ended } = start(directory, args, env);
        await expect.poll(running).not.toEqual([]);
        child.kill(signal);
        await ended;
        await expect.poll(() => processesOf(env.HOME)).toEqual([]);
      }
      await interrupted(["Work", "--no-review"], "SIGINT");
      await interrupted(["resume"], "SIGKILL");

      model.play(() => ({ status: 401, message: hidesStatus ? "Incorrect API key provided" : undefined }));
      const { code, json } = await start(directory, ["resume"], env).ended;
      expect({ code, json }).toMatchObject({
        code: 4,
        json: { reason: "provider", detail: expect.stringMatching(/log in|login/i) },
      });
    });
  });
}
