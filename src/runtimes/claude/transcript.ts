// Claude Code keeps each session in $CLAUDE_CONFIG_DIR/projects/<folder's name>/<id>.jsonl.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { listFolder } from "../../adapters/disk/files.ts";
import { getClaudeFolder } from "../../adapters/disk/folders.ts";
import type { Usage } from "../../core/turn.ts";
import { parseJson } from "../../lib/json.ts";
import { readLines } from "../file-lines.ts";

/** A session's spending over all its turns, subagents included. */
export interface Totals extends Usage {
  /** For a model that it does not know, Claude Code charges another model's prices. */
  guessed: boolean;
}

export const NO_TOTALS: Totals = { cost: 0, tokens: 0, guessed: false };

const count = z.number().catch(0);
export const ModelUsage = z
  .record(
    z.string(),
    z.object({
      inputTokens: count,
      outputTokens: count,
      cacheReadInputTokens: count,
      cacheCreationInputTokens: count,
      costUSD: count,
      costBasis: z.string().optional(),
    }),
  )
  .transform((models) => {
    const totals = { ...NO_TOTALS };
    for (const model of Object.values(models)) {
      totals.cost += model.costUSD;
      totals.tokens += model.inputTokens + model.outputTokens;
      totals.tokens += model.cacheReadInputTokens + model.cacheCreationInputTokens;
      totals.guessed ||= model.costBasis === "unknown";
    }
    return totals;
  });

const CostState = z.object({
  type: z.literal("cost-state"),
  modelUsage: ModelUsage,
  hasUnknownModelCost: z.boolean().default(false),
});

export function findTranscript(env: NodeJS.ProcessEnv, directory: string, id: string): string | undefined {
  const projects = resolve(directory, getClaudeFolder(env), "projects");
  return listFolder(projects)
    .map((project) => join(projects, project, `${id}.jsonl`))
    .find((file) => existsSync(file));
}

/** The totals that Claude Code stored when it last left, even on SIGTERM. A resumed session counts on from them. */
export function readStoredTotals(file: string | undefined): Totals {
  let totals = NO_TOTALS;
  for (const line of file ? readLines(file) : []) {
    const state = line.includes('"cost-state"') ? parseJson(CostState, line) : undefined;
    if (state) totals = { ...state.modelUsage, guessed: state.hasUnknownModelCost };
  }
  return totals;
}
