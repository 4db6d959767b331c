import * as z from "zod";
import { namedModels } from "../../core/models.ts";
import { InputError } from "../../lib/errors.ts";
import { someOf } from "../../lib/text.ts";
import type { Opening } from "../runtime.ts";
import { whenReady } from "./host.ts";
import { type Server, serverFor } from "./server.ts";
import { sourceOn } from "./stored.ts";

const providersSchema = z.object({
  providers: z.array(z.object({ id: z.string(), models: z.record(z.string(), z.unknown()) })),
});
const modelsSchema = z.object({ data: z.array(z.object({ id: z.string(), providerID: z.string() })) });
const configSchema = z.object({ model: z.string().optional() });
const modelNameSchema = z.union([
  z.string(),
  z.object({ providerID: z.string(), model: z.string() }).transform((m) => `${m.providerID}/${m.model}`),
]);
/** OpenCode 2 lists its sources of settings, the strongest last. */
const sourcesSchema = z.array(z.object({ info: z.object({ model: modelNameSchema.optional() }).optional() }));

/** As provider/model: the models of the providers that are set up in a project, and the one that its config names. */
async function modelsOf(server: Server, directory: string): Promise<{ available: string[]; configured?: string }> {
  const source = await sourceOn(server);
  const where = `${source.generation === 1 ? "directory" : "location[directory]"}=${encodeURIComponent(directory)}`;
  const get = (path: string): Promise<unknown> => whenReady(directory, () => source.get(`${path}?${where}`));
  if (source.generation === 1) {
    const { providers } = providersSchema.parse(await get("/config/providers"));
    const available = providers.flatMap(({ id, models }) => Object.keys(models).map((model) => `${id}/${model}`));
    return { available, configured: configSchema.parse(await get("/config")).model };
  }
  // Providers come from plugins, and this is answered once those have loaded.
  await get("/api/agent");
  const available = modelsSchema.parse(await get("/api/model")).data.map(({ providerID, id }) => `${providerID}/${id}`);
  const named = sourcesSchema.parse(await get("/api/config")).flatMap(({ info }) => info?.model ?? []);
  return { available, configured: named.at(-1) };
}

export async function lookUpModels(opening: Opening): Promise<string> {
  const { settings } = opening.run;
  const server = await serverFor(opening);
  const { available, configured } = await modelsOf(server, opening.run.directory).finally(server.close);
  if (available.length === 0) throw new Error("OpenCode has no model provider. Add one with `opencode auth login`.");
  const wanted = namedModels({ ...settings, model: settings.model ?? configured });
  // OpenCode 2 writes a variant after the name.
  const missing = wanted.filter((name) => !available.includes(name.replace(/#.*/, "")));
  if (missing.length > 0)
    throw new InputError(
      `OpenCode has no model ${someOf(missing)}. Pick one from \`opencode models\`, or log in to its provider.`,
    );
  return wanted.join(", ") || "OpenCode's own choice";
}
