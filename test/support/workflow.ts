// Runs the steps of a GitHub workflow or action as scripts, as its runner does.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { scratch, writeFiles } from "./files.ts";
import { read } from "./projects.ts";

/** `values` has what each `${{ … }}` stands for. The steps' own outputs are added to it. */
export async function runSteps(steps, directory: string, env: object, values: Record<string, string>) {
  const folder = scratch();
  const filled = (text: unknown) =>
    String(text).replace(
      /\$\{\{ (.*?) \}\}/g,
      (_, names) =>
        names
          .split(" || ")
          .map((name) => values[name])
          .find(Boolean) ?? "",
    );
  let [log, code] = ["", 0];
  for (const step of steps.filter(({ run }) => run)) {
    if (code !== 0 && !step.if) continue;
    writeFiles(folder, { output: "", "step.sh": filled(step.run) });
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, filled(value)]);
    const files = { GITHUB_OUTPUT: join(folder, "output"), GITHUB_STEP_SUMMARY: join(folder, "summary") };
    const cwd = filled(step["working-directory"] ?? ".").replace(/^(?!\/)/, `${directory}/`);
    const options = { cwd, env: { GITHUB_ACTIONS: "true", ...env, ...files, ...Object.fromEntries(own) } };
    await new Promise<void>((resolve) =>
      execFile("bash", ["-eo", "pipefail", join(folder, "step.sh")], options, (error, stdout, stderr) => {
        log += stdout + stderr;
        code ||= Number(error?.code ?? 0);
        resolve();
      }).stdin?.end(),
    );
    for (const [, name, value] of read(folder, "output")!.matchAll(/^(\w+)=(.*)/gm))
      values[`steps.${step.id}.outputs.${name}`] = value;
  }
  return { code, log, summary: read(folder, "summary") ?? "", values };
}
