import type { Figure, Kit } from "./kit.ts";

/** A part gives rows for the table of results, or the text of a table of its own. */
type Part = (kit: Kit) => Promise<Figure[] | string>;

/** Each is loaded only when it runs, so that one which cannot be loaded fails alone. */
export const PARTS: Record<string, () => Promise<Part>> = {
  gap: async () => (await import("./turns.ts")).gap,
  first: async () => (await import("./first.ts")).first,
  night: async () => (await import("./turns.ts")).night,
  long: async () => (await import("./turns.ts")).longRun,
  idle: async () => (await import("./idle.ts")).idle,
  status: async () => (await import("./idle.ts")).status,
  checkpoint: async () => (await import("./scale.ts")).checkpoint,
  parallel: async () => (await import("./scale.ts")).parallel,
  backlog: async () => (await import("./scale.ts")).backlog,
  built: async () => (await import("./built.ts")).built,
  records: async () => (await import("./records.ts")).records,
  plans: async () => (await import("./plans.ts")).plans,
  files: async () => (await import("./files.ts")).manyFiles,
  large: async () => (await import("./files.ts")).largeFile,
  proof: async () => (await import("./proof.ts")).proof,
  probes: async () => (await import("./probes.ts")).probes,
  // This comes last, as it has a table of its own.
  gains: async () => (await import("./gains.ts")).gains,
};
