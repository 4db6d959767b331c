// Loaded at the plugin's launch, so it stands apart from the run's schemas.
import type { Run } from "./run.ts";

/** The folder that the user started the run in. */
export const getCheckout = ({ worktree, directory }: Run): string => worktree?.checkout ?? directory;
