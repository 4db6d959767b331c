// Checks run outside Codex's sandbox and the agent's commands inside it, so a check can fail for the agent alone.

const SECTION = "under [sandbox_workspace_write] in Codex's config.toml";

/** How common tools report what the sandbox denies. `.git` is read-only by design, and the run does the committing. */
const DENIALS: [RegExp, string][] = [
  [
    /\b(?:listen|connect|bind) EPERM|\b(?:socket|bind|listen|connect|dial)\b[\s\S]{0,200}operation not permitted/i,
    `Codex's sandbox kept a command off the network, loopback included. A check that needs it fails for the agent only. Set network_access = true ${SECTION}.`,
  ],
  [
    /^(?!.*\.git\b).*(?:Read-only file system|[/\\](?:\.cache|Caches|\.npm)\b.*operation not permitted)/im,
    `Codex's sandbox kept a command from writing outside the project, as in ~/.cache. A check that does so fails for the agent only. Add the folder to writable_roots ${SECTION}.`,
  ],
];

/** What to tell the user, if a command's output shows that the `workspace-write` sandbox was in its way. */
export function findSandboxWarnings(output: string): string[] {
  return DENIALS.filter(([pattern]) => pattern.test(output)).map(([, warning]) => warning);
}

/** For the agent, who would otherwise work round the sandbox in the project's code, or give up. */
export const SANDBOX_NOTE =
  "Your commands run in a sandbox, which may deny the network, loopback included, and writing outside the project. The checks are run outside it after your turn. If one fails for that reason alone, do not change the project to get round it, and do not report that you are blocked.";
