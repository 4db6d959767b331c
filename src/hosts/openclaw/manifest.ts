import { OPTIONS } from "../../commands/options.ts";
import { TOOLS } from "../../commands/tools/index.ts";
import { DEFAULT_MAX, SANDBOXES } from "../../core/settings.ts";
import { RUNTIMES } from "../../runtimes/registry.ts";
import { PLUGIN } from "./identity.ts";

/** What is shipped as openclaw.plugin.json. OpenClaw drops any tool that it does not name. */
export function buildOpenClawManifest(): object {
  const properties = {
    model: { type: "string", description: "The workers' model. Default: the runtime's own choice." },
    maxIterations: { type: "integer", minimum: 1, default: DEFAULT_MAX, description: "Attempts for one ralph_loop." },
    sandbox: { type: "string", enum: SANDBOXES, default: "workspace-write", description: OPTIONS.sandbox.help },
    autoCommit: { type: "boolean", default: true, description: "Commit each story that passes." },
    debug: { type: "boolean", default: false, description: "Log each call and each job's notices." },
    runtime: { type: "string", enum: Object.keys(RUNTIMES), default: "codex", description: "Who works." },
  };
  return {
    ...PLUGIN,
    activation: { onStartup: true },
    contracts: { tools: TOOLS.map(({ name }) => name) },
    // The coding profile already has a shell. Narrower ones must name the tools.
    toolMetadata: Object.fromEntries(TOOLS.map(({ name }) => [name, { profiles: ["coding"] }])),
    configSchema: { type: "object", additionalProperties: false, properties },
  };
}
