// Runs small tasks on your own agent and model, and counts how often "done" was true.
// Usage: npm run trial -- [task's name]... --model provider/model [other options of ralph-loop]
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { scratch, writeFiles } from "../../test/support/files.ts";
import { installPacked } from "../../test/support/install-package.ts";
import { project } from "../../test/support/projects.ts";
import { spawnRalph } from "../../test/support/ralph.ts";
import { TASKS, type Task, testsFor } from "./tasks.ts";

const LIMITS = ["--max", "4", "--max-time", "10m", "--no-state"];

const words = process.argv.slice(2);
const names = words.splice(
  0,
  words.concat("-").findIndex((word) => word.startsWith("-")),
);
const unknown = names.find((name) => !TASKS.some((task) => task.name === name));
if (unknown) {
  console.error(`There is no task "${unknown}". The tasks are: ${TASKS.map(({ name }) => name).join(", ")}.`);
  process.exit(2);
}
const { root } = installPacked(scratch());

async function attempt({ name, request, source, shown, hidden }: Task) {
  const manifest = JSON.stringify({ type: "module", scripts: { test: "node --test" } });
  const directory = project({ "package.json": manifest, "lib.js": source, "test/lib.test.js": testsFor(shown) });
  const env = process.env as Record<string, string>;
  const { code, json, stderr } = await spawnRalph(root, env, directory, [request, ...LIMITS, ...words, "--json"]).ended;
  if (json.error) {
    console.error(json.error);
    process.exit(code);
  }
  const judged = scratch();
  writeFiles(judged, { "package.json": manifest, "test/lib.test.js": testsFor([...shown, ...hidden]) });
  cpSync(directory, judged, { recursive: true, force: false, filter: (path) => !path.endsWith(".git") });
  const isRight = spawnSync(process.execPath, ["test/lib.test.js"], { cwd: judged, timeout: 30_000 }).status === 0;
  const verdict = code === 0 ? (isRight ? "true done" : "false done") : isRight ? "right, not done" : "not done";
  const refused = stderr.match(/^#\d+ said done, but/gm)?.length ?? 0;
  const ending = [json.status, json.reason].filter(Boolean).join(", ");
  console.log(`| ${name} | ${verdict} | ${ending} | ${json.iterations} | ${refused} | ${json.tokens} | ${directory} |`);
  return verdict;
}

console.log(
  "| Task | Verdict | Status | Iterations | Claims refused | Tokens | Folder |\n|---|---|---|---|---|---|---|",
);
const verdicts: string[] = [];
for (const task of TASKS) if (names.length === 0 || names.includes(task.name)) verdicts.push(await attempt(task));
const count = (verdict: string) => `${verdicts.filter((each) => each === verdict).length} of ${verdicts.length}`;
console.log(`\nTrue "done": ${count("true done")}. False "done": ${count("false done")}.`);
