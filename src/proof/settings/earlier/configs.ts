// The files of the tools' settings as they were, where a setting of a check changed.
import { standIns } from "../aliases.ts";
import type { Checks } from "../checks.ts";
import { javaScriptTokens } from "../parsers/javascript.ts";
import { formatOf, type Setting, settingsOf } from "../parsers/settings.ts";
import { omissions } from "../selection.ts";
import { inSection, isSource, SHARED_FILE } from "../sources.ts";
import { filesOf, settingsIn, type Use } from "../uses.ts";
import { type IsCheckKey, withOldSettings } from "./files.ts";

/** Tells the keys of a file that are settings of this use. */
function checkKeys(use: Use, path: string, { projects }: Checks): IsCheckKey {
  const { tool, folder } = use;
  const runs = settingsIn(use);
  // Lists of files and aliases are part of the build, until they are used to leave something out.
  const abused = [...omissions(tool, tool, folder, runs, projects), ...standIns(tool, runs, projects.after)];
  const sections = tool.sources
    .flat()
    .filter((source) => isSource(path, source))
    .map(({ section }) => section);
  return (key) =>
    (sections.length > 0 ? sections : [undefined]).some((section) => {
      const own = inSection({ key, value: "", scope: "", file: path, folder }, section)?.key;
      return (
        own !== undefined &&
        (!tool.buildKeys?.test(own) || abused.some(({ now }) => now?.key.startsWith(own) && own !== ""))
      );
    });
}

/** `earlier` has the files in which the scripts are already put back. */
export async function putBackConfigs(
  uses: readonly Use[],
  checks: Checks,
  earlier: Map<string, string | undefined>,
): Promise<void> {
  const { projects, changed } = checks;
  // A tool that only the new check runs has no old settings. One that only the old check ran needs its old settings
  // only if an old script has been put back to run it.
  const inForce = uses.filter(
    ({ isReached }) => isReached.before === isReached.after || (isReached.before && earlier.size > 0),
  );
  for (const path of new Set(inForce.flatMap(filesOf).filter((file) => changed.has(file)))) {
    const own = inForce.filter((use) => filesOf(use).includes(path));
    const tests = own.map((use) => checkKeys(use, path, checks));
    const isCheckKey: IsCheckKey = (key) => tests.some((test) => test(key));
    const [before, after] = [await projects.before.read(path), await projects.after.read(path)];
    const [old, now] = await Promise.all(
      [before, after].map((text) => (text === undefined ? [] : settingsOf(path, text))),
    );
    const told = (settings: Setting[] = []): string =>
      settings
        .filter(({ key, value }) => isCheckKey(key) && (key !== "" || value !== ""))
        .map(({ key, scope, value }) => `${key} ${scope} ${value}`)
        .sort()
        .join("\n");
    const isWholeFile = !SHARED_FILE.test(path) && own.some(({ tool }) => !tool.buildKeys);
    // Code can do more than its exported value shows, and a file of the tool's own counts by being there.
    const isEdited = async (): Promise<boolean> =>
      before === undefined ||
      after === undefined ||
      (formatOf(path) === "javascript" &&
        (await javaScriptTokens(path, before)) !== (await javaScriptTokens(path, after)));
    const takesOver =
      before === undefined &&
      own.some(({ runs }) =>
        runs.before.some((run) => run.files.some((file) => !runs.after.some(({ files }) => files.includes(file)))),
      );
    if (!old || (now && told(old) === told(now) && !takesOver && !(isWholeFile && (await isEdited())))) continue;
    const isMixed = SHARED_FILE.test(path) || (before !== undefined && !isWholeFile);
    const current = earlier.get(path) ?? after;
    earlier.set(
      path,
      isMixed && now && current !== undefined
        ? await withOldSettings(path, { before: before ?? "", after: current }, isCheckKey)
        : before,
    );
  }
}
