import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { readText, replaceFile } from "../../adapters/disk/files.ts";
import { getOpenClawFolder } from "../../adapters/disk/folders.ts";
import { packageRoot } from "../../adapters/disk/package.ts";
import { getMessage, InputError } from "../../lib/errors.ts";
import type { Installer } from "./installer.ts";
import { editJson5, readJson5 } from "./json5.ts";
import { isOurs } from "./opencode.ts";

const ID = "ralphproof";
const PATHS = ["plugins", "load", "paths"];
const ENTRY = ["plugins", "entries", ID];
const ALLOW = ["plugins", "allow"];

const names = z.array(z.string()).default([]);
/** A section that includes another file is refused, since an edit here could override what that file holds. */
const section = z.object({
  $include: z.never("Plugins are set up in an included file; add ralphproof there").optional(),
});
const entries = section.extend({ [ID]: z.object({}).optional() }).optional();
const configSchema = z.object({
  plugins: section.extend({ allow: names, entries, load: section.extend({ paths: names }).prefault({}) }).prefault({}),
});

const getConfigFile = (): string => process.env.OPENCLAW_CONFIG_PATH || join(getOpenClawFolder(), "openclaw.json");

/** OpenClaw falls back on a config under its former name only as long as there is none under the new one. */
function refuseHidingLegacy(): void {
  const { OPENCLAW_CONFIG_PATH, OPENCLAW_STATE_DIR } = process.env;
  if (OPENCLAW_CONFIG_PATH || existsSync(getConfigFile())) return;
  const folders = [
    getOpenClawFolder(),
    ...(OPENCLAW_STATE_DIR ? [] : [join(dirname(getOpenClawFolder()), ".clawdbot")]),
  ];
  const files = folders.flatMap((folder) => ["openclaw.json", "clawdbot.json"].map((name) => join(folder, name)));
  const legacy = files.find(existsSync);
  if (legacy)
    throw new InputError(
      `A new ${getConfigFile()} would hide ${legacy}. Move it with \`openclaw doctor --fix\`, or name it in OPENCLAW_CONFIG_PATH, and try again.`,
    );
}

function readPlugins(text: string): { allow: string[]; ours: number[] } {
  try {
    const { allow, load } = configSchema.parse(readJson5(text)).plugins;
    return { allow, ours: load.paths.flatMap((path, index) => (isOurs(path, getConfigFile()) ? index : [])) };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : getMessage(error);
    throw new InputError(`${getConfigFile()}: ${cause}. Correct it and try again.`);
  }
}

export const openclaw: Installer = {
  install() {
    refuseHidingLegacy();
    const found = readText(getConfigFile());
    const editor = editJson5(found?.trim() ? found : "{}\n");
    const { allow, ours } = readPlugins(editor.text);
    editor.set([...PATHS, ours[0] ?? -1], packageRoot);
    editor.set([...ENTRY, "enabled"], true);
    // An empty list allows every plugin.
    if (allow.length > 0 && !allow.includes(ID)) editor.set([...ALLOW, -1], ID);
    replaceFile(getConfigFile(), editor.text);
    return [getConfigFile()];
  },
  uninstall() {
    const found = readText(getConfigFile());
    if (!found?.trim()) return [];
    const { allow, ours } = readPlugins(found);
    const editor = editJson5(found);
    for (const index of ours.reverse()) editor.remove([...PATHS, index]);
    editor.remove(ENTRY);
    if (allow.length > 1 && allow.includes(ID)) editor.remove([...ALLOW, allow.indexOf(ID)]);
    if (editor.text === found) return [];
    for (const path of [PATHS, PATHS.slice(0, 2), ENTRY.slice(0, 2), ["plugins"]]) editor.removeIfEmpty(path);
    replaceFile(getConfigFile(), editor.text);
    return [getConfigFile()];
  },
  next: "Restart the gateway: openclaw gateway restart",
};
