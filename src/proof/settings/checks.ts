import type { ChangeToRead } from "../change.ts";
import { collectChangedPaths, indexVersions, type ProjectVersion, type Sides } from "./project.ts";
import { followCommand, type Reach, type ScriptStep } from "./scripts/follow.ts";
import { readPackage } from "./scripts/package-scripts.ts";
import { findRole } from "./scripts/roles.ts";
import { listTasks, TASK_RUNNERS } from "./scripts/tasks.ts";

/** A change, with what its checks run before and after it. */
export interface FollowedChecks {
  projects: Sides<ProjectVersion>;
  changed: ReadonlySet<string>;
  /** What each command reaches. */
  reaches: Sides<Reach>[];
  /** The steps of all commands. */
  steps: Sides<ScriptStep[]>;
  /** True if no command was given, or one runs a program that may start any tool. */
  mayRunAnything: boolean;
}

const USUAL_COMMANDS: [file: RegExp, command: string][] = [
  [/^(?:pyproject\.toml|pytest\.ini|setup\.(?:cfg|py)|tox\.ini|conftest\.py)$/, "python3 -m pytest"],
  [/^go\.mod$/, "go test ./..."],
  [/^Cargo\.toml$/, "cargo test"],
  [/^pom\.xml$/, "mvn test"],
  [/^build\.gradle(?:\.kts)?$/, "gradle test"],
];

/** The project's usual test commands, which stand in when no check is given. */
async function listUsualCommands(project: ProjectVersion): Promise<string[]> {
  const commands: string[] = [];
  if ((await readPackage(project, ".")).scripts.has("test")) commands.push("npm test");
  if ((await listTasks(TASK_RUNNERS.make, ".", project)).has("test")) commands.push("make test");
  for (const [file, command] of USUAL_COMMANDS)
    if (project.listNamesIn(".").some((name) => file.test(name))) commands.push(command);
  return commands;
}

export async function followChecks(change: ChangeToRead): Promise<FollowedChecks> {
  const projects = await indexVersions(change);
  const commands = change.commands.length > 0 ? change.commands : await listUsualCommands(projects.before);
  const reaches = await Promise.all(
    commands.map(async (command) => ({
      before: await followCommand(command, projects.before),
      after: await followCommand(command, projects.after),
    })),
  );
  const steps = {
    before: reaches.flatMap(({ before }) => before.steps),
    after: reaches.flatMap(({ after }) => after.steps),
  };
  const mayRunAnything = change.commands.length === 0 || steps.after.some((step) => findRole(step) === "unknown");
  return { projects, changed: collectChangedPaths(change), reaches, steps, mayRunAnything };
}
