import type { PluginModule } from "@opencode-ai/plugin";
import { server } from "./hosts/opencode1/plugin.ts";
import { setup } from "./hosts/opencode2/plugin.ts";

/** OpenCode 1 calls `server`, and OpenCode 2 `setup`. */
export default { id: "ralphproof", server, setup } satisfies PluginModule & { setup: unknown };
