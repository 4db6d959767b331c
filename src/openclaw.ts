import { PLUGIN } from "./hosts/openclaw/identity.ts";
import { register } from "./hosts/openclaw/plugin.ts";

export default { ...PLUGIN, register };
