// Which files hold the scripts or the settings of checks, as far as a file's name tells.
import { posix } from "node:path";
import { isForeign } from "../paths.ts";
import { CHECK_TOOLS } from "./tools/registry.ts";

const SCRIPTS_FILE =
  /^(?:(?:package|composer)\.json|deno\.jsonc?|turbo\.jsonc?|(?:GNUm|[mM])akefile|.+\.mk|\.?[jJ]ustfile|tox\.ini|noxfile\.py|Rakefile|[tT]askfile(?:\.dist)?\.ya?ml|hatch\.toml|bunfig\.toml|\.pre-commit-config\.yaml|CMakeLists\.txt|.+\.cmake|meson\.build|mvnw|gradlew)$/;

/** Whether the path is a manifest with scripts, a Makefile or the like, or a settings file of a known tool. */
export function isCheckSetting(path: string): boolean {
  if (isForeign(path)) return false;
  const name = posix.basename(path);
  const folder = posix.basename(posix.dirname(path));
  if (SCRIPTS_FILE.test(name)) return true;
  return CHECK_TOOLS.some(
    ({ sources, variants }) =>
      variants?.test(name) ||
      sources.flat().some((source) => source.name.test(name) && (source.under ?? folder) === folder),
  );
}
