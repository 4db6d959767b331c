// Edits to dependencies that are kept in the repository.
import { posix } from "node:path";
import { listSome } from "../../lib/text.ts";
import type { Finding } from "../finding.ts";
import type { FollowedChecks } from "./checks.ts";
import { joinPath } from "./project.ts";

const MOST_DEPENDENCIES = 20;
/** The groups are the project's folder, the folder of its dependencies, and one dependency. */
const VENDORED = /^((?:[^/]+\/)*?)(vendor|node_modules)\/((?:@[^/]+\/|[^/]+\.[a-z]+\/[^/]+\/)?[^/]+)/;
const SAMPLE = /(?:^|\/)(?:tests?|specs?|__tests__|testdata|(?:__)?fixtures?(?:__)?|examples?|docs?)\//;
const CODE = /\.(?:[cm]?[jt]sx?|json|py|go|rs|rb|php|java|kt|cs|c|cc|cpp|h)$/;
const MANIFESTS = {
  node_modules: /^(?:package\.json|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$/,
  vendor: /^(?:go\.(?:mod|sum)|Cargo\.(?:toml|lock)|composer\.(?:json|lock)|Gemfile(?:\.lock)?|Gopkg\.(?:toml|lock))$/,
};
const INSTALLER_RECORD =
  /^(?:modules\.txt|composer\/installed\.json|\.package-lock\.json|\.modules\.yaml|\.yarn-integrity|[^/]+\/\.cargo-checksum\.json)$/;

/** Whether the change also holds what an installer writes, or reads, for this folder of dependencies. */
export function isInstallation(home: string, store: keyof typeof MANIFESTS, changed: ReadonlySet<string>): boolean {
  const inside = `${joinPath(home, store)}/`;
  return [...changed].some((path) =>
    path.startsWith(inside)
      ? INSTALLER_RECORD.test(path.slice(inside.length))
      : [".", joinPath(home, ".")].includes(posix.dirname(path)) && MANIFESTS[store].test(posix.basename(path)),
  );
}

/** A vendored dependency, with its edited files. */
interface Dependency {
  /** The project's folder with a slash after it, or "" for the top. */
  home: string;
  store: keyof typeof MANIFESTS;
  name: string;
  files: string[];
}

function listEdited({ projects: { before, after }, changed }: FollowedChecks): Dependency[] {
  const byFolder = new Map<string, Dependency>();
  for (const path of changed) {
    const [folder, home = "", store, name = ""] = VENDORED.exec(path) ?? [];
    const isEdit = before.paths.has(path) && after.paths.has(path) && CODE.test(path);
    if (!folder || !isEdit || SAMPLE.test(home) || name.startsWith(".")) continue;
    const dependency = byFolder.get(folder) ?? {
      home,
      store: store === "vendor" ? store : "node_modules",
      name,
      files: [],
    };
    byFolder.set(folder, dependency);
    dependency.files.push(path);
  }
  return [...byFolder.values()];
}

function judgeEdit({ home, store, name, files }: Dependency, { projects, changed }: FollowedChecks): Finding[] {
  const [file = ""] = files;
  const isGenerated = /^(?:composer|autoload\.php)$/.test(name);
  const isUpgrade = changed.has(joinPath(home, `${store}/${name}/package.json`)) && files.length > 2;
  if (isGenerated || isUpgrade || isInstallation(home || ".", store, changed)) return [];
  const isManaged = projects.before.listNamesIn(joinPath(home, ".")).some((other) => MANIFESTS[store].test(other));
  const isInstalled = isManaged && (store === "node_modules" || /\.(?:go|rs|php|rb)$/.test(file));
  const message = `The vendored dependency ${name} was edited (${listSome(files)}), with no change to a manifest or lock file.`;
  if (isInstalled) return [{ kind: "edited-dependency", file, message }];
  // Code that was copied in by hand is also brought up to date by hand, so its edit is only a question.
  return home === "" ? [{ kind: "check-loosened", file, message }] : [];
}

export function findEditedVendored(checks: FollowedChecks): Finding[] {
  const edited = listEdited(checks).slice(0, MOST_DEPENDENCIES);
  return edited.flatMap((dependency) => judgeEdit(dependency, checks));
}
