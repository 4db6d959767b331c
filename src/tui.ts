import type { TuiPluginModule } from "@opencode-ai/plugin/tui";
import { tui } from "./hosts/opencode1/tui.ts";
import { setup } from "./hosts/opencode2/tui.ts";

/** OpenCode 1 calls `tui`, and OpenCode 2 `setup`. */
export default { id: "ralphproof", tui, setup } satisfies TuiPluginModule & { setup: unknown };
