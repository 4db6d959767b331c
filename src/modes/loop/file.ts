import { join } from "node:path";

/** In a file of its own, because plugins need it at launch and must load little. */
export const locateDefaultControlFile = (directory: string): string =>
  join(directory, ".opencode", "ralph-loop.local.md");
