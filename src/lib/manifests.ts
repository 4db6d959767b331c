/** The files in which a project declares its dependencies. When one changes, a working copy must be set up again. */
const MANIFEST =
  /(^|\/)((package(-lock)?|npm-shrinkwrap|composer|bower|deno)\.json|pnpm-(lock|workspace)\.yaml|(yarn|bun|deno|uv|poetry|pdm|Cargo|composer|mix)\.lock|bun\.lockb|(Gem|Pip|Pod)file(\.lock)?|[^/]*requirements([^/]*|\/[^/]+)\.(txt|in)|environment\.ya?ml|(pyproject|Cargo)\.toml|setup\.(py|cfg)|go\.(mod|sum)|pom\.xml|build\.gradle(\.kts)?)$/;

export const declaresDependencies = (path: string): boolean => MANIFEST.test(path);
