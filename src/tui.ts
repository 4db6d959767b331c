import type { TuiPluginModule } from "@opencode-ai/plugin/tui";
import { tui } from "./hosts/opencode1/tui.ts";

export default { id: "ralphproof", tui } satisfies TuiPluginModule;
