// What the system's real sandbox shows and hides. The macOS workflow runs this file too. All credentials are made up.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { addWorktree } from "../../src/adapters/git/own-worktree.ts";
import { findRepository } from "../../src/adapters/git/repository.ts";
import { createLauncher, type Launcher } from "../../src/adapters/process/launcher.ts";
import { createShell } from "../../src/adapters/process/shell.ts";
import { getWorktreeFolder } from "../../src/adapters/store/runs.ts";
import type { Run } from "../../src/core/run.ts";
import { settingsSchema } from "../../src/core/settings.ts";
import { createMasker } from "../../src/lib/masker.ts";
import { newRunId } from "../../src/lifecycle/launch.ts";
import { openOfflineSandboxFor, openRunSandbox } from "../../src/lifecycle/sandbox.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";

const isLinux = process.platform === "linux";
let home: string;

beforeEach(() => {
  home = scratch();
  for (const name of Object.keys(process.env)) if (!/^(VITEST|TMPDIR)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${dirname(process.execPath)}:/usr/bin:/bin`);
});
afterEach(() => void vi.unstubAllEnvs());

function makeRun(directory: string, settings: object): Run {
  const startedAt = Date.now();
  return { id: newRunId(startedAt), directory, startedAt, settings: settingsSchema.parse(settings) } as Run;
}

/** Gives functions that run a script, as a check and as the agent, and give what it prints. */
async function open(settings: object = {}, directory = gitProject(), fields: Partial<Run> = {}) {
  const run = makeRun(directory, { runtime: "claude", sandbox: "workspace-write", ...settings });
  const sandbox = (await openRunSandbox({ ...run, ...fields }))!;
  onTestFinished(sandbox.close);
  await sandbox.start();
  const runWith = (launcher: Launcher) => async (script: string) => {
    const { stdout } = await launcher.run(script, [], { cwd: directory, shell: true, timeoutMs: 30_000 });
    return stdout.toString("utf8").trim();
  };
  return { check: runWith(sandbox.confine(createLauncher())), agent: runWith(sandbox.confineAgent(createLauncher())) };
}

function install(programs: Record<string, string>) {
  for (const [path, script] of Object.entries(programs)) {
    writeFiles(home, { [path]: script.startsWith("#!") ? script : `#!/bin/sh\n${script}\n` });
    chmodSync(join(home, path), 0o755);
  }
}

function link(path: string, target: string) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  symlinkSync(target, join(home, path));
}

const listReadable = (paths: readonly string[]): string =>
  paths.map((path) => `grep -qs made-up "${path}" && echo "${path}"`).join("; ");

test("nothing of the user's is there unless a program needs it, in the home or outside it", async () => {
  const elsewhere = scratch();
  const files = [
    ...[".pgpass", ".bashrc", "Documents/taxes.txt", ".mozilla/firefox/a/logins.json", ".config/unheard-of/login"],
    ...[".codex/auth.json", ".local/share/opencode/auth.json", ".gemini/oauth_creds.json", ".claude/.credentials.json"],
    ...[".cargo/credentials.toml", ".deploy/login.yml", ".local/share/shop/login", "code/other/notes.txt"],
  ];
  writeFiles(home, Object.fromEntries(files.map((path) => [path, '{"a": "made-up"}'])));
  writeFiles(home, { "code/tool/lib/a": "", "code/tool/.env": "API_TOKEN=made-up-7f3a9c2e81b4\n" });
  writeFiles(home, { ".opencode/package.json": "{}", ".opencode/opencode.json": '{"apiKey": "made-up-7f3a9c2e81b4"}' });
  writeFiles(elsewhere, { "notes.txt": "made-up" });
  const folders = [".cargo/bin", ".deploy/bin", ".local/bin", "code/tool/bin", ".opencode/bin"];
  install(Object.fromEntries(folders.map((folder) => [`${folder}/tool`, "true"])));
  vi.stubEnv("PATH", [...folders.map((folder) => join(home, folder)), home, process.env.PATH].join(":"));
  vi.stubEnv("NOTES", join(elsewhere, "notes.txt"));
  vi.stubEnv("PROJECTS_DIR", join(home, "code"));
  const { check, agent } = await open();
  const all = listReadable(
    [...files, "code/tool/.env", ".opencode/opencode.json"].map((path) => join(home, path)).concat("$NOTES"),
  );
  expect({ check: await check(all), agent: await agent(all) }).toEqual({ check: "", agent: "" });
});

test.runIf(isLinux)("the folders through which WSL, Docker and the desktop are reached are not there", async () => {
  const { agent } = await open();
  const listing = await agent("ls -d /mnt/*/ /media /init /run/*/ /var/run/*/ /usr");
  // The name server's file may lie in one of them.
  expect(
    listing.split("\n").filter((path) => !/^\/(run\/(systemd|NetworkManager|resolvconf)|mnt\/wsl)\/$/.test(path)),
  ).toEqual(["/usr"]);
});

test("toolchains in the home work, however their manager lays them out", async () => {
  const read = (path: string) => `cat "${join(home, path)}"`;
  const layouts = {
    nvm: ".nvm/versions/node/v20/lib/nvm",
    fnm: ".local/share/fnm/node-versions/v20/installation/lib/fnm",
    volta: ".volta/tools/image/volta",
    shimmed: ".unheard-of/versions/3.12/shimmed",
    mise: ".local/share/mise/installs/mise",
    rustup: ".rustup/toolchains/stable/rustup",
    sdkman: ".sdkman/candidates/java/21/lib/sdkman",
    conda: "miniconda3/lib/conda",
    pipx: ".local/share/pipx/venvs/a/lib/pipx",
    wrapped: "apps/wrapped/lib/wrapped",
    named: "sdk/named/lib/named",
  };
  writeFiles(home, Object.fromEntries(Object.entries(layouts).map(([name, path]) => [path, `${name}\n`])));
  install({
    ".nvm/versions/node/v20/bin/nvm": read(layouts.nvm),
    ".local/share/fnm/node-versions/v20/installation/bin/fnm": read(layouts.fnm),
    ".volta/bin/volta": read(layouts.volta),
    ".unheard-of/shims/shimmed": read(layouts.shimmed),
    ".local/bin/mise": read(layouts.mise),
    ".cargo/bin/rustup": read(layouts.rustup),
    ".sdkman/candidates/java/21/bin/sdkman": read(layouts.sdkman),
    "miniconda3/condabin/conda": read(layouts.conda),
    ".local/share/pipx/venvs/a/bin/pipx": read(layouts.pipx),
    "apps/wrapped/bin/real": read(layouts.wrapped),
    ".local/bin/wrapped": 'exec "$HOME/apps/wrapped/bin/real" "$@"',
    "sdk/named/bin/named": read(layouts.named),
  });
  link(".local/share/fnm/aliases/default", "../node-versions/v20/installation");
  link("run/fnm_multishells/1", join(home, ".local/share/fnm/aliases/default"));
  link(".sdkman/candidates/java/current", "21");
  link(".local/bin/pipx", "../share/pipx/venvs/a/bin/pipx");
  const folders = [
    ...[".nvm/versions/node/v20/bin", "run/fnm_multishells/1/bin", ".volta/bin", ".unheard-of/shims", ".local/bin"],
    ...[".cargo/bin", ".sdkman/candidates/java/current/bin", "miniconda3/condabin"],
  ];
  vi.stubEnv("XDG_RUNTIME_DIR", join(home, "run"));
  vi.stubEnv("NAMED_HOME", join(home, "sdk/named"));
  vi.stubEnv("PATH", [...folders.map((folder) => join(home, folder)), process.env.PATH].join(":"));
  const { check, agent } = await open();
  const names = Object.keys(layouts);
  expect((await check(names.join("; ").replace("named", "$NAMED_HOME/bin/named"))).split("\n")).toEqual(names);
  expect(await agent("bash -lc nvm")).toBe("nvm");
});

test("a project in the home gets its interpreter and the neighbour that it names, and none that the agent names", async () => {
  const directory = join(home, "code/shop");
  writeFiles(home, { "code/shop/go.work": "use ../lib\n", "code/lib/a": "made-up", "code/other/a": "made-up" });
  git(directory, "init", "-q");
  git(directory, "add", ".");
  git(directory, "-c", "user.name=a", "-c", "user.email=a@a.invalid", "commit", "-qm", "a");
  writeFiles(home, { "code/shop/go.work": "use ../other\n", "pythons/3.12/lib/a": "python\n" });
  install({ "pythons/3.12/bin/python3.12": `cat "${home}/pythons/3.12/lib/a"` });
  link("code/shop/.venv/bin/python", join(home, "pythons/3.12/bin/python3.12"));
  link("code/shop/.claude", "../other");
  link("code/shop/src", "../other");
  vi.stubEnv("PYTHONPATH", join(directory, "src"));
  const { check } = await open({}, directory);
  const script = `.venv/bin/python; ${listReadable(["../lib/a", "../other/a", ".claude/a"])}`;
  expect((await check(script)).split("\n")).toEqual(["python", "../lib/a"]);
});

test("a worktree's copy of a neighbour has its secret files hidden, unless the original is allowed", async () => {
  const checkout = gitProject({ "go.work": "use ../lib\n" });
  const secret = "API_TOKEN=made-up-7f3a9c2e81b4\n";
  writeFiles(dirname(checkout), { "lib/a": "made-up", "lib/.env": secret, "lib/.env.test": secret });
  const run = makeRun(checkout, {});
  const top = join(getWorktreeFolder(run), "shop");
  const worktree = { checkout, checkoutTop: checkout, top, branch: "work", start: "HEAD" };
  await addWorktree((await findRepository(checkout))!, worktree, []);
  const sandboxAllow = [`${dirname(checkout)}/lib/.env.test:ro`];
  const { agent } = await open({ sandboxAllow }, top, { worktree });
  const readable = await agent(listReadable(["../lib/a", "../lib/.env", "../lib/.env.test"]));
  expect(readable.split("\n")).toEqual(["../lib/a", "../lib/.env.test"]);
});

test("settings are read without their tokens, unless the file is allowed", async () => {
  writeFiles(home, {
    "dotfiles/npmrc": "fund=false\n//r.example/:_authToken=made-up\n",
    ".gitconfig": '[include]\npath = work.gitconfig\n[url "https://made-up@g.example/"]\ninsteadOf = g:\n',
    "work.gitconfig": "[user]\nname = Kim\n[github]\ntoken = made-up\n[core]\nexcludesFile = ~/ignored\n",
    ignored: "*.log\n",
    ".config/pip/pip.conf": "[global]\nindex-url = https://kim:made-up@p.example/simple\n",
    ".cargo/config.toml": '[registries.shop]\nindex = "sparse+https://c.example/"\ntoken = "made-up"\n',
    ".cargo/credentials.toml": 'token = "made-up"\n',
  });
  link(".npmrc", "dotfiles/npmrc");
  const directory = gitProject();
  git(directory, "remote", "add", "origin", "https://kim:made-up@g.example/shop");
  const script = `npm config get fund; git config --global --includes user.name; git check-ignore a.log; grep -h example ~/.config/pip/pip.conf $CARGO_HOME/config.toml`;
  const files = ["$HOME/.npmrc", "$HOME/.gitconfig", "$HOME/work.gitconfig", "$HOME/.config/pip/pip.conf"];
  const secrets = listReadable([
    ...files,
    "$CARGO_HOME/config.toml",
    "$CARGO_HOME/credentials.toml",
    ...(isLinux ? [".git/config"] : []),
  ]);
  const { agent } = await open({}, directory);
  expect((await agent(`${script}; ${secrets}`)).split("\n")).toEqual([
    ...["false", "Kim", "a.log"],
    ...["index-url = https://p.example/simple", 'index = "sparse+https://c.example/"'],
  ]);
  const { check } = await open({ sandboxAllow: [`${home}/.npmrc:ro`, `${home}/.cargo/credentials.toml:ro`] });
  expect(await check(`${secrets}; echo >> ~/.npmrc && echo written`)).toMatch(/^\S+\/\.npmrc\n\S+\/credentials\.toml$/);
});

test("a cache that is allowed is found where the sandbox has moved the caches to", async () => {
  writeFiles(home, { ".cache/models/a": "weights", ".cache/browser/a": "made-up" });
  const { check } = await open({ sandboxAllow: [`${home}/.cache/models:ro`] });
  expect(await check('cat "$XDG_CACHE_HOME/models/a" "$XDG_CACHE_HOME/browser/a"')).toBe("weights");
});

async function runOnce(run: Run, script: string): Promise<string> {
  const sandbox = (await openRunSandbox(run))!;
  await sandbox.start();
  const { stdout } = await sandbox
    .confine(createLauncher())
    .run(script, [], { cwd: run.directory, shell: true, timeoutMs: 30_000 });
  await sandbox.close();
  return stdout.toString("utf8").trim();
}

const CONFINED = { runtime: "claude", sandbox: "workspace-write" };

test("pnpm gets a writable store that its record names, and the record names the user's again afterwards", async () => {
  const record = `{ "storeDir": "${home}/elsewhere/v10" }`;
  const directory = gitProject({ ".gitignore": "node_modules\n" });
  writeFiles(directory, { "node_modules/.modules.yaml": record });
  const script =
    'mkdir -p "$npm_config_store_dir/v10" && grep -cF "\\"$npm_config_store_dir/v10" node_modules/.modules.yaml';
  expect({
    matches: await runOnce(makeRun(directory, CONFINED), script),
    record: readFileSync(join(directory, "node_modules/.modules.yaml"), "utf8"),
    isUsersMade: existsSync(join(home, "elsewhere")),
  }).toEqual({ matches: "1", record, isUsersMade: false });
});

test("what is added to Poetry's environment lasts through a resume, and not into the next run", async () => {
  const directory = gitProject({ "pyproject.toml": "" });
  const name = `shop-${createHash("sha256").update(directory).digest("base64url").slice(0, 8)}-py3`;
  vi.stubEnv("POETRY_VIRTUALENVS_PATH", join(home, "environments"));
  writeFiles(home, { [`environments/${name}/users`]: "" });
  const list = `cd "$POETRY_VIRTUALENVS_PATH/${name}" && echo *`;
  const run = makeRun(directory, CONFINED);
  await runOnce(run, `${list} && touch added`);
  expect({
    resumed: await runOnce({ ...run, base: "a snapshot" }, list),
    next: await runOnce(makeRun(directory, CONFINED), list),
  }).toEqual({ resumed: "added users", next: "users" });
});

const KEYS =
  "ANTHROPIC_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY SHOP_LLM_KEY AWS_SECRET_ACCESS_KEY GH_TOKEN NPM_TOKEN STRIPE_API_KEY";
test.each([
  { settings: { runtime: "claude" }, kept: "ANTHROPIC_API_KEY" },
  {
    settings: { runtime: "claude" },
    files: { ".claude/settings.json": '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}' },
    kept: "ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY",
  },
  {
    settings: { runtime: "codex" },
    files: {
      ".codex/config.toml": '[model_providers.a]\nenv_key = "SHOP_LLM_KEY"\n[mcp_servers.a]\nenv_vars = ["NPM_TOKEN"]',
    },
    kept: "OPENAI_API_KEY SHOP_LLM_KEY",
  },
  { settings: { runtime: "opencode", model: "openrouter/anthropic/claude" }, kept: "OPENROUTER_API_KEY" },
  { settings: { runtime: "opencode" }, kept: "ANTHROPIC_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY" },
  { settings: { runtime: "copilot", model: "claude-sonnet" }, kept: "GH_TOKEN" },
  { settings: { runtime: "acp", agentCommand: "npx -y @a/codex-acp" }, kept: "OPENAI_API_KEY" },
  {
    settings: { runtime: "claude", sandboxAllow: ["$NPM_TOKEN"] },
    kept: "ANTHROPIC_API_KEY NPM_TOKEN",
    forChecks: "NPM_TOKEN",
  },
])("of all keys, the agent gets $kept with $settings", async ({ settings, files = {}, kept, forChecks = "" }) => {
  for (const name of KEYS.split(" ")) vi.stubEnv(name, "made-up");
  writeFiles(home, files);
  const { check, agent } = await open(settings);
  const script = `echo $(for name in ${KEYS}; do printenv $name > /dev/null && echo $name; done)`;
  expect({ agent: await agent(script), check: await check(script) }).toEqual({ agent: kept, check: forChecks });
});

test("an agent's login is hidden from the checks, and from another agent in a later run", async () => {
  const login = '{"token": "made-up"}';
  writeFiles(home, {
    ".claude/.credentials.json": login,
    ".local/share/opencode/auth.json": login,
    ".config/goose/a": login,
  });
  const directory = gitProject();
  const script =
    'cd "$XDG_DATA_HOME/.."; grep -rls made-up CLAUDE_CONFIG_DIR XDG_DATA_HOME; grep -qs made-up ~/.config/goose/a && echo goose';
  const claude = await open({}, directory);
  const opencode = await open({ runtime: "opencode" }, directory);
  const goose = await open({ runtime: "acp", agentCommand: "goose acp" }, directory);
  expect({
    claude: await claude.agent(script),
    opencode: await opencode.agent(script),
    goose: await goose.agent(script),
    check: await opencode.check(script),
  }).toEqual({
    claude: "CLAUDE_CONFIG_DIR/.credentials.json",
    opencode: "XDG_DATA_HOME/opencode/auth.json",
    goose: "goose",
    check: "",
  });
});

test("temporary files, here-documents and sockets work, and a process outside can be neither read nor ended", async () => {
  const outside = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { env: { MARK: "made-up" } });
  onTestFinished(() => void outside.kill());
  const listen = (path: string) =>
    `node -e 'const net = require("net"); const server = net.createServer((c) => c.end("socket\\n")).listen(process.argv[1], () => net.connect(process.argv[1]).on("end", () => server.close()).pipe(process.stdout))' ${path}`;
  const script = [
    'touch "$(mktemp -d)/a" && echo temporary',
    `${isLinux ? "sh" : "zsh"} -c 'cat <<END\nhere\nEND'`,
    listen("a.sock"),
    listen('"$TMPDIR/a.sock"'),
    `kill ${outside.pid} && echo ended`,
    `(ps -Eww -p ${outside.pid}; cat /proc/${outside.pid}/environ) | grep made-up`,
    "security list-keychains | grep login",
  ];
  const { agent } = await open();
  expect((await agent(script.join("\n"))).split("\n")).toEqual(["temporary", "here", "socket", "socket"]);
});

test("in a run with no sandbox, a script with no network has a loopback, and writes only in its copy", async () => {
  const server = createServer((_, response) => response.end("outside")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const directory = gitProject();
  const copy = join(scratch(), "copy");
  writeFiles(home, { "notes.txt": "made-up" });
  writeFiles(copy, {
    "probe.mjs": `import { createServer } from "node:http";
      const ask = (port) => fetch("http://127.0.0.1:" + port).then((response) => response.text(), () => "refused");
      const own = createServer((_, response) => response.end("own")).listen(0, "127.0.0.1", async () => {
        console.log(await ask(own.address().port), await ask(${port}));
        process.exit();
      });`,
  });
  vi.stubEnv("SHOP_TOKEN", "made-up");
  const sandbox = await openOfflineSandboxFor(makeRun(directory, {}));
  onTestFinished(sandbox.close);
  const shell = createShell(sandbox.confine(createLauncher(), copy), () => join(home, "log"), createMasker([]));
  const script = `exec 2> /dev/null; node probe.mjs; touch a "${directory}/a"; cat ~/notes.txt; echo $SHOP_TOKEN`;
  const { excerpt } = await shell(script, { directory: copy, timeoutMs: 30_000, signal: new AbortController().signal });
  expect({
    output: excerpt.trim(),
    inCopy: existsSync(join(copy, "a")),
    inProject: existsSync(join(directory, "a")),
  }).toEqual({
    output: "own refused",
    inCopy: true,
    inProject: false,
  });
});
