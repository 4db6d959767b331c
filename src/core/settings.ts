import * as z from "zod";

export const DEFAULT_RUNTIME = "opencode";
export const SANDBOXES = ["read-only", "workspace-write", "danger-full-access"] as const;
export const DEFAULT_MAX = 20;
const MINUTE = 60_000;

/** The settings in force for a run. Durations are in milliseconds. */
export const settingsSchema = z.object({
  max: z.number().optional(),
  promise: z.string().default("DONE"),
  /** The command whose number is the goal. */
  minimize: z.string().optional(),
  maximize: z.string().optional(),
  metric: z.string().optional(),
  /** A value, or a change from the start such as "10%". */
  target: z.union([z.number(), z.string()]).optional(),
  verify: z.array(z.string()).default([]),
  /** False for --no-verify. */
  check: z.boolean().default(true),
  /** False for --no-detect. */
  detect: z.boolean().default(true),
  /** When absent, only a command that was detected may have them. */
  knownFailures: z.boolean().optional(),
  requireTests: z.boolean().optional(),
  /** 0 is never. When absent, it depends on how long the checks take. */
  checkEvery: z.number().optional(),
  review: z.boolean().default(true),
  /** False for --no-probes. */
  probes: z.boolean().default(true),
  maxReviews: z.number().default(5),
  protect: z.array(z.string()).default([]),
  allowTestChanges: z.boolean().default(false),
  fresh: z.boolean().default(false),
  maxCost: z.number().optional(),
  maxTokens: z.number().optional(),
  maxTime: z.number().optional(),
  turnTimeout: z.number().default(30 * MINUTE),
  silenceTimeout: z.number().default(5 * MINUTE),
  verifyTimeout: z.number().default(10 * MINUTE),
  askTimeout: z.number().default(2 * MINUTE),
  state: z.boolean().default(true),
  stateFile: z.string().optional(),
  model: z.string().optional(),
  reviewModel: z.string().optional(),
  lightModel: z.string().optional(),
  fallbackModels: z.array(z.string()).default([]),
  escalateModel: z.string().optional(),
  agent: z.string().optional(),
  /** A name in runtimes/registry.ts. */
  runtime: z.string().default(DEFAULT_RUNTIME),
  reviewRuntime: z.string().optional(),
  agentCommand: z.string().optional(),
  /** When absent, only the runtime's own sandbox applies, if it has one. */
  sandbox: z.enum(SANDBOXES).optional(),
  sandboxAllow: z.array(z.string()).default([]),
  worktree: z.boolean().default(false),
  attach: z.string().optional(),
  auto: z.boolean().default(false),
  notify: z.string().optional(),
  attempts: z.number().optional(),
  parallel: z.number().default(1),
  setup: z.string().optional(),
  commit: z.boolean().default(true),
});

export type Settings = z.infer<typeof settingsSchema>;
export type SettingName = keyof Settings;

/** Whether Ralph's own sandbox is on. The other modes are a runtime's. */
export const isConfined = ({ sandbox }: Pick<Settings, "sandbox">): boolean => sandbox === "workspace-write";

/** The mode for a runtime that has a sandbox of its own. */
export const getSandboxMode = ({ sandbox }: Pick<Settings, "sandbox">): (typeof SANDBOXES)[number] =>
  sandbox ?? "workspace-write";
