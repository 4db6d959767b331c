import type { PluginModule } from "@opencode-ai/plugin";
import { server } from "./hosts/opencode1/plugin.ts";

export default { id: "ralphproof", server } satisfies PluginModule;
