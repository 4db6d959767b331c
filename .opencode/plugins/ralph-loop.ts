// Loads the plugin from its source when this repository is opened in OpenCode.
export { default } from "../../src/index.ts";
