// Marks that make the runner pass over every other test.
import type { Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { findDeclarations, listTitles } from "../trees/declarations.ts";
import { lineAt, quoted } from "../trees/parts.ts";
import type { Tree } from "../trees/tree.ts";
import { findingAt, newSites, type Site } from "./sites.ts";

function focusIn(tree: Tree): Site[] {
  return findDeclarations(tree).all.flatMap((declaration) =>
    declaration.labels
      .filter(({ code }) => tree.language.focused?.test(code))
      .map((label): Site => {
        const titles = listTitles(declaration);
        const place = titles.length > 0 ? ` on "${titles.at(-1)}"` : "";
        const message = `${quoted(label.code)}${place} keeps the other tests from running.`;
        return { kind: "focused-test", key: "focus", line: lineAt(tree, label), titles, message };
      }),
  );
}

export async function focusedTest(sources: Sources): Promise<Finding[]> {
  const sites = await newSites(
    sources,
    ({ side, language }) => (side === "test" ? language.focused && /./ : undefined),
    focusIn,
  );
  return sites.map(findingAt);
}
