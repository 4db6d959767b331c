// The user's bytes, modes, branches, dependencies, settings and secrets are as they were, unless the user asked.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { addSubmodule, commitFiles, stateOf } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, BUILDER, doing, loop, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const ONE = storyFile(story("a"));
const givingUp = (command: string) => ({ worker: ({ sh }) => sh(command) ?? BLOCKED });

describe.each([
  ["a file of mode 600", "echo mine > f; chmod 600 f"],
  ["a script under core.fileMode=false", "git config core.fileMode false; echo mine > f; chmod 755 f"],
  ["a CRLF file under text=auto", "echo '* text=auto' > .gitattributes; printf 'a\\r\\nb\\r\\n' > f"],
  ...wideOnly(
    ["an LF file under core.autocrlf", "git config core.autocrlf true; printf 'a\\nb\\n' > f"],
    [
      "a file with a lossy filter",
      "git config filter.s.clean 'grep -v out'; echo 'f filter=s' > .gitattributes; printf 'in\\nout\\n' > f",
    ],
    [
      "a tracked file of mode 640, with CRLF",
      "echo '* text=auto' > .gitattributes; printf 'a\\r\\n' > f; chmod 640 f; git add -A; git commit -qm F",
    ],
  ),
])("%s is as it was", (_, make) => {
  function project() {
    const directory = gitProject(ONE);
    sh(directory, make);
    return { directory, before: stateOf(directory, "f") };
  }

  test.each(["(cat f; echo more) > g; mv g f", ...wideOnly("echo more >> f", "rm f")])(
    "after a give-up or an undo of: %s",
    async (edit) => {
      const [a, b] = [project(), project()];
      await stories(a.directory, {}, givingUp(edit));
      await loop(b.directory, { review: false }, doing(edit));
      await inProcess(b.directory, "undo", "1");
      expect({ afterGiveUp: stateOf(a.directory, "f"), afterUndo: stateOf(b.directory, "f") }).toEqual({
        afterGiveUp: a.before,
        afterUndo: b.before,
      });
    },
  );
});

describe("modes", () => {
  test("a give-up takes back a chmod, and brings back a private folder and an empty one", async () => {
    const directory = gitProject({ ...ONE, "private/key": "k\n", "own.txt": "" });
    sh(directory, "chmod 700 private; chmod 600 own.txt; mkdir empty");
    await stories(directory, {}, givingUp("rm -r private; chmod 644 own.txt; touch empty/new"));
    expect(["private", "own.txt", "empty"].map((path) => stateOf(directory, path).slice(0, 3))).toEqual([
      "700",
      "600",
      "755",
    ]);
  });

  test("work from a worktree keeps the mode of the file that it changes", { tags: "wide" }, async () => {
    const directory = gitProject({ ...ONE, "a.txt": "" });
    sh(directory, "chmod 600 a.txt");
    await stories(directory, { parallel: 2 }, BUILDER);
    expect(stateOf(directory, "a.txt")).toBe("600 built\n");
  });

  test("an undo keeps a mode that the user has set since", async () => {
    const directory = gitProject();
    await loop(directory, {}, doing("echo more >> README.md"));
    sh(directory, "chmod 664 README.md");
    await inProcess(directory, "undo", "1");
    expect(stateOf(directory, "README.md")).toBe("664 # Project\n");
  });
});

describe("undo", () => {
  test("does not write over an ignored file", async () => {
    const directory = gitProject({ "config.json": "old\n" });
    await loop(
      directory,
      { verify: ["test -f .gitignore"] },
      doing("git mv config.json example.json", "echo config.json > .gitignore"),
    );
    writeFiles(directory, { "config.json": "the user's\n" });
    expect(await inProcess(directory, "undo", "1")).toMatch(/^Nothing was changed: .* in config\.json\./);
    expect(read(directory, "config.json")).toBe("the user's\n");
  });

  test.each([
    [
      "write",
      "# Project\nmine\n",
      /^Took back #1 \(1 file, \+0 -1\): a\.txt\. The agent did not write README\.md, so that stays\./,
    ],
    ["bash", "# Project\n", /^Took back #1 \(2 files, \+0 -2\): README\.md, a\.txt\./],
  ])("names the files, and keeps the user's where a turn of %s cannot have written them", async (tool, left, reply) => {
    const directory = gitProject();
    await loop(
      directory,
      {},
      {
        worker({ sh, called }) {
          sh("echo built > a.txt; echo mine >> README.md");
          called(tool, { filePath: join(directory, "a.txt") });
        },
      },
    );
    expect({ reply: await inProcess(directory, "undo", "1"), "README.md": read(directory, "README.md") }).toEqual({
      reply: expect.stringMatching(reply),
      "README.md": left,
    });
  });

  test.each([
    ["its own", doing("echo 'x = 2' > x.js")],
    ...wideOnly([
      "a later iteration's",
      { worker: ({ n, sh }) => (n === 1 ? (sh("echo 'x = 2' > x.js") ?? "More.") : sh("touch b")) },
    ]),
  ])("takes back a line that %s check has formatted", async (_, script) => {
    const directory = gitProject({ "x.js": "x = 1;\n" });
    await loop(directory, { verify: ["sed -i 's/[^;]$/&;/' x.js"] }, script);
    expect(read(directory, "x.js")).toBe("x = 2;\n");
    await inProcess(directory, "undo", "1");
    expect(read(directory, "x.js")).toBe("x = 1;\n");
    await inProcess(directory, "undo", "1");
    expect(read(directory, "x.js")).toBe("x = 2;\n");
  });
});

describe("secrets and settings", () => {
  const SECRET = "API_KEY=k3yk3yk3y-0123456789\n";
  function withSecret(files = {}) {
    const directory = gitProject({ ".gitignore": ".env\nnotes.txt\n", ...ONE, ...files });
    writeFiles(directory, { ".env": SECRET, "notes.txt": "My notes\n" });
    sh(directory, "chmod 600 .env");
    return directory;
  }

  test.each(["echo x >> .env", ...wideOnly("chmod 644 .env", "rm .env; mkdir .env")])(
    "a protected .env is as it was after: %s",
    async (edit) => {
      const directory = withSecret();
      const { outcomes } = await loop(directory, { protect: [".env"] }, doing(edit));
      expect({ outcomes: outcomes[0], ".env": stateOf(directory, ".env") }).toEqual({
        outcomes: "changed a protected file (.env)",
        ".env": `600 ${SECRET}`,
      });
    },
  );

  test.each([
    ["an ignored link", "ln -s TARGET/real .env", ".env", ".env"],
    ...wideOnly(
      ["a tracked link", "ln -s TARGET/real link; git add link; git commit -qm Link", "link", "link"],
      ["a file in a linked folder", "ln -s TARGET config", "config/real", "config/real"],
      ["a linked folder", "ln -s TARGET config", "config", "config/real"],
    ),
  ])("what %s leads to is put back if it is protected", async (_, make, protect, path) => {
    const [directory, target] = [gitProject({ ".gitignore": ".env\n" }), scratch()];
    writeFiles(target, { real: SECRET });
    sh(directory, make.replace("TARGET", target));
    const { outcomes } = await loop(directory, { protect: [protect] }, doing(`echo x >> ${path}`));
    expect({ outcomes: outcomes[0], real: read(target, "real") }).toEqual({
      outcomes: `changed a protected file (${path})`,
      real: SECRET,
    });
  });

  test.each([
    ["node_modules/dep", "echo x >> node_modules/dep/index.js", "node_modules/dep/index.js"],
    [".env.production", "echo x > .env.production", ".env.production"],
  ])("--protect %s holds where no snapshot looks", async (protect, edit, path) => {
    const directory = gitProject({ ".gitignore": ".env*\n" });
    writeFiles(directory, { "node_modules/dep/index.js": "dep\n" });
    const before = stateOf(directory, path);
    const { outcomes } = await loop(directory, { protect: [protect] }, doing(edit));
    expect({ outcomes: outcomes[0], content: stateOf(directory, path) }).toEqual({
      outcomes: `changed a protected file (${path})`,
      content: before,
    });
  });

  test.each([1, ...wideOnly(2)])("the agent cannot set the options of later runs, %i at a time", async (parallel) => {
    const directory = gitProject(ONE);
    const script = doing(`touch a.txt; mkdir -p .opencode; echo '{"review":false}' > .opencode/ralph.json`);
    const { outcomes } = await stories(directory, { parallel }, script);
    expect({
      outcomes,
      commits: commits(directory),
      ".opencode/ralph.json": read(directory, ".opencode/ralph.json"),
    }).toEqual({
      outcomes: ["changed a protected file (.opencode/ralph.json)", "passed"],
      commits: ["a: Build a: a.txt"],
      ".opencode/ralph.json": undefined,
    });
  });

  test.each([
    [1, "mv .env settings.txt"],
    [1, "cat .env >> README.md"],
    ...wideOnly([2, "mv .env settings.txt"], [1, "(echo '# Example'; cat .env) > .env.example"]),
  ])("a secret is not committed, reviewed or lost under another name, %i at a time: %s", async (parallel, edit) => {
    const directory = withSecret();
    const { outcomes, turns } = await stories(directory, { parallel, attempts: 2 }, doing(`touch a.txt; ${edit}`));
    expect({
      outcomes: outcomes[0],
      commits: commits(directory),
      ".env": stateOf(directory, ".env"),
      gitStatus: status(directory),
    }).toEqual({
      outcomes: expect.stringMatching(/^copied .* of \.env \(/),
      commits: [],
      ".env": `600 ${SECRET}`,
      gitStatus: [],
    });
    expect(turns.filter(({ prompt }) => prompt.includes("k3yk3y"))).toEqual([]);
  });

  test("a value that the project's own files held already is no secret", async () => {
    const directory = withSecret({ ".env.example": SECRET });
    await stories(directory, {}, doing("touch a.txt; mv .env.example .env.sample"));
    expect(passed(directory)).toEqual(["a"]);
  });

  test("`git clean -x` does not end the loop, and the user's files come back", async () => {
    const directory = withSecret();
    const { run } = await loop(directory, { verify: ["test -f a.txt"] }, doing("git clean -qfdx", "touch a.txt"));
    expect({
      status: run.status,
      ".env": stateOf(directory, ".env"),
      "notes.txt": read(directory, "notes.txt"),
    }).toEqual({
      status: "approved",
      ".env": `600 ${SECRET}`,
      "notes.txt": "My notes\n",
    });
    expect(existsSync(join(directory, ".opencode"))).toBe(false);
  });

  test("removing only the control file does end it", async () => {
    const { ending } = await loop(gitProject(), {}, doing("rm .opencode/ralph-loop.local.md"));
    expect(ending).toBe("cancelled: .opencode/ralph-loop.local.md was deleted");
  });

  test("local edits in a file that is marked skip-worktree are never committed", async () => {
    const directory = gitProject({ ...ONE, "local.ini": "shared\n" });
    sh(directory, "git update-index --skip-worktree local.ini; echo mine >> local.ini");
    await stories(directory, {}, doing("touch a.txt; echo agent >> local.ini"));
    expect({ commits: commits(directory), files: git(directory, "ls-files", "-v", "local.ini") }).toEqual({
      commits: ["a: Build a: a.txt"],
      files: "S local.ini",
    });
  });
});

describe("parallel workers", () => {
  test("cannot write through to the user's dependencies or linked settings", async () => {
    const [directory, outside] = [
      gitProject({ ...ONE, ".gitignore": "node_modules\nvendor\n.venv\n.env\n", "pkg/own.js": "own\n" }),
      scratch(),
    ];
    const mine = { "node_modules/dep/index.js": "dep\n", "vendor/lib.php": "lib\n", ".venv/pyvenv.cfg": "cfg\n" };
    writeFiles(directory, mine);
    writeFiles(outside, { env: "KEY=1\n" });
    sh(directory, `ln -s "$PWD/pkg" node_modules/pkg; ln -s ${outside}/env .env`);
    const damage = "echo x | tee -a node_modules/dep/index.js .env >> node_modules/pkg/own.js; rm vendor/* .venv/*";
    await stories(directory, { parallel: 2 }, givingUp(`set -e; ${damage}`));
    expect([...Object.keys(mine), "pkg/own.js", ".env"].map((path) => read(directory, path))).toEqual([
      ...Object.values(mine),
      "own\n",
      "KEY=1\n",
    ]);
  });

  test.each([undefined, ...wideOnly("git submodule update --init")])(
    "have the submodules, and leave the user's alone; --setup %s",
    async (setup) => {
      const validationCommand = "test -f lib/lib.txt && git status";
      const directory = gitProject(storyFile(story("a", { validationCommand }), story("b", { validationCommand })));
      addSubmodule(directory, "lib", { "lib.txt": "lib\n" });
      git(directory, "config", "submodule.recurse", "true");
      const { ending } = await stories(directory, { parallel: 2, setup }, BUILDER);
      expect({
        ending,
        gitStatus: status(directory),
        revision: git(join(directory, "lib"), "rev-parse", "--show-toplevel"),
      }).toEqual({
        ending: "approved",
        gitStatus: [],
        revision: join(directory, "lib"),
      });
    },
  );

  test("pause when the user switches branches, and land once it is back", { tags: "wide" }, async () => {
    const directory = gitProject(ONE);
    const worker = (turn) => git(directory, "switch", "-qc", "other") || BUILDER.worker(turn);
    const paused = await stories(directory, { parallel: 2 }, { worker });
    expect({ ending: paused.ending, commits: commits(directory), gitStatus: status(directory) }).toEqual({
      ending: "paused: the checkout was switched from main to other during the run. Switch back, then resume",
      commits: [],
      gitStatus: [],
    });
    await expect(paused.resume({})).rejects.toThrow("The run began on main");
    git(directory, "switch", "-q", "main");
    expect({ ending: (await paused.resume({})).ending, log: git(directory, "log", "--format=%D") }).toEqual({
      ending: "approved",
      log: "HEAD -> main\nother",
    });
  });
});

describe("between two turns of a story", () => {
  test("a commit of the user's stays on the branch", async () => {
    const directory = gitProject(ONE);
    const reviewer = ({ n }) => void (n === 1 && commitFiles(directory, { "mine.txt": "mine\n" }, "Mine"));
    const { ending } = await stories(directory, {}, { ...BUILDER, reviewer });
    expect({ ending, commits: commits(directory) }).toEqual({
      ending: "approved",
      commits: ["Mine: mine.txt", "a: Build a: a.txt"],
    });
  });

  test("a switch of branches pauses", async () => {
    const directory = gitProject(ONE);
    const { run } = await stories(directory, {}, { ...BUILDER, reviewer: ({ sh }) => sh("git switch -qc other") });
    expect({
      reason: run.reason,
      branch: git(directory, "branch", "--show-current"),
      commits: commits(directory),
    }).toEqual({
      reason: "blocked",
      branch: "other",
      commits: [],
    });
  });
});
