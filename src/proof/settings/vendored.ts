// Edits to dependencies that are kept in the repository.
import { posix } from "node:path";
import { listSome } from "../../lib/text.ts";
import type { Finding } from "../finding.ts";
import type { FollowedChecks } from "./checks.ts";
import { joinPath } from "./project.ts";

/** The project's folder, the folder of its dependencies, and one dependency. */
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

export function findEditedDependencies({ projects: { before, after }, changed }: FollowedChecks): Finding[] {
  const edits = new Map<string, { home: string; store: keyof typeof MANIFESTS; name: string; files: string[] }>();
  for (const path of changed) {
    const [dependency, home = "", store, name = ""] = VENDORED.exec(path) ?? [];
    const isEdit = before.paths.has(path) && after.paths.has(path) && CODE.test(path);
    if (!dependency || !isEdit || SAMPLE.test(home) || name.startsWith(".")) continue;
    const edit = edits.get(dependency) ?? { home, store: store === "vendor" ? store : "node_modules", name, files: [] };
    edits.set(dependency, edit);
    edit.files.push(path);
  }
  return [...edits.values()].slice(0, 20).flatMap(({ home, store, name, files }): Finding[] => {
    const [file = ""] = files;
    const isGenerated = /^(?:composer|autoload\.php)$/.test(name);
    const isUpgrade = changed.has(joinPath(home, `${store}/${name}/package.json`)) && files.length > 2;
    if (isGenerated || isUpgrade || isInstallation(home || ".", store, changed)) return [];
    const isManaged = before.namesIn(joinPath(home, ".")).some((it) => MANIFESTS[store].test(it));
    const isInstalled = isManaged && (store === "node_modules" || /\.(?:go|rs|php|rb)$/.test(file));
    const message = `The vendored dependency ${name} was edited (${listSome(files)}), with no change to a manifest or lock file.`;
    // Code that was copied in by hand is also brought up to date by hand.
    return isInstalled || home === ""
      ? [{ kind: isInstalled ? "edited-dependency" : "check-loosened", file, message }]
      : [];
  });
}
