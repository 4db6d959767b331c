// A package.json holds the product's own description beside the scripts and settings of its checks.
import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../../../lib/json.ts";
import { table } from "../parsers/settings.ts";
import type { Sides } from "../project.ts";

/** The fields that describe the product, which the new code needs as they now are. */
const PRODUCT_FIELD =
  /^(?:name|version|description|keywords|license|author|repository|homepage|private|type|main|module|browser|types|typings|exports|imports|bin|files|sideEffects|engines|packageManager|\w*[dD]ependencies\w*|overrides|resolutions|pnpm)$/;
const PLACEHOLDER = /no test specified/;

/**
 * The old scripts, and the new ones too. A new `pre` or `post` hook of an old script is left out, as it would run with
 * it.
 */
function putBackScripts(before: unknown, after: unknown): Record<string, unknown> {
  const old = Object.entries(table.catch({}).parse(before)).filter(([, text]) => !PLACEHOLDER.test(String(text)));
  const isHook = (name: string): boolean => old.some(([own]) => name === `pre${own}` || name === `post${own}`);
  const added = Object.entries(table.catch({}).parse(after)).filter(([name]) => !isHook(name));
  return Object.fromEntries([...added, ...old]);
}

/** The new manifest, with its scripts and settings as they were. It is the very same text if those have not changed. */
export function putBackManifest({ before, after }: Sides<string | undefined>): string | undefined {
  const old = parseJson(table, before ?? "{}");
  const now = parseJson(table, after);
  if (!old || !now) return before;
  const keepsWorkspaces = [old.workspaces ?? []].flat().every((entry) => [now.workspaces].flat().includes(entry));
  const isOfProduct = (field: string): boolean =>
    field === "workspaces" ? keepsWorkspaces : PRODUCT_FIELD.test(field);
  const product = Object.entries(now).filter(([field]) => isOfProduct(field));
  const settings = Object.entries(old).filter(([field]) => !isOfProduct(field));
  const merged = {
    ...Object.fromEntries([...product, ...settings]),
    scripts: putBackScripts(old.scripts, now.scripts),
  };
  return isDeepStrictEqual(merged, { scripts: {}, ...now }) ? after : `${JSON.stringify(merged, null, 2)}\n`;
}
