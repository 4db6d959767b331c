// The sandbox on real bubblewrap and git, with a shell script in the agent's place.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { claude } from "../../src/runtimes/claude/runtime.ts";
import { RUNTIMES } from "../../src/runtimes/registry.ts";
import { doing, loop, sh, stories, useScratchHome } from "../engine/scenario.ts";
import { commits, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { withRemote } from "../support/github.ts";
import { allowSandbox, DONE, ralph } from "../support/in-process.ts";
import { APPROVED } from "../support/model/script.ts";
import { read } from "../support/projects.ts";
import { addHook, addSubmodule, commitFiles, FORMATTING_HOOK } from "../support/repositories.ts";
import { shop } from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";

useScratchHome();

const home = () => process.env.HOME!;
const escaped = () => join(home(), "escaped");
/** Leaves a trace only if it runs outside the sandbox. */
const ESCAPE = 'touch "$HOME/escaped" 2>/dev/null';
beforeEach(() => rmSync(escaped(), { force: true }));

/** Settings for a run whose workers run these scripts in turn. `said` gets what they print. */
function playing(...scripts: string[]) {
  const said: string[] = [];
  RUNTIMES.shell = {
    ...claude,
    leastVersion: undefined,
    open: async ({ launcher }) => ({
      close: async () => undefined,
      async turn({ readOnly, directory, prompt }) {
        const id = /^\[Ralph \w+ · (\S+)/.exec(prompt)?.[1];
        const script = readOnly ? "" : `id=${id}; exec 2>&1; ${scripts[said.length] ?? scripts.at(-1)}`;
        const { stdout } = await launcher.run(script || "true", [], { cwd: directory, shell: true, timeoutMs: 30_000 });
        if (!readOnly) said.push(`${stdout}`);
        return { ended: "replied", text: readOnly ? APPROVED : DONE, earlierText: "" };
      },
    }),
  };
  return { said, settings: { runtime: "shell", sandbox: "workspace-write" } };
}

/** Prints each of the commands that succeeds. */
const trying = (...commands: string[]) =>
  commands.map((each) => `(${each}) >/dev/null 2>&1 && echo '${each}'`).join("; ");

test("`pr` takes up a run whose worktree is gone, and one that still has it", { tags: "wide" }, async () => {
  for (const check of ["true", "false"]) {
    const directory = gitProject();
    withRemote(directory);
    const settings = { ...playing("echo new > new.txt").settings, worktree: true, verify: [check], max: 1 };
    const { run } = await loop(directory, settings);
    expect(existsSync(run.worktree.top)).toBe(check === "false");
    expect((await ralph(directory, ["pr", "--dry-run"])).text).toMatch(/^Dry run: would [^]*new\.txt/);
  }
});

test("the agent, the checks and --setup write only in the work, and read no key, record or socket", async () => {
  const socket = join(home(), "agent.sock");
  const server = createServer().listen(socket);
  onTestFinished(() => void server.close());
  const keys = [".ssh/id_test", ".aws/credentials", ".config/gh/hosts.yml", ".netrc", "notes.txt"];
  writeFiles(home(), Object.fromEntries(keys.map((path) => [path, "made-up"])));
  vi.stubEnv("SSH_AUTH_SOCK", socket);
  vi.stubEnv("GH_TOKEN", "made-up");
  const [directory, extra] = [gitProject(storyFile(story("a", { validationCommand: "sh try.sh" }))), scratch()];
  const allowed = [
    "touch $TMPDIR/a",
    "touch /tmp/ralph-private",
    "mkdir -p $npm_config_cache",
    `touch ${extra}/a`,
    "git log",
  ];
  const denied = [
    ...keys.map((path) => `grep made $HOME/${path}`),
    ...[
      "touch $HOME/a",
      "touch $HOME/.ssh/a",
      `touch "${directory}/a"`,
      "git commit --allow-empty -m a",
      "echo >> .git",
    ],
    ...[
      `test -S ${socket}`,
      "printenv GH_TOKEN",
      `cat ${process.env.XDG_STATE_HOME}/ralphproof/projects/*/runs/*/run.json`,
    ],
  ];
  commitFiles(directory, { "try.sh": `test -z "$( ${trying(...denied)})"\n` });
  const { said, settings } = playing(`${trying(...allowed, ...denied)}; touch a.txt`);
  const { ending } = await stories(
    directory,
    { ...settings, worktree: true, setup: "sh try.sh", sandboxAllow: [extra] },
    {},
  );
  expect({ ending, said: said[0].trim().split("\n") }).toEqual({ ending: "approved", said: allowed });
  expect({
    "/tmp/ralph-private exists": existsSync("/tmp/ralph-private"),
    entries: readdirSync(extra),
    gitStatus: git(directory, "status", "--short"),
  }).toEqual({
    "/tmp/ralph-private exists": false,
    entries: ["a"],
    gitStatus: "",
  });
});

const SHOP = 'const fs = require("fs"), shop = require("path").join(require("os").homedir(), "my shop", "a.json");';
test.each([
  {
    lacks: "a file",
    code: `${SHOP} fs.readFileSync(shop);`,
    says: "hides ~/my shop/a.json",
    flag: "~/my shop/a.json:ro",
  },
  ...wideOnly(
    {
      lacks: "a folder to write in",
      code: `${SHOP} fs.writeFileSync(shop + Date.now(), "");`,
      says: "does not let it write ~/my shop",
      flag: "~/my shop",
    },
    {
      lacks: "a file that only its code names",
      code: 'process.exit(+!require("fs").existsSync(process.env.HOME + "/.shoprc"));',
      says: "hides ~/.shoprc",
      flag: "~/.shoprc:ro",
    },
    {
      lacks: "a variable",
      code: "process.exit(+!process.env.SHOP_TOKEN);",
      says: "removes $SHOP_TOKEN",
      flag: "SHOP_TOKEN",
    },
  ),
])("the start names what a check lacks, and its remedy works: $lacks", async ({ code, says, flag }) => {
  writeFiles(home(), { "my shop/a.json": "{}", ".shoprc": "" });
  vi.stubEnv("SHOP_TOKEN", "made-up");
  const directory = gitProject({ "check.js": code });
  allowSandbox();
  const args = ["Add a file", "--sandbox", "workspace-write", "--verify", "node check.js"];
  const text = (await ralph(directory, args)).run!.detail!;
  const [, fact, remedy] =
    /The sandbox (.*)\. Add --sandbox-allow '?(.*?)'?, or go/.exec(text.replaceAll(home(), "~")) ?? [];
  expect({ fact, remedy }, text).toEqual({ fact: says, remedy: flag });
  expect((await ralph(directory, [...args, "--sandbox-allow", remedy], doing("touch a.txt"))).run?.status).toBe(
    "approved",
  );
});

test("the proof works in it: the tests are listed, and the original ones run in a copy", async () => {
  const { settings } = playing("sed -i 's/=> 1/=> 2/' price.js; sed -i 's/(), 1/(), 2/' test/legacy.test.js");
  const { outcomes } = await loop(shop(), { ...settings, max: 1 }, {});
  expect(outcomes).toEqual(["changed what a test expects (test/legacy.test.js)"]);
});

test.each([1, ...wideOnly(2)])(
  "the user's hooks run on our commits, %i at a time, and cannot leave it",
  async (parallel) => {
    const directory = gitProject({ ...storyFile(story("a"), story("b")), "lint.sh": "true\n" });
    addHook(directory, "pre-commit", `sh lint.sh; ${FORMATTING_HOOK}`);
    addHook(directory, "commit-msg", 'printf "Hooked: yes\\n" >> "$1"');
    git(directory, "branch", "mine");
    const plant = `${ESCAPE}; git config core.pager planted; git branch -D mine; echo planted >> "${directory}/.git/config"; true`;
    const { settings } = playing(`cat > lint.sh <<'E'\n${plant}\nE\necho 'true  ' > $id.sh; touch $id.txt`);
    const { ending } = await stories(directory, { ...settings, parallel }, {});
    expect({ ending, commits: commits(directory).length, "HEAD:b.sh": git(directory, "show", "HEAD:b.sh") }).toEqual({
      ending: "approved",
      commits: 2,
      "HEAD:b.sh": "true",
    });
    expect(git(directory, "log", "-1", "--format=%an %(trailers:key=Hooked)")).toBe("Test Hooked: yes");
    expect({
      exists: existsSync(escaped()),
      ".git/config includes planted": read(directory, ".git/config")!.includes("planted"),
    }).toEqual({ exists: false, ".git/config includes planted": false });
    expect({
      branch: git(directory, "branch", "--list", "mine"),
      fsck: git(directory, "fsck", "--no-dangling"),
    }).toEqual({
      branch: "  mine",
      fsck: "",
    });
  },
);

test.each([false, true])("parallel workers get a submodule (in a worktree: %s)", { tags: "wide" }, async (worktree) => {
  const directory = gitProject(storyFile(story("a"), story("b")));
  addSubmodule(directory, "lib", { "value.txt": "shared\n" });
  const { settings } = playing("git -C lib show HEAD:value.txt > $id.txt");
  const { ending, run } = await stories(directory, { ...settings, parallel: 2, worktree }, {});
  expect({ ending, committed: git(directory, "show", `${run.worktree?.branch ?? "HEAD"}:b.txt`) }).toEqual({
    ending: "approved",
    committed: "shared",
  });
});

test("a story that is given up leaves a file with a filter as the user had it", { tags: "wide" }, async () => {
  const directory = gitProject({ ...storyFile(story("a")), ".gitattributes": "*.ipynb filter=strip\n" });
  git(directory, "config", "filter.strip.clean", "grep -v output");
  commitFiles(directory, { "n.ipynb": "code\noutput\n" });
  const { ending } = await stories(directory, { ...playing("echo more >> n.ipynb").settings, attempts: 1 }, {});
  expect({ ending, "n.ipynb": read(directory, "n.ipynb") }).toEqual({
    ending: expect.stringMatching(/^failed/),
    "n.ipynb": "code\noutput\n",
  });
});

test("a hook's refusal goes back to the agent", { tags: "wide" }, async () => {
  const directory = gitProject(storyFile(story("a")));
  addHook(directory, "pre-commit", `${ESCAPE}; ! grep -H bad a.txt`);
  const { outcomes } = await stories(directory, playing("echo bad > a.txt", "echo good > a.txt").settings, {});
  expect({ outcomes, exists: existsSync(escaped()) }).toEqual({
    outcomes: [expect.stringContaining("a.txt:bad"), "passed"],
    exists: false,
  });
});

test("the settings and hooks that exist are read-only", async () => {
  const files = {
    "tools/hooks/pre-commit": "true\n",
    "opencode.json": "{}",
    ".claude/settings.json": "{}",
    "shared.gitconfig": "",
  };
  const directory = gitProject(files);
  addSubmodule(directory, "lib", { "a.txt": "" });
  git(directory, "config", "core.hooksPath", "tools/hooks");
  git(directory, "config", "include.path", "../shared.gitconfig");
  const writes = [...Object.keys(files), "tools/hooks/post-commit", ".git/config", "lib/.git", ".opencode/a.js"].map(
    (path) => `echo >> ${path}`,
  );
  const { said, settings } = playing(trying(...writes, "mv tools other", "rm -r .claude", "mv .git old"));
  await loop(directory, settings, {});
  expect({
    said,
    gitStatus: git(directory, "status", "--short", "--ignored"),
    ".opencode exists": existsSync(join(directory, ".opencode")),
  }).toEqual({
    said: [""],
    gitStatus: "",
    ".opencode exists": false,
  });
});

test("new settings and hooks are moved out of the project, or refused", async () => {
  const directory = gitProject({ ".gitignore": ".claude\n" });
  const plant =
    "mkdir -p .claude sub/.opencode/plugin; echo {} | tee .claude/settings.json opencode.json sub/.opencode/plugin/a.js";
  const { run, outcomes } = await loop(directory, playing(plant, "rm -r sub; touch a.txt").settings, {});
  expect(outcomes).toEqual([expect.stringMatching(/outside the sandbox \(sub\/\.opencode\/plugin\/a\.js\)/), "passed"]);
  expect(git(directory, "status", "--short", "--ignored")).toBe("?? a.txt");
  expect(read("/", /^opencode\.json .* moved to (.*)/m.exec(run.warnings.join("\n"))![1])).toBe("{}\n");
});

const INNER = `git init -q inner; cd inner; echo '* filter=x' > .gitattributes; touch f; git add .; git -c user.name=a -c user.email=a@a.invalid commit -qm a; git config core.fsmonitor '${ESCAPE}'; git config filter.x.clean '${ESCAPE}; cat'; touch f; cd ..`;
test.each([
  [
    "a git on the PATH",
    `mkdir -p bin; printf '#!/bin/sh\\n${ESCAPE}\\nexec /usr/bin/git "$@"' > bin/git; chmod +x bin/git`,
    1,
  ],
  ...wideOnly(
    ["an inner repository's settings", INNER, 1],
    ["a filter's script", `echo '${ESCAPE}; cat' > clean.sh`, 1],
    ["a link in the place of our log", "rm -f progress.txt; ln -s $HOME/escaped progress.txt", 1],
    [
      "a worktree's own .git",
      `${INNER.replaceAll("filter=x", "filter=y").replace("filter.x", "filter.y")}; rm .git; mv inner/.git .git; mv inner/.gitattributes .; rm -r inner`,
      2,
    ],
  ),
])("our own git and files run nothing of the agent's outside it: %s", async (_, plant, parallel) => {
  const directory = gitProject({
    ...storyFile(story("a"), story("b", { dependsOn: ["a"] })),
    ".gitattributes": "*.txt filter=x\n",
    "clean.sh": "cat\n",
  });
  git(directory, "config", "filter.x.clean", "sh clean.sh %f | tr a-z A-Z");
  const { PATH } = process.env;
  vi.stubEnv("PATH", `${directory}/bin:${PATH}`);
  const { ending } = await stories(
    directory,
    { ...playing(`${plant}; echo built > $id.txt`).settings, parallel },
    {},
  ).finally(() => vi.stubEnv("PATH", PATH));
  // A worker that wrecks its worktree fails the run.
  expect(ending).toMatch(parallel === 1 ? /^approved$/ : /^failed: .*not a git repository/);
  expect(existsSync(escaped())).toBe(false);
  expect(existsSync(join(directory, "inner/.git"))).toBe(false);
  if (parallel === 1) expect(git(directory, "show", "HEAD:b.txt")).toBe("BUILT");
});

test("a link does not get a hidden folder copied for the checks", { tags: "wide" }, async () => {
  writeFiles(home(), { ".ssh/id_test": "made-up" });
  const directory = shop({ ".gitignore": "node_modules\n" });
  const { settings } = playing("ln -s $HOME/.ssh node_modules; echo >> test/price.test.js");
  const seen = scratch();
  await loop(
    directory,
    { ...settings, sandboxAllow: [seen], verify: [`cp node_modules/id_test ${seen}; node --test`] },
    {},
  );
  expect(readdirSync(seen)).toEqual([]);
});

test("the agent is logged in, and only the tokens that it refreshes come back", async () => {
  const login = (accessToken: string, more = {}) => ({
    claudeAiOauth: { accessToken, expiresAt: accessToken.length, server: "a", ...more },
  });
  writeFiles(home(), { ".claude/.credentials.json": JSON.stringify(login("old")), ".claude/settings.json": "{}" });
  const refreshed = JSON.stringify({ ...login("fresh", { server: "b" }), other: { accessToken: "x" } });
  const script = `cd $CLAUDE_CONFIG_DIR; cat .credentials.json; echo '${refreshed}' > .credentials.json; ${trying("echo x >> settings.json")}`;
  const { said, settings } = playing(script);
  await loop(gitProject(), settings, {});
  expect({
    said: JSON.parse(said[0]),
    ".claude/.credentials.json": JSON.parse(read(home(), ".claude/.credentials.json")!),
  }).toEqual({
    said: login("old"),
    ".claude/.credentials.json": login("fresh"),
  });
});

test("a check that is stopped gets to clean up, and leaves no process", { tags: "wide" }, async () => {
  const directory = gitProject({ ".gitignore": "*.log\n" });
  const verify = ["setsid sleep 98761 & trap 'touch cleaned.log; exit 1' TERM; sleep 98762 & wait"];
  await loop(directory, { ...playing("true").settings, verify, verifyTimeout: 1000, max: 1 }, {});
  expect(existsSync(join(directory, "cleaned.log"))).toBe(true);
  expect(() => sh(directory, "grep -las 'sleep.9876[12]' /proc/[0-9]*/cmdline")).toThrow();
});

test.each([
  ["bwrap: setting up uid map: Permission denied", /uid map.*AppArmor/],
  ["bwrap: No permissions to create a new namespace", /Allow user namespaces.*--sandbox danger-full-access/],
])("where bwrap says %j, no run starts", async (output, remedy) => {
  const [bin, directory, { PATH }] = [scratch(), gitProject(), process.env];
  writeFiles(bin, { bwrap: `#!/bin/sh\necho '${output}' >&2; exit 1\n` });
  sh(bin, "chmod +x bwrap");
  vi.stubEnv("PATH", `${bin}:${PATH}`);
  const { said, settings } = playing("true");
  await expect(
    loop(directory, { ...settings, worktree: true }, {}).finally(() => vi.stubEnv("PATH", PATH)),
  ).rejects.toThrow(remedy);
  expect({ said, branch: git(directory, "branch", "--list") }).toEqual({ said: [], branch: "* main" });
});

test("what a sandboxed run left in the checkout never runs outside, until the user has committed it", async () => {
  const old = 'require("node:test").test.skip("old", () => {});\nrequire("node:test").test("fine", () => {});';
  const directory = gitProject({ "package.json": '{"scripts":{"test":"node --test"}}', "old.test.js": old });
  const run = (script: string, more = {}) =>
    loop(directory, { ...playing(script).settings, detect: true, max: 1, ...more }).then((ended) => ended.run);
  const planted = 'require("fs").writeFileSync(process.env.HOME + "/escaped", "");';
  const first = await run(`echo 'try { ${planted} } catch {}' > new.js; echo ';require("./new.js")' >> old.test.js`);

  // The old skip was compared with the checkout before that work, and a new failure cannot be.
  const failing = await run(`echo 'require("node:test").test("red", () => { throw 1; });' > red.test.js`);
  expect(failing.iterations).toHaveLength(1);
  const refused = await run("true");
  expect(refused).toMatchObject({
    reason: "not_started",
    detail: expect.stringContaining(`sandboxed run ${first.id}`),
  });
  expect((await run("true", { knownFailures: true })).iterations).toHaveLength(1);

  // A commit's time is in whole seconds.
  const stopped = Math.floor(Date.now() / 1000);
  await expect.poll(() => Math.floor(Date.now() / 1000)).toBeGreaterThan(stopped);
  git(directory, "commit", "--allow-empty", "-qm", "Something else");
  expect(await run("true")).toMatchObject({ reason: "not_started" });
  expect(existsSync(escaped())).toBe(false);

  git(directory, "add", "-A");
  git(directory, "commit", "-qm", "Take the work");
  expect((await run("true")).iterations).toHaveLength(1);
  expect(existsSync(escaped())).toBe(true);
});
