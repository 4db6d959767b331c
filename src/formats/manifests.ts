import * as z from "zod";
import { load } from "../lib/load.ts";

/** A manifest's dependencies as [group, requirement], in its own words. Throws if it is malformed. */
type Reader = (text: string) => [string, string][];

const parseToml = (text: string): unknown => load("smol-toml").parse(text);
const Table = z.record(z.string(), z.unknown());

/** The entries of the table at a path of keys. None if it is missing. */
function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  const table = (candidate: unknown): Record<string, unknown> => Table.safeParse(candidate).data ?? {};
  return Object.entries(table(keys.reduce((parent, key) => table(parent)[key], value)));
}

/** "name 1.2" for a version, and "name path=../x optional=true" for a table. */
function requirement(name: string, details: unknown): string {
  if (typeof details === "string") return `${name} ${details}`;
  if (Array.isArray(details)) return details.map((choice) => requirement(name, choice)).join(" or ");
  return [name, ...entriesAt(details).map(([key, value]) => (key === "version" ? value : `${key}=${value}`))].join(" ");
}

/** The name-to-version table at a path of keys, as a group that is named after the path. */
function tableAt(document: unknown, ...keys: string[]): [string, string][] {
  return entriesAt(document, ...keys).map(([name, details]) => [keys.join("."), requirement(name, details)]);
}

const packageJson: Reader = (text) => {
  const document = Table.parse(JSON.parse(text));
  const groups = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
  return groups.flatMap((group) => tableAt(document, group));
};

const requirementsTxt: Reader = (text) =>
  text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*|\s--hash\S*/gs, "").trim())
    .filter((line) => /^([^-]|-[er]|--(editable|requirement))/.test(line))
    .map((line) => ["dependencies", line]);

const pyprojectToml: Reader = (text) => {
  const document = parseToml(text);
  const lists = (...keys: string[]): [string, string][] =>
    entriesAt(document, ...keys).flatMap(([name, list]) =>
      (Array.isArray(list) ? list : []).map((item): [string, string] => [
        [...keys, name].join("."),
        typeof item === "string" ? item : requirement("", item).trim(),
      ]),
    );
  const poetry = ["tool", "poetry"];
  return [
    ...lists("project").filter(([group]) => group === "project.dependencies"),
    ...lists("project", "optional-dependencies"),
    ...lists("dependency-groups"),
    ...lists("build-system").filter(([group]) => group === "build-system.requires"),
    ...["dependencies", "dev-dependencies"].flatMap((group) => tableAt(document, ...poetry, group)),
    ...entriesAt(document, ...poetry, "group").flatMap(([name]) =>
      tableAt(document, ...poetry, "group", name, "dependencies"),
    ),
  ];
};

const goMod: Reader = (text) => {
  let block: string | undefined;
  return text.split("\n").flatMap((line): [string, string][] => {
    const words = line.replace(/\/\/.*/s, "").match(/[()]|[^\s()]+/g) ?? [];
    if (words.at(-1) === "(") block = words[0];
    else if (words[0] === ")") block = undefined;
    const [directive, ...rest] = block ? [block, ...words] : words;
    if ((directive !== "require" && directive !== "replace") || rest.length < 2 || rest.includes("(")) return [];
    return [[/\/\/\s*indirect/.test(line) ? "indirect" : directive, rest.join(" ")]];
  });
};

const cargoToml: Reader = (text) => {
  const document = parseToml(text);
  const scopes = [[], ["workspace"], ...entriesAt(document, "target").map(([target]) => ["target", target])];
  const groups = ["dependencies", "dev-dependencies", "build-dependencies"];
  return scopes.flatMap((scope) => groups.flatMap((group) => tableAt(document, ...scope, group)));
};

const composerJson: Reader = (text) =>
  ["require", "require-dev"].flatMap((group) => tableAt(Table.parse(JSON.parse(text)), group));

const pomXml: Reader = (text) => {
  const isArray = (name: string): boolean => name === "dependency";
  const document: unknown = new (load("fast-xml-parser").XMLParser)({ isArray, parseTagValue: false }).parse(text);
  const { dependency } = Object.fromEntries(entriesAt(document, "project", "dependencies"));
  return z
    .array(Table)
    .parse(dependency ?? [])
    .map(({ groupId, artifactId, version = "", scope = "compile" }) => [
      `${scope}`,
      `${groupId}:${artifactId} ${version}`.trim(),
    ]);
};

const READERS = new Map([
  ["composer.json", composerJson],
  ["pom.xml", pomXml],
  ["package.json", packageJson],
  ["pyproject.toml", pyprojectToml],
  ["go.mod", goMod],
  ["Cargo.toml", cargoToml],
]);

export function manifestReader(fileName: string): Reader | undefined {
  return /^requirements.*\.txt$/.test(fileName) ? requirementsTxt : READERS.get(fileName);
}
