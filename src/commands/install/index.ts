import { InputError } from "../../lib/errors.ts";
import { joinLines } from "../../views/units.ts";
import type { Handler } from "../command.ts";
import type { Options } from "../options.ts";
import type { Installer } from "./installer.ts";
import { createOpenCodeInstaller, getConfigFolder } from "./opencode.ts";

/** The hosts besides OpenCode. */
const INSTALLERS: Record<string, (folder: string) => Installer | Promise<Installer>> = {
  claude: async () => (await import("./claude.ts")).claude,
  codex: async () => (await import("./codex.ts")).codex,
  openclaw: async () => (await import("./openclaw.ts")).openclaw,
};

async function loadInstaller({ host = "opencode", project = false }: Options, directory: string): Promise<Installer> {
  const installer = await (INSTALLERS[host] ?? createOpenCodeInstaller)(getConfigFolder(directory, project));
  if (!project || installer.folder) return installer;
  throw new InputError(`--project is only for OpenCode. Leave it out to set up ${host} for all projects.`);
}

export const install: Handler = async ({ options }, { directory }) => {
  const installer = await loadInstaller(options, directory);
  const files = installer.install();
  return {
    text: joinLines(`Registered ralphproof in ${files.join(" and ")}.`, installer.note?.(), installer.next),
    json: { host: options.host ?? "opencode", files },
  };
};

export const uninstall: Handler = async ({ options }, { directory }) => {
  const { host = "opencode" } = options;
  const installer = await loadInstaller(options, directory);
  const files = installer.uninstall();
  const text =
    files.length > 0
      ? `Removed ralphproof from ${files.join(" and ")}. Run records are kept.`
      : `ralphproof is not registered in ${installer.folder ?? host}.`;
  return { text: joinLines(text, installer.note?.()), json: { host, files } };
};
