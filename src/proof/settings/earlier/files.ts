// Puts some settings of a file back as they were, and keeps its other changes.
import { load } from "../../../lib/load.ts";
import { iniSections } from "../parsers/ini.ts";
import { literalProperty } from "../parsers/javascript.ts";
import { dataOf, flatten, formatOf, table } from "../parsers/settings.ts";
import type { Sides } from "../project.ts";

/** Takes a key as `Setting.key` has it, from the top of the file. */
export type IsCheckKey = (key: string) => boolean;

const XML_CHECK_ELEMENTS = [
  /<plugin>(?:(?!<\/plugin>)[\s\S])*?<artifactId>(?:maven-(?:surefire|failsafe|checkstyle|pmd)|(?:jacoco|spotbugs)-maven)-plugin<[\s\S]*?<\/plugin>/g,
  /<(skip\w+|maven\.test\.[\w.]+|\w+\.skip|surefire\.(?!version)[\w.]+|excludedGroups|groups|test)>[^<]*<\/\1>/g,
] as const;

function merged(before: unknown, after: unknown, key: string, isCheckKey: IsCheckKey): unknown {
  const isTable = (value: unknown): boolean =>
    value === undefined || (table.safeParse(value).success && !(value instanceof Date));
  if (!isTable(before) || !isTable(after)) {
    const keys = flatten(
      [before, after].filter((it) => it !== undefined),
      "",
    ).map((setting) => [key, setting.key].filter(Boolean).join("."));
    return keys.some(isCheckKey) ? before : after;
  }
  const [old, now] = [table.parse(before ?? {}), table.parse(after ?? {})];
  const entries = [...new Set([...Object.keys(now), ...Object.keys(old)])].flatMap((name) => {
    const value = merged(old[name], now[name], key ? `${key}.${name}` : name, isCheckKey);
    return value === undefined ? [] : [[name, value]];
  });
  const staysEmpty = isCheckKey(key) ? before !== undefined : after !== undefined && Object.keys(now).length === 0;
  return entries.length > 0 || staysEmpty || key === "" ? Object.fromEntries(entries) : undefined;
}

export function withSections({ before, after }: Sides<string>, isOld: (name: string) => boolean): string {
  const sections = [
    ...iniSections(after).filter(([name]) => !isOld(name)),
    ...iniSections(before).filter(([name]) => isOld(name)),
  ];
  return sections.map(([, text]) => `${text.trimEnd()}\n`).join("\n");
}

/** The new plugins and properties of the checks go, and the old ones come into the first list of their kind. */
function pom({ before, after }: Sides<string>): string {
  const [plugins, properties] = XML_CHECK_ELEMENTS;
  const own = (text: string): string => text.replace(/<!--[\s\S]*?-->|<(profiles|reporting)>[\s\S]*?<\/\1>/g, "");
  const oldPlugins = own(before).match(plugins)?.join("\n") ?? "";
  const oldProperties =
    /<properties>[\s\S]*?<\/properties>/.exec(own(before).replace(plugins, ""))?.[0].match(properties)?.join("\n") ??
    "";
  const asides =
    after
      .replace(/<!--[\s\S]*?-->/g, "")
      .match(/<(profiles|reporting)>[\s\S]*?<\/\1>/g)
      ?.join("\n") ?? "";
  const bare = own(after)
    .replace(plugins, "")
    .replace(/<properties>[\s\S]*?<\/properties>/, (block) => block.replace(properties, ""));
  const pluginList = /<plugins>(?!(?:(?!<pluginManagement>)[\s\S])*<\/pluginManagement>)/;
  if ((oldPlugins && !pluginList.test(bare)) || (oldProperties && !bare.includes("<properties>"))) return before;
  return bare
    .replace(pluginList, (tag) => tag + oldPlugins)
    .replace("<properties>", (tag) => tag + oldProperties)
    .replace("</project>", (tag) => asides + tag);
}

/** Where the settings cannot be told from the rest of the file, it is put back whole. */
export async function withOldSettings(path: string, texts: Sides<string>, isCheckKey: IsCheckKey): Promise<string> {
  const format = formatOf(path);
  if (format === "json" || format === "toml") {
    const data = merged(await dataOf(path, texts.before), await dataOf(path, texts.after), "", isCheckKey);
    return format === "json" ? `${JSON.stringify(data, null, 2)}\n` : `${load("smol-toml").stringify(data)}\n`;
  }
  if (format === "ini" && /(?:setup\.cfg|tox\.ini)$/.test(path))
    return withSections(texts, (name) => isCheckKey(`${name}.`));
  if (path.endsWith("pom.xml")) return pom(texts);
  if (!/(?:^|\/)vite(?:st)?\.[^/]*$/.test(path)) return texts.before;
  const [old, now] = [
    await literalProperty(path, texts.before, "test"),
    await literalProperty(path, texts.after, "test"),
  ];
  const isAboutAliases = isCheckKey("resolve.alias");
  return old && now && !isAboutAliases
    ? texts.after.slice(0, now[0]) + texts.before.slice(...old) + texts.after.slice(now[1])
    : texts.before;
}
