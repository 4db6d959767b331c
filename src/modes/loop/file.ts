import { join } from "node:path";

/** By itself, as plugins need it at launch. */
export const defaultControlFile = (directory: string): string => join(directory, ".opencode", "ralph-loop.local.md");
