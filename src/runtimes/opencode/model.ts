import { InputError } from "../../lib/errors.ts";

/** A model's own name may hold slashes too. */
export function splitModel(name: string): { providerID: string; modelID: string } {
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  if (providerID && modelID) return { providerID, modelID };
  throw new InputError(`OpenCode names a model as provider/model, not "${name}". \`opencode models\` lists them.`);
}
