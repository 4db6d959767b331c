import type { Runtime } from "../runtime.ts";
import { expectProfile, PROFILES, type Profile, UNKNOWN_AGENT } from "./profiles.ts";

function toRuntime(profile: Profile): Runtime {
  const { title, command, npmPackage, reportsPrice, tokens } = profile;
  return {
    title,
    command,
    npmPackage,
    reportsPrice,
    reportsTokens: tokens && true,
    hasSandbox: false,
    hasAgents: false,
    hasServer: false,
    takesCommand: true,
    hasReadOnlyMode: false,
    stateFolders: (settings) => expectProfile(profile, settings).stateFolders(settings),
    open: async (opening) => (await import("./agent.ts")).openAcpAgent(profile, opening),
  };
}

export const ACP_RUNTIMES: Record<string, Runtime> = {
  ...Object.fromEntries(Object.entries(PROFILES).map(([name, profile]) => [name, toRuntime(profile)])),
  acp: { ...toRuntime(UNKNOWN_AGENT), title: "Any ACP agent" },
};
