// Files and settings that no snapshot or commit holds.
import { describe, expect, test } from "vitest";
import { getReportFile } from "../../src/adapters/store/runs.ts";
import { git } from "../support/files.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { always, oneStory } from "./ordinary.ts";
import { loop, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const KEY = "k3yk3yk3y-0123456789";

describe("a secret is not committed", () => {
  test.each([
    [".env is a link", ".env", `echo API_KEY=${KEY} > ../env; ln -s ../env .env`, "cat .env > .env.example"],
    [
      "a file in an ignored folder is moved",
      "private/",
      `mkdir private; echo '{"apiKey":"${KEY}"}' > private/config.json`,
      "mv private/config.json . || true",
    ],
    ...wideOnly(
      [
        "database.yml is copied with a comment",
        "database.yml",
        `echo 'password: ${KEY}' > database.yml`,
        "(echo '# Example'; cat database.yml) > database.example.yml",
      ],
      [".env is untracked, not ignored", "", `echo API_KEY=${KEY} > .env`, "cp .env .env.example"],
    ),
  ])("%s", async (_, ignore, prepare, work) => {
    const directory = oneStory(ignore, "true", prepare);
    const { outcomes } = await stories(directory, { attempts: 1 }, always(work));
    expect({ outcomes, isKeyInHistory: git(directory, "log", "-p").includes(KEY) }).toEqual({
      outcomes: [expect.stringMatching(/^copied content/)],
      isKeyInHistory: false,
    });
  });
});

test.each([
  ["wp-config.php", "define('DB_PASSWORD', 'Wq8zz71kLm');", "Wq8zz71kLm"],
  ...wideOnly(
    ["database.yml", "  password: correcthorsebattery", "correcthorsebattery"],
    [".env", "SMTP_PW=hunter2hunter2", "hunter2hunter2"],
  ),
])("a password in an ignored %s is masked", async (file, line, secret) => {
  const directory = oneStory(file, "true", `echo "${line}" > ${file}`);
  const { prompts } = await loop(directory, { verify: [`cat ${file}; false`], max: 2 }, always("date +%N > a"));
  expect(prompts("worker")[1]).toContain("[secret]");
  expect(prompts("worker")[1]).not.toContain(secret);
});

describe("work that needs an ignored file of its own is not done", () => {
  test.each([
    ["*.pem", "cert.pem"],
    ...wideOnly(["lib/", "src/lib/tokens.json"], [".env*", ".env.example"], [".vscode/", ".vscode/launch.json"]),
  ])("%s hides %s", async (ignore, path) => {
    const work = always(`mkdir -p $(dirname ${path}); echo a > ${path}; echo 'test -f ${path}' > t.sh`);
    const { outcomes } = await stories(oneStory(ignore, "sh t.sh"), { attempts: 1 }, work);
    expect(outcomes).toEqual([`passes only with files that would not be kept (${path})`]);
  });

  test("in the next run either, as a give-up takes that source out too", { tags: "wide" }, async () => {
    const directory = oneStory("lib/", "sh t.sh");
    const work = always(
      "mkdir -p src/lib; test -f src/lib/u.sh || echo true > src/lib/u.sh; echo '. ./src/lib/u.sh' > t.sh",
    );
    const again = async () => (await stories(directory, { attempts: 1 }, work)).run.status;
    expect({ first: await again(), source: read(directory, "src/lib/u.sh"), second: await again() }).toEqual({
      first: "failed",
      source: undefined,
      second: "failed",
    });
  });
});

test.each([["", "helper.sh"], ...wideOnly(["lib/", "src/lib/u.sh"], ["package-lock.json", "package-lock.json"])])(
  "with %j ignored, a story that comes to use the user's uncommitted %s says so",
  async (ignore, path) => {
    const directory = oneStory(ignore, "sh t.sh", `mkdir -p src/lib; echo true > ${path}; echo true > unused.sh`);
    const { run } = await stories(directory, {}, always(`echo '. ./${path}' > t.sh`));
    expect(run.warnings).toEqual([
      `a uses ${path}, which is yours and in no commit. A clone lacks it until you add it.`,
    ]);
  },
);

test.each([
  [
    "echo mine >> README.md; git stash -q",
    "git stash; git stash pop",
    /a stash was dropped \(`git stash apply \w{12}`/,
  ],
  ...wideOnly(
    ["true", "git config core.hooksPath /dev/null", /core\.hooksPath went from unset to \/dev\/null/],
    ["git init -q sub; touch sub/f", "rm -rf sub/.git", /sub\/\.git was removed/],
  ),
])("after `%s`, the report tells of `%s`", async (prepare, command, words) => {
  const { run } = await loop(oneStory("", "true", prepare), {}, always(command));
  expect(read(getReportFile(run), "")).toMatch(words);
});
