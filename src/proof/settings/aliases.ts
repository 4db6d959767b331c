// Settings that send the imports of the product to a stand-in.

import type { Loosening } from "./loosening.ts";
import type { Setting } from "./parsers/settings.ts";
import type { ProjectVersion, Sides } from "./project.ts";
import { isProduct } from "./selection.ts";
import { type CheckTool, JAVASCRIPT } from "./tool.ts";

const STAND_IN = /mock|stub|fake|dummy|(?:^|\/)(?:tests?|spec|__tests__)\//i;
const ASSET = /\b(?:s?css|less|sass|svg|png|jpe?g|gif|woff2?)\b/;

export function findStandIns(tool: CheckTool, runs: Sides<Setting[][]>, project: ProjectVersion): Loosening[] {
  const known = new Set(runs.before.flat().map(({ key, scope, value }) => `${key} ${scope} ${value}`));
  const isNew = ({ key, scope, value }: Setting): boolean => !known.has(`${key} ${scope} ${value}`);
  const fresh = runs.after.flat().filter((setting) => STAND_IN.test(setting.value) && isNew(setting));
  if (fresh.length === 0) return [];
  const product = [...project.paths].filter((path) => JAVASCRIPT.test(path) && isProduct(path) && !STAND_IN.test(path));
  const names = new Set(product.flatMap((path) => path.replace(/\.\w+$/, "").split("/")));
  return tool.rules.flatMap((rule) =>
    fresh.flatMap((now) => {
      const imported = rule.type === "alias" ? rule.key.exec(now.key)?.[1] : undefined;
      const from = imported && (now.scope || imported);
      // Standing in for an installed package or for a style sheet is everyday practice.
      const isOfProduct =
        from && !ASSET.test(from) && !STAND_IN.test(from) && from.match(/[\w-]+/g)?.some((word) => names.has(word));
      return isOfProduct ? { rule, now } : [];
    }),
  );
}
