import * as z from "zod";
import { listNamedModels } from "../../core/models.ts";
import type { Run } from "../../core/run.ts";
import { findBlindBudget, refuseBlindBudget } from "../../core/uncounted.ts";
import { InputError } from "../../lib/errors.ts";
import { listSome } from "../../lib/text.ts";
import type { Opening } from "../runtime.ts";
import { retryUntilReady } from "./host.ts";
import { openServer, type Server } from "./server.ts";
import { openSessionSource } from "./stored.ts";

const priceSchema = z
  .object({ input: z.number(), output: z.number() })
  .transform(({ input, output }) => input + output > 0)
  .catch(true);
const providersSchema = z.object({
  providers: z.array(
    z.object({ id: z.string(), models: z.record(z.string(), z.object({ cost: priceSchema.optional() })) }),
  ),
});
/** OpenCode 2 has a price for each size of context. */
const modelsSchema = z.object({
  data: z.array(z.object({ id: z.string(), providerID: z.string(), cost: z.array(priceSchema).default([]) })),
});
const agentSchema = z.object({ mode: z.string(), hidden: z.boolean().nullish(), model: z.unknown().optional() });
const agentsSchema = z.union([
  z.array(agentSchema),
  z.object({ data: z.array(agentSchema) }).transform(({ data }) => data),
]);
const configSchema = z.object({ model: z.string().optional() });
const modelNameSchema = z.union([
  z.string(),
  z.object({ providerID: z.string(), model: z.string() }).transform((m) => `${m.providerID}/${m.model}`),
]);
/** OpenCode 2 lists its sources of settings, the strongest last. */
const sourcesSchema = z.array(z.object({ info: z.object({ model: modelNameSchema.optional() }).optional() }));

interface Catalogue {
  /** Whether each model of the providers that are set up has a price, by provider/model. */
  isPriced: Map<string, boolean>;
  /** The model that the project's config names. */
  configured: string | undefined;
  /** Some agent that can be the worker names a model of its own, which then beats the config's. */
  hasAgentModel: boolean;
}

async function readCatalogue(server: Server, directory: string): Promise<Catalogue> {
  const source = await openSessionSource(server);
  const where = `${source.generation === 1 ? "directory" : "location[directory]"}=${encodeURIComponent(directory)}`;
  const get = (path: string): Promise<unknown> => retryUntilReady(directory, () => source.get(`${path}?${where}`));
  // OpenCode 2's providers come from plugins, and this is answered once those have loaded.
  const agents = agentsSchema.parse(await get(source.generation === 1 ? "/agent" : "/api/agent"));
  const hasAgentModel = agents.some(({ mode, hidden, model }) => mode !== "subagent" && !hidden && model);
  const isPriced = new Map<string, boolean>();
  if (source.generation === 1) {
    for (const { id, models } of providersSchema.parse(await get("/config/providers")).providers)
      for (const [name, { cost = false }] of Object.entries(models)) isPriced.set(`${id}/${name}`, cost);
    return { isPriced, hasAgentModel, configured: configSchema.parse(await get("/config")).model };
  }
  for (const { providerID, id, cost } of modelsSchema.parse(await get("/api/model")).data)
    isPriced.set(`${providerID}/${id}`, cost.includes(true));
  const named = sourcesSchema.parse(await get("/api/config")).flatMap(({ info }) => info?.model ?? []);
  return { isPriced, hasAgentModel, configured: named.at(-1) };
}

/** OpenCode 2 writes a variant after the name. */
const dropVariant = (name: string): string => name.replace(/#.*/, "");

export async function lookUpModels(opening: Opening): Promise<string> {
  const { settings } = opening.run;
  const server = await openServer(opening);
  const { isPriced, configured } = await readCatalogue(server, opening.run.directory).finally(server.close);
  if (isPriced.size === 0) throw new Error("OpenCode has no model provider. Add one with `opencode auth login`.");
  const wanted = listNamedModels({ ...settings, model: settings.model ?? configured });
  const missing = wanted.filter((name) => !isPriced.has(dropVariant(name)));
  if (missing.length > 0)
    throw new InputError(
      `OpenCode has no model ${listSome(missing)}. Pick one from \`opencode models\`, or log in to its provider.`,
    );
  return wanted.join(", ") || "OpenCode's own choice";
}

/**
 * Refuses a --max-cost that one of the run's models would escape. A model that cannot be foreseen pauses the run later.
 */
export async function refuseUnpricedModels(server: Server, { settings, directory }: Run): Promise<void> {
  if (!findBlindBudget(settings, ["price"])?.remedy) return;
  const { isPriced, configured, hasAgentModel } = await readCatalogue(server, directory);
  const model = settings.model ?? (hasAgentModel ? undefined : configured);
  const unpriced = listNamedModels({ ...settings, model }).find((name) => isPriced.get(dropVariant(name)) === false);
  if (unpriced) refuseBlindBudget(settings, unpriced, ["price"]);
  if (isPriced.size > 0 && ![...isPriced.values()].includes(true))
    refuseBlindBudget(settings, "each of OpenCode's models", ["price"]);
}
