import type { Shell, TestShell } from "../../checks/ports.ts";

/**
 * Runs a check through `shell`, and takes the list of its tests. `env` is the environment that `shell` gives its
 * commands. Messages in the list are masked with `mask`.
 */
export function createTestShell(shell: Shell, env: NodeJS.ProcessEnv, mask: (text: string) => string): TestShell {
  return async (command, options) => {
    const { runWithLedger } = await import("./run.ts");
    return runWithLedger({ shell, env, mask }, command, options);
  };
}
