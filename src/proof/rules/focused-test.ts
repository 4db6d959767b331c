// Marks that make the runner pass over every other test.
import type { Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { findDeclarations, listTitles } from "../trees/declarations.ts";
import { findPartLine, quoteCode } from "../trees/parts.ts";
import type { Tree } from "../trees/tree.ts";
import { type CodeSite, findNewSites, toFinding } from "./sites.ts";

function listFocusMarks(tree: Tree): CodeSite[] {
  return findDeclarations(tree).all.flatMap((declaration) =>
    declaration.labels
      .filter(({ code }) => tree.language.focused?.test(code))
      .map((label): CodeSite => {
        const titles = listTitles(declaration);
        const place = titles.length > 0 ? ` on "${titles.at(-1)}"` : "";
        const message = `${quoteCode(label.code)}${place} keeps the other tests from running.`;
        return { kind: "focused-test", key: "focus", line: findPartLine(tree, label), titles, message };
      }),
  );
}

export async function findFocusedTests(sources: Sources): Promise<Finding[]> {
  const sites = await findNewSites(
    sources,
    ({ side, language }) => (side === "test" ? language.focused && /./ : undefined),
    listFocusMarks,
  );
  return sites.map(toFinding);
}
