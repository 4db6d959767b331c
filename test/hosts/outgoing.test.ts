// What `pr` sends, through the real git and gh. Each stop's remedy is followed.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { getRunFolder } from "../../src/adapters/store/runs.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, writeFiles } from "../support/files.ts";
import { startGitHub, withRemote } from "../support/github.ts";
import { BUILDER, DONE, ralph, sh } from "../support/in-process.ts";

useScratchHome();
let github;
beforeEach(async () => {
  github = await startGitHub();
  for (const [name, value] of Object.entries(github.env)) vi.stubEnv(name, value);
});
afterEach(() => {
  vi.stubEnv("SHOP_TOKEN", undefined);
  github.close();
});

const SECRET = "Vq7-lantern-42x";
const QUICK = ["--no-verify", "--no-review"];
const doing = (...commands: string[]) => ({
  worker: ({ n, sh }) => sh(commands[n - 1]) ?? (n === commands.length ? DONE : "More to do."),
});

function project(files = {}) {
  const directory = gitProject({ ".gitignore": ".env\n", ...files });
  const bare = withRemote(directory);
  const loop = (...commands: string[]) => ralph(directory, ["Do the work", ...QUICK], doing(...commands));
  const pr = async (...flags: string[]) => (await ralph(directory, ["pr", ...flags])).json;
  return {
    directory,
    bare,
    loop,
    pr,
    /** The message of a `pr` that must leave the remote as it is. */
    async stop(...flags: string[]): Promise<string> {
      const before = git(bare, "for-each-ref");
      const message = await pr(...flags).catch((error) => error.message);
      expect({ message, refs: git(bare, "for-each-ref") }).toEqual({
        message: expect.stringMatching(/^Nothing was pushed/),
        refs: before,
      });
      expect(message).not.toContain(SECRET);
      return message;
    },
    follow: (message: string) => sh(directory, /`(git [^`]+)`/.exec(message)![1]),
    sent: ({ base, branch }) => git(bare, "diff", "--name-only", base, branch).split("\n"),
    /** Every object and name that the remote and GitHub have. */
    everything: () =>
      execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], { cwd: bare, encoding: "latin1" }) +
      git(bare, "for-each-ref") +
      JSON.stringify(github.pulls),
  };
}

describe("a secret", () => {
  test("that the run refused is not pushed with its unfinished work", async () => {
    const { directory, pr, stop, sent } = project();
    writeFiles(directory, { ".env": `API_KEY=${SECRET}\n` });
    await ralph(directory, ["Do the work", "--max", "1", ...QUICK], doing("cp .env config.txt; touch a.txt"));
    expect(await stop("--dry-run")).toContain("config.txt holds content of .env");
    expect(await stop("--as-is")).toContain("take it out, then run `ralph-loop pr --as-is`");
    sh(directory, "rm config.txt");
    expect(sent(await pr("--as-is"))).toEqual(["a.txt"]);
  });

  test("is found in the agent's own commits, when `pr` no longer has the variable", async () => {
    const { directory, loop, pr, stop, follow, sent, everything } = project();
    git(directory, "switch", "-qc", "feature");
    vi.stubEnv("SHOP_TOKEN", SECRET);
    const { run } = await loop(
      `echo $SHOP_TOKEN > a.txt; touch b-$SHOP_TOKEN; git add .; git commit -qm One
       echo fine > a.txt; rm b-*; git commit -qam "Drop $SHOP_TOKEN"`,
    );
    vi.stubEnv("SHOP_TOKEN", undefined);
    expect(readFileSync(join(getRunFolder(run), "secret-hashes.json"), "utf8")).not.toContain(SECRET);
    const message = await stop("--as-is");
    for (const place of ["a.txt", "the name of b-[secret]", "the message"])
      expect(message.replace(/ in commit \w+/g, "")).toContain(`${place} holds the value of $SHOP_TOKEN`);
    follow(message);
    sh(directory, "git add .; git commit -qm Work");
    expect(sent(await pr("--as-is"))).toEqual(["a.txt"]);
    expect(everything()).not.toContain(SECRET);
  });

  test("is found in packed and encoded files, and in a large one in Git LFS", async () => {
    const { directory, loop, stop } = project();
    git(directory, "switch", "-qc", "feature");
    vi.stubEnv("SHOP_TOKEN", SECRET);
    await loop("touch a.txt");
    const files = {
      // The secret lies across two of the pieces in which a large file is searched.
      "large.bin": Buffer.concat([Buffer.alloc((8 << 20) - 5), Buffer.from(SECRET)]),
      "backup.gz": gzipSync(`token: ${SECRET} `.repeat(9)),
      "backup.zip": execFileSync("git", ["archive", "--format=zip", "HEAD"], {
        cwd: gitProject({ a: SECRET.repeat(9) }),
      }),
      "windows.txt": Buffer.from(`\ufeff${SECRET}`, "utf16le"),
      "secret.yaml": Buffer.from(`user:${SECRET}`).toString("base64"),
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
    sh(directory, "git lfs install --local; git lfs track '*.bin'; git add .; git commit -qm Mine");
    const message = await stop("--as-is");
    expect(Object.keys(files).filter((name) => !message.includes(`${name} in commit`))).toEqual([]);
  });

  test("in the task is in no branch name, commit or pull request, wherever the title is cut", async () => {
    const { directory, pr, everything } = project();
    const task = `Use db://a:${SECRET}@db.shop.io, and for the nightly jobs db://b:Zebra9crossing@db.shop.io`;
    await ralph(directory, [task, "--worktree", ...QUICK], doing("touch a.txt"));
    expect((await pr()).title).toContain("db");
    expect(everything()).not.toMatch(/vq7|lantern|zebra/i);
  });

  test("in a story's title is not in the id that is made from it", { tags: "wide" }, async () => {
    const { directory, pr, everything } = project();
    vi.stubEnv("SHOP_TOKEN", SECRET);
    writeFiles(directory, { "plan.md": `- [ ] Use ${SECRET} for the shop\n` });
    await ralph(directory, ["stories", "run", "plan.md", "--parallel", "2", ...QUICK], doing("touch a.txt"));
    vi.stubEnv("SHOP_TOKEN", undefined);
    await pr();
    expect(everything()).toContain("Use [secret] for the shop");
    expect(everything()).not.toMatch(/vq7|lantern/i);
  });

  test("that became known after its story was committed can be taken out of the run's branch", {
    tags: "wide",
  }, async () => {
    const { directory, pr, stop, follow, sent, everything } = project(storyFile(story("a"), story("b")));
    await ralph(directory, ["stories", "run", "--worktree", "--no-review"], {
      worker: ({ id, sh }) => sh(`echo ${id === "a" ? SECRET : "fine"} > ${id}.txt`),
    });
    writeFiles(directory, { ".env": `API_KEY=${SECRET}\n` });
    follow(await stop());
    sh(directory, "echo fine > a.txt; git add .; git commit -qm Work");
    expect(sent(await pr("--as-is"))).toEqual(["a.txt", "b.txt", "prd.json"]);
    expect(everything()).not.toContain(SECRET);
  });

  test("that the remote has already stops nothing", { tags: "wide" }, async () => {
    const fixture = `ghp_${"a1B2c3D4e5F6".repeat(3)} ${SECRET}\n`;
    const { loop, pr, sent } = project({ "fixture.txt": fixture });
    vi.stubEnv("SHOP_TOKEN", SECRET);
    await loop("cp fixture.txt copy.txt; echo more >> fixture.txt");
    expect(sent(await pr())).toEqual(["copy.txt", "fixture.txt"]);
  });
});

describe("what the user has changed since the run", () => {
  test("a rewind stops the push until it is taken back, and goes along only as a draft", async () => {
    const { directory, loop, pr, stop, sent } = project();
    await loop("touch one.txt", "touch two.txt");
    await ralph(directory, ["rewind", "1"]);
    expect(await stop()).toMatch(/two\.txt is not what the run left.*`ralph-loop rewind back`/);
    const asIs = await pr("--as-is");
    expect({ draft: asIs.draft, files: sent(asIs) }).toEqual({ draft: true, files: ["one.txt"] });
    expect(github.pulls[0].body).toMatch(/not checked.*two\.txt/);
    await ralph(directory, ["rewind", "back"]);
    const whole = await pr();
    expect({ draft: whole.draft, files: sent(whole) }).toEqual({ draft: false, files: ["one.txt", "two.txt"] });
  });

  test("an edit, a revert or a commit on a backlog's branch stops the push", { tags: "wide" }, async () => {
    const { directory, pr, stop, sent } = project(storyFile(story("a"), story("b")));
    const { run } = await ralph(directory, ["stories", "run", "--worktree", "--no-review"], BUILDER);
    sh(directory, `git switch -q ${run.worktree.branch}; echo mine >> a.txt`);
    expect(await stop()).toContain("What you have of a.txt is not what the run left");
    sh(directory, "git checkout a.txt; git revert --no-edit HEAD~1; git switch -q main");
    expect(await stop()).toContain("What you have of b.txt is not what the run left");
    sh(directory, "git switch -q -; git reset -q --hard HEAD~1; touch mine.txt; git add .; git commit -qm Mine");
    expect(await stop()).toMatch(/1 commit beside the run's work \(\w+ Mine\)/);
    const asIs = await pr("--as-is");
    expect({ draft: asIs.draft, files: sent(asIs) }).toEqual({
      draft: true,
      files: ["a.txt", "b.txt", "mine.txt", "prd.json"],
    });
  });

  test("a change to an untracked file of the user's is not left out in silence", { tags: "wide" }, async () => {
    const { directory, loop, pr, stop, sent } = project();
    writeFiles(directory, { "draft.js": "// mine\n", "other.js": "// mine\n" });
    await loop("echo '// more' >> draft.js; touch a.txt");
    expect(await stop()).toContain("draft.js cannot be parted from your own uncommitted work");
    expect(sent(await pr("--as-is"))).toEqual(["a.txt", "draft.js"]);
    expect(github.pulls).toMatchObject([{ isDraft: true, body: expect.stringContaining("work in 1 source file") }]);
  });

  test("a story that has not passed is left out, with the commit that its agent made", { tags: "wide" }, async () => {
    const { directory, pr, sent } = project(storyFile(story("a"), story("b")));
    git(directory, "switch", "-qc", "feature");
    await ralph(directory, ["stories", "run", "--no-review"], {
      worker({ id, sh, pause }) {
        sh(`echo ${id} >> a.txt`);
        if (id === "a") return;
        sh("touch half.txt; git add half.txt; git commit -qm Half");
        pause();
      },
    });
    expect(sent(await pr())).toEqual(["a.txt"]);
  });
});

test("an unpushed commit of the user's stops the push, and the remedy sends that commit alone", {
  tags: "wide",
}, async () => {
  const { directory, bare, pr, stop, follow, sent } = project(storyFile(story("a")));
  sh(directory, "touch mine.txt; git add .; git commit -qm Mine");
  await ralph(directory, ["stories", "run", "--no-review"], BUILDER);
  const message = await stop();
  expect(message).toMatch(/builds on 1 commit that the remote lacks \(\w+ Mine\)/);
  follow(message);
  expect(git(bare, "log", "-1", "--format=%s", "main")).toBe("Mine");
  expect(sent(await pr())).toEqual(["a.txt"]);
});

test("a pull request goes into the branch that the run began on, while the remote has it", {
  tags: "wide",
}, async () => {
  const { directory, bare, pr } = project();
  sh(directory, "git switch -qc next; git push -q origin next");
  await ralph(directory, ["Do the work", "--worktree", ...QUICK], doing("touch a.txt"));
  git(directory, "switch", "-q", "main");
  expect(await pr("--dry-run")).toMatchObject({ base: "next" });
  git(bare, "branch", "-D", "next");
  expect(await pr()).toMatchObject({ base: "main" });
});
