import { join } from "node:path";
import { writeFiles } from "./files.ts";
import { scratchEnv } from "./opencode.ts";
import { program } from "./programs.ts";

/** A scratch home whose Codex knows only the scripted model and does not retry. Codex reports no prices. */
export function codexEnv(modelUrl: string): Record<string, string> {
  const env = scratchEnv([join(program("codex"), ".bin")]);
  const CODEX_HOME = join(env.HOME, ".codex");
  writeFiles(CODEX_HOME, {
    "config.toml": `model = "main"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false
model_catalog_lookup = false

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  });
  return { ...env, CODEX_HOME, MOCK_API_KEY: "none" };
}
