import { InputError } from "../../core/errors.ts";
import type { Handler } from "../command.ts";
import { configFolder, register, unregister } from "./opencode.ts";

export const install: Handler = async ({ options }, host) => {
  if (options.host && options.host !== "opencode") throw new InputError("HOSTS");
  const files = register(configFolder(host.directory, options.project ?? false));
  return {
    text: `Registered ralphproof in ${files.join(" and ")}.\nRestart OpenCode, then type /ralph-help.`,
    json: { host: "opencode", files },
  };
};

export const uninstall: Handler = async ({ options }, host) => {
  const folder = configFolder(host.directory, options.project ?? false);
  const files = unregister(folder);
  const text =
    files.length > 0
      ? `Removed ralphproof from ${files.join(" and ")}. Run records are kept.`
      : `ralphproof is not registered in ${folder}.`;
  return { text, json: { host: "opencode", files } };
};
