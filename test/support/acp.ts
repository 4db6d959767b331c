// Scratch homes whose agents know only the scripted model, with their updates and telemetry off.
import { delimiter, join } from "node:path";
import { claudeEnv } from "./claude.ts";
import { codexEnv } from "./codex.ts";
import { writeFiles } from "./files.ts";
import { scratchEnv } from "./opencode.ts";
import { program } from "./programs.ts";

const QUIET = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

export function qwenEnv(modelUrl: string): Record<string, string> {
  const env = scratchEnv([join(program("qwen"), ".bin")]);
  const settings = {
    ...QUIET,
    memory: { enableManagedAutoMemory: false },
    model: { generationConfig: { maxRetries: 0 } },
  };
  writeFiles(env.HOME, { ".qwen/settings.json": JSON.stringify(settings) });
  return { ...env, OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: "none", OPENAI_MODEL: "main" };
}

export function geminiEnv(modelUrl: string): Record<string, string> {
  const env = scratchEnv([join(program("gemini"), ".bin")]);
  writeFiles(env.HOME, {
    ".gemini/settings.json": JSON.stringify({ ...QUIET, model: { skipNextSpeakerCheck: true } }),
  });
  return { ...env, GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: "none", GEMINI_MODEL: "main" };
}

export function copilotEnv(modelUrl: string): Record<string, string> {
  const env = scratchEnv([join(program("copilot"), ".bin")]);
  const offline = { COPILOT_OFFLINE: "true", COPILOT_AUTO_UPDATE: "false" };
  return { ...env, ...offline, COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`, COPILOT_MODEL: "main" };
}

/** Each adapter brings its own copy of the agent, and needs Node 22. */
function addAdapter(name: string, env: Record<string, string>): Record<string, string> {
  const folders = [join(program(name), ".bin"), join(program("node-24"), "node/bin")];
  return { ...env, PATH: [...folders, env.PATH].join(delimiter) };
}

export const claudeAcpEnv = (modelUrl: string) => addAdapter("claude-acp", claudeEnv(modelUrl));

export const codexAcpEnv = (modelUrl: string) => addAdapter("codex-acp", codexEnv(modelUrl));
