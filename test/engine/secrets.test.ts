import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { getStateFolder } from "../../src/adapters/disk/folders.ts";
import { getRunFolder } from "../../src/adapters/store/runs.ts";
import { claim } from "../../src/lifecycle/claim.ts";
import { locateStateFile } from "../../src/lifecycle/state-file.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { BLOCKED, DONE, doing, loop, stories, useScratchHome } from "./scenario.ts";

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

const KEY = `ghp_${"k7Qz2mW9pL4x".repeat(3)}`;
const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJ1c2VyIjoiYW5uIn0.q7Lm2Xw9Pz4Rk8Tn3Vb6Yc";

test("a secret from a variable, from the task or of a known form is refused, and the mended work lands", async () => {
  vi.stubEnv("STRIPE_SECRET_KEY", "tulip-77-Harbour");
  const directory = gitProject();
  writeFiles(directory, storyFile(story("a", { title: "Use db://app:Maple4rocket@db" })));
  const { outcomes, prompts } = await stories(
    directory,
    { attempts: 5, review: false },
    doing(
      "echo $STRIPE_SECRET_KEY > a.txt",
      "echo Maple4rocket > a.txt",
      `echo ${KEY} > a.txt`,
      "echo ghp_EXAMPLE0123456789abcdefghij > a.txt",
    ),
  );
  expect(outcomes).toEqual([
    "copied the value of $STRIPE_SECRET_KEY (a.txt)",
    "copied a secret from the task (a.txt)",
    "copied what looks like a real key (a.txt)",
    "passed",
  ]);
  expect(prompts("worker")[1]).toContain("make up a value with the word EXAMPLE in it");
  expect(git(directory, "log", "-1", "--format=%s")).toBe("a: Use db://app:[secret]@db");
});

test("fixtures, stand-ins and common values are no secrets", async () => {
  vi.stubEnv("NPM_TOKEN", "production");
  vi.stubEnv("DB_PASSWORD", "shop1");
  const directory = gitProject({ ".gitignore": ".env\n", "keys.txt": KEY, ...storyFile(story("a")) });
  const { outcomes } = await stories(
    directory,
    { review: false },
    {
      worker({ write, sh }) {
        write({
          "a.txt": `production shop1 postgres://app:Str0ngPass99@localhost/app\npassword: "Tr1cky-Horse"\n${KEY}`,
          ".env.example": "SESSION_SECRET=shop_dev_secret_123\nLOG_LEVEL=debug\n",
          "test/fixtures/login.json": `{ "token": "${JWT}" }`,
        });
        sh("cp .env.example .env");
      },
    },
  );
  expect(outcomes).toEqual(["passed"]);
});

test("a secret that becomes known after the inspection stops the commit", async () => {
  const directory = gitProject({ ".gitignore": ".env\n", ...storyFile(story("a")) });
  const { outcomes } = await stories(
    directory,
    {},
    {
      ...doing("echo Vq7-lantern-42x > a.txt", "echo fine > a.txt"),
      reviewer: () => writeFiles(directory, { ".env": "API_KEY=Vq7-lantern-42x\n" }),
    },
  );
  expect(outcomes).toEqual([expect.stringContaining("a.txt: copied content of .env"), "passed"]);
  expect(git(directory, "log", "--all", "-p")).not.toContain("lantern");
});

test("a secret that a hook stages is in no commit", async () => {
  const directory = gitProject({ ".gitignore": ".env\n", ...storyFile(story("a")) });
  writeFiles(directory, {
    ".env": "DB_PASSWORD=fr0m-the-file\n",
    ".git/hooks/pre-commit": "#!/bin/sh\ngit add -f .env\n",
  });
  chmodSync(join(directory, ".git/hooks/pre-commit"), 0o755);
  await stories(directory, { attempts: 1, review: false }, doing("touch a.txt"));
  expect(git(directory, "log", "--all", "-p")).not.toMatch(SECRETS);
});

test("outside a repository, the .env at the top is known, and a stop's reason is masked", async () => {
  const directory = scratch();
  writeFiles(directory, { ".env": "DB_PASSWORD=fr0m-the-file\n" });
  const { ending } = await loop(directory, {}, { worker: () => `fr0m-the-file is wrong. ${BLOCKED}` });
  expect(ending).toContain("[secret] is wrong");
});

test("records are private, in folders that an earlier release left open too", async () => {
  const stateFile = locateStateFile({ state: true })!;
  mkdirSync(getStateFolder(), { recursive: true });
  writeFiles("/", { [stateFile]: "{}" });
  chmodSync(getStateFolder(), 0o755);
  chmodSync(stateFile, 0o644);
  const { run } = await loop(gitProject(), { state: true, verify: ["true"] }, { worker: () => DONE });
  const releases: (() => void)[] = [];
  claim(run, run.directory, { place: "shell" }, (release) => releases.unshift(release));
  for (const release of releases) release();
  const inRun = ["", "prompts", "run.json", "events.jsonl", "prompts/0001-worker.md", "checks/0001-output.log"];
  expect(inRun.map((path) => modeOf(join(getRunFolder(run), path)))).toEqual([
    "700",
    "700",
    "600",
    "600",
    "600",
    "600",
  ]);
  expect({ folderMode: modeOf(getStateFolder()), fileMode: modeOf(stateFile) }).toEqual({
    folderMode: "700",
    fileMode: "600",
  });
});
