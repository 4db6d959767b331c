// The files that are checked, the files that are reviewed and the files that land are the same files.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { getReportFile } from "../../src/adapters/store/runs.ts";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { addHook, addSubmodule, commitFiles, failingGit, freshClone, passesIn } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, BUILDER, doing, loop, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const TEST = { "test/sum.test.js": 'test("adds", () => {\n  expect(sum(1, 2)).toBe(3);\n});\n' };
const checkedBy = (validationCommand: string) => storyFile(story("a", { validationCommand }));

describe("inner repositories", () => {
  function withSubmodule(files = {}) {
    const directory = gitProject(files);
    return { directory, upstream: addSubmodule(directory, "lib", TEST) };
  }
  function withNested() {
    const directory = gitProject();
    writeFiles(join(directory, "lib"), TEST);
    sh(directory, "git init -q lib");
    return directory;
  }
  function withIgnoredSubmodule() {
    const { directory } = withSubmodule();
    commitFiles(directory, { ".gitignore": "lib/\n*.js\n" });
    return directory;
  }

  test.each([
    ["a submodule", () => withSubmodule().directory],
    ...wideOnly(["a nested repository", withNested], ["a submodule that ignore rules match", withIgnoredSubmodule]),
  ])("a test deleted in %s is refused, and undo brings it back", async (_, make) => {
    const directory = make();
    const { outcomes } = await loop(directory, { verify: ["true"], max: 1 }, doing("rm lib/test/sum.test.js"));
    expect(outcomes).toEqual(["removed a test (lib/test/sum.test.js)"]);
    await inProcess(directory, "undo", "1");
    expect(read(directory, "lib/test/sum.test.js")).toBe(TEST["test/sum.test.js"]);
  });

  test("the reviewer sees an edit in one", async () => {
    const { prompts } = await loop(withSubmodule().directory, {}, doing("echo edited >> lib/README.md"));
    expect(prompts("reviewer")[0]).toMatch(/lib\/README\.md[^]*\+edited/);
  });

  test.each([
    [1, "echo x >> lib/README.md"],
    ...wideOnly([2, "echo x >> lib/README.md"], [1, "cd lib; echo x >> README.md; git commit -qam Unpublished"]),
  ])("a story cannot land what no clone would get, %i at a time: %s", async (parallel, edit) => {
    const { directory } = withSubmodule(storyFile(story("a")));
    const { outcomes } = await stories(directory, { attempts: 1, parallel }, doing(`touch a.txt; ${edit}`));
    expect({ outcomes, passed: passed(directory), gitStatus: status(directory) }).toEqual({
      outcomes: ["changed a file in an inner repository (lib/README.md)"],
      passed: [],
      gitStatus: [],
    });
  });

  test("a story can move a submodule to a published commit", { tags: "wide" }, async () => {
    const check = "test -f lib/new.txt";
    const { directory, upstream } = withSubmodule(checkedBy(check));
    commitFiles(upstream, { "new.txt": "new\n" });
    const { ending } = await stories(directory, {}, doing("git -C lib pull -q"));
    expect({ ending, passesIn: passesIn(freshClone(directory), check), gitStatus: status(directory) }).toEqual({
      ending: "approved",
      passesIn: true,
      gitStatus: [],
    });
  });

  test("a repository that the agent makes lands as files, or leaves nothing behind", { tags: "wide" }, async () => {
    const make = "git init -q pkg; echo x > pkg/x.txt";
    const [kept, givenUp] = [1, 2].map(() => gitProject(checkedBy("test -f pkg/x.txt")));
    await stories(kept, {}, doing(make));
    await stories(givenUp, {}, { worker: ({ sh }) => sh(make) ?? BLOCKED });
    expect({
      "pkg/x.txt": read(freshClone(kept), "pkg/x.txt"),
      "pkg exists": existsSync(join(givenUp, "pkg")),
    }).toEqual({ "pkg/x.txt": "x\n", "pkg exists": false });
  });
});

describe("files that git would not keep", () => {
  const WRITE = "mkdir -p src/lib; echo true > src/lib/u.sh; echo '. ./src/lib/u.sh' > main.sh";

  test.each([
    [1, "sed -i s,lib/,/lib/, .gitignore"],
    ...wideOnly([2, "sed -i s,lib/,/lib/, .gitignore"], [1, "git add -f src/lib/u.sh"], [2, "git add -f src/lib/u.sh"]),
  ])("an ignored file that the check needs is refused until git sees it, %i at a time: %s", async (parallel, mend) => {
    const directory = gitProject({ ".gitignore": "lib/\n", ...checkedBy("sh main.sh") });
    const { outcomes, prompts } = await stories(directory, { parallel }, doing(WRITE, mend));
    expect(outcomes).toEqual(["passes only with files that would not be kept (src/lib/u.sh)", "passed"]);
    expect({
      passesIn: passesIn(freshClone(directory), "sh main.sh"),
      reviewerPrompts: prompts("reviewer")[0],
    }).toEqual({
      passesIn: true,
      reviewerPrompts: expect.stringContaining("+++ b/src/lib/u.sh"),
    });
  });

  test.each([["no check", []], ...wideOnly(["a check that does not run it", ["test -f main.sh"]])])(
    "ignored source that the project names is refused, with %s",
    async (_, verify) => {
      const { outcomes } = await loop(gitProject({ ".gitignore": "lib/\n" }), { verify, max: 1 }, doing(WRITE));
      expect(outcomes).toEqual(["wrote source that git ignores (src/lib/u.sh)"]);
    },
  );

  test.each([
    ["a fixture that *.log matches", "echo ok > data.log", "grep ok data.log", "data.log"],
    ["line ends that the commit converts", "printf 'a\\r\\n' > crlf.txt", "test $(wc -c < crlf.txt) = 3", "crlf.txt"],
    ...wideOnly(
      ["a new file in an ignored folder of the user's", "echo ok > build/new", "grep ok build/new", "build/new"],
      ["an edit to an ignored file of the user's", "echo ok > build/old", "grep ok build/old", "build/old"],
      ["an empty folder", "mkdir out", "test -d out", "out"],
      ["an edit to an untracked file of the user's", "echo ok > mine.txt", "grep ok mine.txt", "mine.txt"],
    ),
  ])("a check that needs %s is refused", async (_, command, check, path) => {
    const directory = gitProject({
      ".gitignore": "*.log\nbuild/\n",
      ".gitattributes": "* text=auto\n",
      ...checkedBy(check),
    });
    writeFiles(directory, { "build/old": "old\n", "mine.txt": "mine\n" });
    const { outcomes } = await stories(directory, { attempts: 1 }, doing(`touch a.txt; ${command}`));
    expect({ outcomes, commits: commits(directory) }).toEqual({
      outcomes: [`passes only with files that would not be kept (${path})`],
      commits: [],
    });
  });

  test("a pause does not make the agent's ignored file the user's, and the user's own is theirs", {
    tags: "wide",
  }, async () => {
    const directory = gitProject({ ".gitignore": "*.dat\n" });
    const settings = { verify: ["test -f agent.dat -a -f user.dat"], max: 2 };
    const paused = await loop(directory, settings, { worker: ({ sh }) => sh("touch agent.dat") ?? BLOCKED });
    sh(directory, "touch user.dat");
    expect((await paused.resume({})).outcomes[1]).toBe("passes only with files that would not be kept (agent.dat)");
  });

  test("build output, scratch files, new dependencies and a new .env are no obstacle", { tags: "wide" }, async () => {
    const check = "test -f .env -a -f node_modules/dep/index.js && mkdir -p dist && cp a.txt dist && test -f data/big";
    const directory = gitProject({ ".gitignore": "dist\n*.log\n.env\ndata\n", ...checkedBy(check) });
    writeFiles(directory, { "data/big": Buffer.alloc(9 << 20) });
    const work = `mkdir -p node_modules/dep; touch a.txt debug.log .env node_modules/dep/index.js; ${check}`;
    const { outcomes } = await stories(directory, {}, doing(work));
    expect({
      outcomes,
      commits: commits(directory),
      worktrees: git(directory, "worktree", "list").split("\n").length,
    }).toEqual({
      outcomes: ["passed"],
      commits: ["a: Build a: a.txt"],
      worktrees: 1,
    });
  });

  test("what the agent makes and then has git ignore is not committed", { tags: "wide" }, async () => {
    const directory = gitProject(checkedBy("test -f .gitignore"));
    await stories(directory, {}, doing("touch a.txt junk.bin", "echo junk.bin > .gitignore"));
    expect(commits(directory)).toEqual(["a: Build a: .gitignore a.txt"]);
  });

  test.each([1, ...wideOnly(2)])(
    "a name that is not UTF-8 and an executable bit land, %i at a time",
    async (parallel) => {
      const name = "\"$(printf 'caf\\351.txt')\"";
      const check = `test -f ${name} && ./run.sh`;
      const directory = gitProject(checkedBy(check));
      git(directory, "config", "core.fileMode", "false");
      const { ending } = await stories(
        directory,
        { parallel },
        doing(`echo x > ${name}; echo true > run.sh; chmod +x run.sh`),
      );
      expect({ ending, passesIn: passesIn(freshClone(directory), check), gitStatus: status(directory) }).toEqual({
        ending: "approved",
        passesIn: true,
        gitStatus: [],
      });
    },
  );

  test("the agent cannot hide source from the reviewer by calling it binary", async () => {
    const { prompts } = await loop(gitProject(), {}, doing("echo '*.js binary' > .gitattributes; echo hidden > a.js"));
    expect(prompts("reviewer")[0]).toContain("+hidden");
  });
});

describe("what the check writes", () => {
  test.each([1, ...wideOnly(2)])(
    "is reviewed and lands if the project needs it, and is named if not, %i at a time",
    async (parallel) => {
      const directory = gitProject(checkedBy("echo 7 > table.dat; date +%N > run.log; sh main.sh"));
      const { prompts, run } = await stories(directory, { parallel }, doing("echo 'grep 7 table.dat' > main.sh"));
      expect({ commits: commits(directory), passesIn: passesIn(freshClone(directory), "sh main.sh") }).toEqual({
        commits: ["a: Build a: main.sh table.dat"],
        passesIn: true,
      });
      expect(prompts("reviewer")).toEqual([expect.stringContaining("+++ b/table.dat")]);
      if (parallel === 1) expect(readFileSync(getReportFile(run), "utf8")).toContain("not part of the work: run.log");
    },
  );

  test("lands if the project needs it, though the first look at the project made it", { tags: "wide" }, async () => {
    const directory = gitProject(storyFile(story("a", { validationCommand: undefined })));
    await stories(
      directory,
      { verify: ["echo 7 > table.dat; sh main.sh"] },
      doing("echo 'grep 7 table.dat' > main.sh"),
    );
    expect(commits(directory)).toEqual(["a: Build a: main.sh table.dat"]);
  });

  test("a by-product that a later pass rests on lands too", { tags: "wide" }, async () => {
    const check = "test -f ready.tmp || { touch ready.tmp; false; }";
    const directory = gitProject(checkedBy(check));
    await stories(directory, {}, BUILDER);
    expect({ passed: passed(directory), passesIn: passesIn(freshClone(directory), check) }).toEqual({
      passed: ["a"],
      passesIn: true,
    });
  });

  test.each([1, 2])(
    "a stamp that is new each time holds nothing up, %i at a time",
    { tags: "wide" },
    async (parallel) => {
      const stamping = (id: string) => story(id, { validationCommand: "date +%N > stamp.txt" });
      const directory = gitProject({ "stamp.txt": "", ...storyFile(stamping("a"), stamping("b")) });
      const { ending, outcomes } = await stories(directory, { parallel }, BUILDER);
      expect({ ending, outcomes, gitStatus: status(directory) }).toEqual({
        ending: "approved",
        outcomes: ["passed", "passed"],
        gitStatus: [],
      });
    },
  );

  /** A check that passes, after which an editor saves by the nth of the commands. It saves only in the project. */
  function withEditor(directory: string, check: string, ...saves: string[]) {
    const folder = scratch();
    writeFiles(folder, Object.fromEntries(saves.map((save, n) => [`${n}`, save])));
    return `${check} && if [ "$PWD" = "${directory}" ]; then for s in ${folder}/*; do [ -f $s ] && sh $s; rm -f $s; break; done; fi`;
  }

  test.each([
    ["a new file", "test ! -f broken", ["touch broken"]],
    ...wideOnly(
      ["a file that the check formats too", "! grep bad x.txt && sed -i s/A/a/ x.txt", ["true", "echo bad >> x.txt"]],
      ["one file twice", "! grep bad x.txt", ["echo fine >> x.txt", "echo bad >> x.txt"]],
    ),
  ])("an editor that saves %s during the check has it checked again", async (_, check, saves) => {
    const directory = gitProject();
    const verify = [withEditor(directory, `test -f x.txt && ${check}`, ...saves)];
    const { outcomes } = await loop(directory, { verify, max: 1 }, doing("echo A > x.txt"));
    expect(outcomes).toEqual([expect.stringMatching(/failed$/)]);
  });

  test("a save during the last look at all stories is kept, and checked", { tags: "wide" }, async () => {
    const directory = gitProject();
    const validationCommand = withEditor(directory, "! grep bad README.md", "true", "echo bad >> README.md");
    commitFiles(directory, storyFile(story("a", { validationCommand }), story("b")));
    const { run } = await stories(directory, {}, BUILDER);
    expect({
      status: run.status,
      regressed: run.tasks[0].regressed,
      "README.md": read(directory, "README.md"),
    }).toEqual({
      status: "failed",
      regressed: validationCommand,
      "README.md": "# Project\nbad\n",
    });
  });
});

describe.each([1, ...wideOnly(2)])("a commit hook, %i at a time,", (parallel) => {
  test.each([
    ["in the commit", "pre-commit", "echo broken > a.txt; git add a.txt"],
    ...wideOnly(
      ["only on disk", "pre-commit", "echo broken > a.txt"],
      ["after the commit", "post-commit", "echo broken > a.txt"],
    ),
  ])("that breaks a file %s lands nothing", async (_, name, body) => {
    const directory = gitProject(checkedBy("grep built a.txt"));
    addHook(directory, name, body);
    const { run, outcomes } = await stories(directory, { parallel, attempts: 1 }, BUILDER);
    expect({ status: run.status, outcomes, commits: commits(directory), gitStatus: status(directory) }).toEqual({
      status: "failed",
      outcomes: ["`grep built a.txt` failed"],
      commits: [],
      gitStatus: [],
    });
  });

  test.each([
    ["stages what it formats", "echo tidy > a.txt; git add a.txt"],
    ...wideOnly(["fails when it has formatted", "grep -q tidy a.txt || { echo tidy > a.txt; exit 1; }"]),
  ])("that %s has its files checked and reviewed, at no cost in attempts", async (_, body) => {
    const directory = gitProject(storyFile(story("a")));
    addHook(directory, "pre-commit", body);
    const { outcomes, prompts } = await stories(directory, { parallel, attempts: 1 }, BUILDER);
    expect({
      outcomes,
      commits: commits(directory),
      "HEAD:a.txt": git(directory, "show", "HEAD:a.txt"),
      gitStatus: status(directory),
    }).toEqual({
      outcomes: ["passed"],
      commits: ["a: Build a: a.txt"],
      "HEAD:a.txt": "tidy",
      gitStatus: [],
    });
    expect(prompts("reviewer").at(-1)).toContain("+tidy");
  });

  test("that stamps every commit gets the reviewed stamp committed", async () => {
    const directory = gitProject({ "build.txt": "", ...storyFile(story("a")) });
    addHook(directory, "pre-commit", "date +%N >> build.txt; git add build.txt; date >> hook.log");
    const { ending, prompts } = await stories(directory, { parallel }, BUILDER);
    const stamp = git(directory, "show", "HEAD:build.txt");
    expect({ ending, commits: commits(directory), gitStatus: status(directory) }).toEqual({
      ending: "approved",
      commits: ["a: Build a: a.txt build.txt"],
      gitStatus: ["?? hook.log"],
    });
    expect({ isNumber: /^\d+$/.test(stamp), isReviewed: prompts("reviewer").at(-1)!.includes(`+${stamp}`) }).toEqual({
      isNumber: true,
      isReviewed: true,
    });
  });
});

describe("a story that an earlier run left broken", () => {
  const worker = ({ id, sh }) => sh(id === "b" ? "mv a.txt b.txt" : `touch ${id}.txt`);

  test("fails every later run until it is mended", async () => {
    const directory = gitProject(storyFile(story("a"), story("b")));
    const again = async () => (await stories(directory, {}, { worker })).ending;
    const broken = "failed: `test -f a.txt` passed for a, but fails on the final files";
    expect({ first: await again(), second: await again(), third: await again() }).toEqual({
      first: broken,
      second: broken,
      third: broken,
    });
    sh(directory, "touch a.txt");
    expect(await again()).toBe("completed");
    expect(await inProcess(directory, "stories", "run")).toContain("nothing to run");
  });

  test("fails later runs, though that run stopped before its last look", { tags: "wide" }, async () => {
    const directory = gitProject(storyFile(story("a"), story("b"), story("c")));
    await stories(directory, { max: 2 }, { worker });
    expect((await stories(directory, {}, { worker })).ending).toMatch(/^failed: .* passed for a, but fails/);
  });
});

describe("a failure of git is never a pass", () => {
  function breaking(argument: string) {
    const [{ PATH, broken }, before] = [failingGit(argument), process.env.PATH];
    vi.stubEnv("PATH", PATH);
    onTestFinished(() => void vi.stubEnv("PATH", before));
    return `touch ${broken}`;
  }

  test.each(["cat-file", "write-tree", ...wideOnly("ls-tree", "diff-tree", "diff-files", "ls-files", "update-index")])(
    "a deleted test, when %s fails",
    async (command) => {
      const script = doing(`rm test/sum.test.js; ${breaking(command)}`);
      const { ending } = await loop(gitProject(TEST), { verify: ["true"] }, script);
      expect(ending).toMatch(new RegExp(`^failed: .*git ${command} failed: fatal: no luck`));
    },
  );

  test("a give-up whose patch cannot be made takes nothing out", async () => {
    const directory = gitProject(storyFile(story("a")));
    const fail = breaking("--binary");
    const { ending } = await stories(directory, {}, { worker: ({ sh }) => sh(`touch a.txt; ${fail}`) ?? BLOCKED });
    expect({ ending, gitStatus: status(directory) }).toEqual({
      ending: "failed: git diff-tree failed: fatal: no luck",
      gitStatus: ["?? a.txt"],
    });
  });

  test("a head that cannot be read is not taken for a branch with no commit", async () => {
    const directory = gitProject(storyFile(story("a")));
    git(directory, "pack-refs", "--all");
    sh(directory, breaking("--verify"));
    await expect(stories(directory, {}, BUILDER)).rejects.toThrow("git rev-parse failed: fatal: no luck");
  });

  test("another owner's repository is not taken for a plain folder", async () => {
    vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    onTestFinished(() => void vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", undefined));
    await expect(stories(gitProject(storyFile(story("a"))), {}, BUILDER)).rejects.toThrow(
      /dubious ownership.*safe\.directory/,
    );
  });
});
