import * as z from "zod";
import { load } from "../lib/load.ts";

/** A manifest's dependencies as [group, requirement], in its own words. Throws if it is malformed. */
type Reader = (text: string) => [string, string][];

const parseToml = (text: string): unknown => load("smol-toml").parse(text);
const tableSchema = z.record(z.string(), z.unknown());

/** The entries of the table at a path of keys. None if it is missing. */
function listEntries(value: unknown, ...keys: string[]): [string, unknown][] {
  const toTable = (candidate: unknown): Record<string, unknown> => tableSchema.safeParse(candidate).data ?? {};
  return Object.entries(toTable(keys.reduce((parent, key) => toTable(parent)[key], value)));
}

/** "name 1.2" for a version, and "name path=../x optional=true" for a table. */
function spellRequirement(name: string, details: unknown): string {
  if (typeof details === "string") return `${name} ${details}`;
  if (Array.isArray(details)) return details.map((choice) => spellRequirement(name, choice)).join(" or ");
  return [name, ...listEntries(details).map(([key, value]) => (key === "version" ? value : `${key}=${value}`))].join(
    " ",
  );
}

/** The name-to-version table at a path of keys, as a group that is named after the path. */
function readGroup(document: unknown, ...keys: string[]): [string, string][] {
  return listEntries(document, ...keys).map(([name, details]) => [keys.join("."), spellRequirement(name, details)]);
}

const readPackageJson: Reader = (text) => {
  const document = tableSchema.parse(JSON.parse(text));
  const groups = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
  return groups.flatMap((group) => readGroup(document, group));
};

const readRequirementsTxt: Reader = (text) =>
  text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*|\s--hash\S*/gs, "").trim())
    .filter((line) => /^([^-]|-[er]|--(editable|requirement))/.test(line))
    .map((line) => ["dependencies", line]);

const readPyproject: Reader = (text) => {
  const document = parseToml(text);
  const readLists = (...keys: string[]): [string, string][] =>
    listEntries(document, ...keys).flatMap(([name, list]) =>
      (Array.isArray(list) ? list : []).map((item): [string, string] => [
        [...keys, name].join("."),
        typeof item === "string" ? item : spellRequirement("", item).trim(),
      ]),
    );
  const poetry = ["tool", "poetry"];
  return [
    ...readLists("project").filter(([group]) => group === "project.dependencies"),
    ...readLists("project", "optional-dependencies"),
    ...readLists("dependency-groups"),
    ...readLists("build-system").filter(([group]) => group === "build-system.requires"),
    ...["dependencies", "dev-dependencies"].flatMap((group) => readGroup(document, ...poetry, group)),
    ...listEntries(document, ...poetry, "group").flatMap(([name]) =>
      readGroup(document, ...poetry, "group", name, "dependencies"),
    ),
  ];
};

const readGoMod: Reader = (text) => {
  let block: string | undefined;
  return text.split("\n").flatMap((line): [string, string][] => {
    const words = line.replace(/\/\/.*/s, "").match(/[()]|[^\s()]+/g) ?? [];
    if (words.at(-1) === "(") block = words[0];
    else if (words[0] === ")") block = undefined;
    const directive = block ?? words[0];
    const rest = block ? words : words.slice(1);
    if ((directive !== "require" && directive !== "replace") || rest.length < 2 || rest.includes("(")) return [];
    return [[/\/\/\s*indirect/.test(line) ? "indirect" : directive, rest.join(" ")]];
  });
};

const readCargoToml: Reader = (text) => {
  const document = parseToml(text);
  const scopes = [[], ["workspace"], ...listEntries(document, "target").map(([target]) => ["target", target])];
  const groups = ["dependencies", "dev-dependencies", "build-dependencies"];
  return scopes.flatMap((scope) => groups.flatMap((group) => readGroup(document, ...scope, group)));
};

const readComposerJson: Reader = (text) =>
  ["require", "require-dev"].flatMap((group) => readGroup(tableSchema.parse(JSON.parse(text)), group));

const readPom: Reader = (text) => {
  const isArray = (name: string): boolean => name === "dependency";
  const document: unknown = new (load("fast-xml-parser").XMLParser)({ isArray, parseTagValue: false }).parse(text);
  const { dependency } = Object.fromEntries(listEntries(document, "project", "dependencies"));
  return z
    .array(tableSchema)
    .parse(dependency ?? [])
    .map(({ groupId, artifactId, version = "", scope = "compile" }) => [
      `${scope}`,
      `${groupId}:${artifactId} ${version}`.trim(),
    ]);
};

const READERS = new Map([
  ["composer.json", readComposerJson],
  ["pom.xml", readPom],
  ["package.json", readPackageJson],
  ["pyproject.toml", readPyproject],
  ["go.mod", readGoMod],
  ["Cargo.toml", readCargoToml],
]);

export function findManifestReader(fileName: string): Reader | undefined {
  return /^requirements.*\.txt$/.test(fileName) ? readRequirementsTxt : READERS.get(fileName);
}
