import { createRequire } from "node:module";

interface Libraries {
  "cross-spawn": typeof import("cross-spawn");
  "fast-xml-parser": typeof import("fast-xml-parser");
  "gray-matter": typeof import("gray-matter");
  "jsonc-parser": typeof import("jsonc-parser");
  "markdown-it": typeof import("markdown-it").default;
  "smol-toml": typeof import("smol-toml");
  "tap-parser": typeof import("tap-parser");
  yaml: typeof import("yaml");
}

/**
 * Loads a library when it is first needed, so that `ralph-loop status`, the plugin's launch and a run's start do not
 * wait for it. `import()` would make every caller asynchronous.
 */
export function load<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return createRequire(import.meta.url)(name);
}
