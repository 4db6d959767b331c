import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

/** Starts the executable of the package at `root`. */
export function spawnRalph(root: string, env: Record<string, string>, cwd: string, args: string[], input = "") {
  const child = spawn(process.execPath, [join(root, "dist/bin.cjs"), ...args], { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => undefined).end(input);
  const ended = once(child, "close").then(([code]) => ({
    code,
    ...output,
    get json() {
      return JSON.parse(output.stdout);
    },
  }));
  return { child, output, ended };
}
