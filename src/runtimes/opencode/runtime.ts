import { isConfined } from "../../core/settings.ts";
import { InputError } from "../../lib/errors.ts";
import { NO_SANDBOX_HERE, OWN_SERVER, type Runtime } from "../runtime.ts";
import { splitModel } from "./model.ts";

export const opencode: Runtime = {
  title: "OpenCode",
  command: "opencode",
  npmPackage: "opencode-ai",
  reportsPrice: true,
  hasSandbox: false,
  hasAgents: true,
  hasServer: true,
  reportsTokens: true,
  hasReadOnlyMode: true,
  takesCommand: false,
  checkModelName: splitModel,
  lookUpModels: async (opening) => (await import("./models.ts")).lookUpModels(opening),
  stateFolders: async () => (await import("./state.ts")).listStateFolders(),
  async open(opening) {
    const { inside, run } = opening;
    if (isConfined(run.settings) && (inside || run.settings.attach))
      throw new InputError(`${NO_SANDBOX_HERE}. ${OWN_SERVER}`);
    return inside && !run.settings.attach ? inside(run) : (await import("./connect.ts")).connectOpenCode(opening);
  },
};
