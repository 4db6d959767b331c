// With each real package manager, an agent in the sandbox adds a package that other parallel stories need.
import { execFileSync, execSync } from "node:child_process";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import type { Launcher } from "../../src/adapters/process/launcher.ts";
import { RUNTIMES } from "../../src/runtimes/registry.ts";
import { passed, story, storyFile } from "../support/backlogs.ts";
import { ECOSYSTEMS, type Ecosystem, installProject, makeEcosystemVariables } from "../support/ecosystems.ts";
import { scratch } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";

let agentsLauncher: Launcher;
RUNTIMES.opencode = {
  ...RUNTIMES.opencode,
  async open({ inside, run, launcher }) {
    agentsLauncher = launcher;
    return inside(run);
  },
};
afterEach(() => void vi.unstubAllEnvs());

const CACHES = ["npm_config_cache", "PNPM_HOME", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR", "UV_CACHE_DIR"].concat([
  "PIP_CACHE_DIR",
  "GOMODCACHE",
  "CARGO_HOME",
]);

/** Gives the user caches of their own, and a function that lists all that is in them. */
function useScratchCaches() {
  const caches = scratch();
  for (const [name, value] of Object.entries(makeEcosystemVariables())) vi.stubEnv(name, value);
  for (const name of CACHES) vi.stubEnv(name, join(caches, name));
  vi.stubEnv("GOFLAGS", "-modcacherw");
  return () => execFileSync("find", [caches, "-printf", "%p %T@\n"], { encoding: "utf8", maxBuffer: 1 << 26 });
}

interface Manager {
  ecosystem: Ecosystem;
  add: string;
  /** Works only with the package. */
  use: string;
  /** What the user runs afterwards. */
  addAnother?: string;
}

const inNode = (name: "npm" | "pnpm" | "yarn" | "bun", add: string, node = "node"): Manager => ({
  ecosystem: ECOSYSTEMS[name],
  add: `${name} ${add} ms@2.1.3`,
  use: `${node} -e 'require("ms")'`,
  addAnother: `${name} ${add} isarray@2.0.5`,
});
const inPython = (name: "uv" | "poetry", run: string): Manager => ({
  ecosystem: ECOSYSTEMS[name],
  add: `${name} add six==1.17.0`,
  use: `${run} python -c 'import six'`,
  addAnother: `${name} add idna==3.10`,
});

const MANAGERS: Record<string, Manager> = {
  npm: inNode("npm", "install"),
  pnpm: inNode("pnpm", "add -w"),
  "pnpm, with its store elsewhere": {
    ...inNode("pnpm", "add -w"),
    ecosystem: { ...ECOSYSTEMS.pnpm, install: 'pnpm install --store-dir "$PNPM_HOME-other"' },
    addAnother: 'pnpm add -w isarray@2.0.5 --store-dir "$PNPM_HOME-other"',
  },
  yarn: inNode("yarn", "add", "yarn node"),
  bun: inNode("bun", "add"),
  uv: inPython("uv", "uv run --no-sync"),
  poetry: inPython("poetry", "poetry run"),
  pip: {
    ecosystem: { ...ECOSYSTEMS.uv, files: { ".gitignore": ".venv\n" }, install: "python3 -m venv .venv" },
    add: ".venv/bin/pip install six==1.17.0 && echo six==1.17.0 > requirements.txt",
    use: ".venv/bin/python -c 'import six'",
    addAnother: ".venv/bin/pip install idna==3.10",
  },
  go: {
    ecosystem: ECOSYSTEMS.go,
    add: "go get github.com/google/uuid@v1.6.0",
    use: "GOPROXY=off go list github.com/google/uuid",
  },
  cargo: {
    ecosystem: ECOSYSTEMS.cargo,
    add: "cargo add fnv@=1.0.7 && cargo fetch",
    use: "cargo check --offline -p fnv",
  },
};

test.each(Object.entries(MANAGERS))(
  "%s",
  async (_, { ecosystem, add, use, addAnother }) => {
    const listCaches = useScratchCaches();
    const needing = (id: string, more = {}) => story(id, { validationCommand: `test -f ${id}.txt && ${use}`, ...more });
    const plan = [needing("a"), story("b"), ...["c", "d"].map((id) => needing(id, { dependsOn: ["a", "b"] }))];
    const directory = installProject(ecosystem, storyFile(...plan));
    const before = listCaches();
    const errors: string[] = [];
    async function worker({ id, sh, directory: cwd }) {
      if (id === "b") await expect.poll(() => passed(directory).length + errors.length, { timeout: 150_000 }).toBe(1);
      sh(`touch ${id}.txt`);
      if (id !== "a") return;
      const { code, stdout, stderr } = await agentsLauncher.run(add, [], { cwd, shell: true, timeoutMs: 120_000 });
      if (code !== 0) errors.push(`${stdout}${stderr}`);
    }
    const flags = "--parallel 2 --attempts 1 --no-review --no-detect --no-state --sandbox workspace-write".split(" ");
    const { run } = await ralph(directory, ["stories", "run", ...flags], { worker });
    const outcomes = run.iterations.map(({ outcome, summary }) => summary || outcome);
    expect({ errors, outcomes }, run.detail + errors.join()).toEqual({
      errors: [],
      outcomes: Array(4).fill("passed"),
    });
    expect(listCaches()).toEqual(before);
    if (addAnother) execSync(`${addAnother} && ${use}`, { cwd: directory, stdio: "pipe" });
  },
  300_000,
);
