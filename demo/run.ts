import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { tryOfflineBackend } from "../src/adapters/sandbox/backend.ts";
import { startModel } from "../test/support/model/server.ts";
import { opencodeEnv, opencodePath } from "../test/support/opencode.ts";
import { repository } from "../test/support/programs.ts";
import { project } from "../test/support/projects.ts";
import { demoScript } from "./script.ts";

const options = process.argv.slice(2);
const ownModel = options.some((option) => /^--model(=|$)/.test(option));
const files = ["package.json", "slug.js", "test/slug.test.js"];
const directory = project(
  Object.fromEntries(files.map((name) => [name, readFileSync(join(repository, "demo/project", name), "utf8")])),
);

console.log(
  ownModel
    ? "Demo on YOUR model, with your OpenCode settings and keys. It spends real tokens."
    : "Demo on a SCRIPTED model: OpenCode, the tests, the probes and the loop are real, the agent's replies are not.\nFor a real one: npm run demo -- --model provider/model",
);
console.log(`The first run downloads OpenCode into .cache/. The project is in ${directory}\n`);

const model = ownModel ? undefined : await startModel(demoScript);
// The user's own OpenCode comes first; the pinned one serves those who have none.
const env = model
  ? opencodeEnv(model.url)
  : { ...process.env, PATH: [process.env.PATH, ...opencodePath(1)].join(delimiter) };
// Where there is no sandbox, probes run only with --auto. A real model gets that only from its user.
if (model && (await tryOfflineBackend(directory))) options.push("--auto");
console.log(`$ ralph-loop "Fix the failing tests" --verify "npm test" --max 8 ${options.join(" ")}`.trimEnd());
const args = ["Fix the failing tests", "--verify", "npm test", "--max", "8", "--no-state", ...options];
const ralph = spawn(process.execPath, [join(repository, "dist/bin.cjs"), ...args], {
  cwd: directory,
  env: { ...env, TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR },
  stdio: "inherit",
});
// Ctrl-C reaches the loop too, which pauses and reports.
process.on("SIGINT", () => undefined);
[process.exitCode] = await once(ralph, "exit");
model?.close();
if (model) rmSync(env.HOME as string, { recursive: true, force: true });
