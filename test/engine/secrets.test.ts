import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { stateFolder } from "../../src/adapters/disk/folders.ts";
import { runFolder } from "../../src/adapters/store/runs.ts";
import { claim } from "../../src/lifecycle/claim.ts";
import { stateFileOf } from "../../src/lifecycle/state-file.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { BLOCKED, DONE, loop, stories, useScratchHome } from "./scenario.ts";

useScratchHome();

const SECRETS = /fr0m-the-file|fr0m-a-folder|fr0m-the-env|in-a-url/;
const modeOf = (path: string) => (statSync(path).mode & 0o777).toString(8);

function filesWithSecrets(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => {
    const file = join(folder, path);
    return !/(^|\/)\.?git\//.test(path) && statSync(file).isFile() && SECRETS.test(readFileSync(file, "utf8"));
  });
}

test("what checks, hooks and agents say is masked in every prompt and record", async () => {
  vi.stubEnv("DEPLOY_TOKEN", "fr0m-the-env");
  const leak = "cut -d= -f2 .env; cat secrets/db/word; echo $DEPLOY_TOKEN; printf 'postgres://app:in-%s@db\\n' a-url";
  const directory = gitProject({
    ".gitignore": ".env\nsecrets/\n",
    "leak.sh": leak,
    ...storyFile(story("a", { validationCommand: "sh leak.sh; test -f a.txt" })),
  });
  writeFiles(directory, {
    ".env": "DB_PASSWORD=fr0m-the-file\n",
    "secrets/db/word": "fr0m-a-folder\n",
    ".git/hooks/pre-commit": "#!/bin/sh\nsh leak.sh; exit 1\n",
  });
  chmodSync(join(directory, ".git/hooks/pre-commit"), 0o755);
  const { ending, prompts, turns } = await stories(
    directory,
    { state: true },
    {
      worker({ n, sh }) {
        sh(`touch ${["c", "a"][n - 1]}.txt`);
        return "I logged in with fr0m-the-file.\nLearnings:\n- The deploy script in leak.sh needs fr0m-the-env to run";
      },
    },
  );
  expect(ending).toMatch(/^paused: git refused.*postgres:\/\/app:\[secret]@db/);
  expect(prompts("worker")[1]).toContain("[secret]\n[secret]\n[secret]\npostgres://app:[secret]@db");
  expect(turns.filter(({ prompt }) => SECRETS.test(prompt))).toEqual([]);
  expect(filesWithSecrets(directory).sort()).toEqual([".env", "secrets/db/word"]);
  expect(filesWithSecrets(process.env.HOME!)).toEqual([]);
});

test("a diff is masked after the secret file has gone, and the user's task stays as typed", async () => {
  const directory = gitProject({
    ".gitignore": ".env\n",
    ...storyFile(story("a", { description: "Use PASSWORD=typed1" })),
  });
  writeFiles(directory, { ".env": "DB_PASSWORD=swordfish\n" });
  const { prompts } = await stories(directory, {}, { worker: ({ sh }) => sh("cut -d= -f2 .env > a.txt; rm .env") });
  expect(prompts("reviewer")[0]).toMatch(/Use PASSWORD=typed1[^]*\n\+\[secret]\n/);
});

test("outside a repository, the .env at the top is known, and a stop's reason is masked", async () => {
  const directory = scratch();
  writeFiles(directory, { ".env": "DB_PASSWORD=fr0m-the-file\n" });
  const { ending } = await loop(directory, {}, { worker: () => `fr0m-the-file is wrong. ${BLOCKED}` });
  expect(ending).toContain("[secret] is wrong");
});

test("records are private, in folders that an earlier release left open too", async () => {
  const stateFile = stateFileOf({ state: true })!;
  mkdirSync(stateFolder(), { recursive: true });
  writeFiles("/", { [stateFile]: "{}" });
  chmodSync(stateFolder(), 0o755);
  chmodSync(stateFile, 0o644);
  const { run } = await loop(gitProject(), { state: true, verify: ["true"] }, { worker: () => DONE });
  const releases: (() => void)[] = [];
  claim(run, run.directory, { place: "shell" }, (release) => releases.unshift(release));
  for (const release of releases) release();
  const inRun = ["", "prompts", "run.json", "events.jsonl", "prompts/0001-worker.md", "checks/0001-output.log"];
  expect(inRun.map((path) => modeOf(join(runFolder(run), path)))).toEqual(["700", "700", "600", "600", "600", "600"]);
  expect([modeOf(stateFolder()), modeOf(stateFile)]).toEqual(["700", "600"]);
});
