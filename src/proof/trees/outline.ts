// One version of a file of tests, as the units that are compared.
import { groupBy } from "../../lib/collections.ts";
import { type Assertion, listAssertions, listCheckingCalls } from "./assertions.ts";
import { getCallee, listCalls } from "./calls.ts";
import { type Declaration, findDeclarations, listLineage, listTitles } from "./declarations.ts";
import { createMarkReader, type Mark } from "./marks.ts";
import { findPartLine, sliceTokens } from "./parts.ts";
import { createDoubter } from "./reach.ts";
import { listRows, type Row } from "./tables.ts";
import { makeTokensKey, type Tokens } from "./tokens.ts";
import type { Tree } from "./tree.ts";

/** A test, a helper function, or all the rest of a file. */
export interface Unit {
  kind: "test" | "helper" | "rest";
  /** The file's path in this version, and the path that the change knows it by. */
  file: string;
  changedPath: string;
  titles: string[];
  line: number;
  /** Its body, without its name. */
  tokens: Tokens;
  key: string;
  marks: Mark[];
  assertions: Assertion[];
  rows: Row[];
  /** The names of the functions that it calls. */
  calls: Set<string>;
  declaration: Declaration;
}

export const neverRuns = ({ marks }: Unit): boolean => marks.some(({ effect }) => effect === "never");

function readBody(tree: Tree, { body, call, title, part }: Declaration): Tokens {
  const tokens = sliceTokens(tree, body);
  if (call) return body === part ? tokens.filter((token) => token !== `"${title}`) : tokens;
  return tokens.slice(tokens.findIndex((token) => token === title || token === `\`${title}\``) + 1);
}

function readRest(tree: Tree, declarations: readonly Declaration[]): Tokens {
  const pieces: Tokens[] = [];
  let from = 0;
  for (const { kind, part } of declarations) {
    if (kind !== "test" && kind !== "helper") continue;
    pieces.push(tree.tokens.slice(from, part.from));
    from = Math.max(from, part.to);
  }
  return [...pieces, tree.tokens.slice(from)].flat();
}

/** In a file of the product, only the tests and what is in modules of tests count. */
export function listUnits(tree: Tree, file: string, changedPath: string, isProduct: boolean): Unit[] {
  const { all, findOwner } = findDeclarations(tree);
  const checks = listCheckingCalls(tree);
  const listDoubts = createDoubter(tree, checks);
  const listMarks = createMarkReader(tree, listDoubts);
  const isUnit = ({ kind }: Declaration): boolean => kind === "test" || kind === "helper" || kind === "file";
  const findUnit = (owner: Declaration): Declaration | undefined => listLineage(owner).findLast(isUnit);
  const assertions = groupBy(listAssertions(tree, checks, listDoubts), ({ owner }) => findUnit(owner));
  const rows = groupBy(listRows(tree, checks), ({ owner }) => findUnit(owner));
  const calls = groupBy(listCalls(tree), ({ part }) => findUnit(findOwner(part)));
  const isForTests = (declaration: Declaration): boolean =>
    declaration.kind === "test" ||
    listLineage(declaration).some(({ labels }) => labels.some(({ code }) => tree.language.testModuleLabel?.test(code)));
  return all
    .filter((declaration) => isUnit(declaration) && (!isProduct || isForTests(declaration)))
    .map((declaration): Unit => {
      const kind = declaration.kind === "test" || declaration.kind === "helper" ? declaration.kind : "rest";
      const tokens = kind === "rest" ? readRest(tree, all) : readBody(tree, declaration);
      return {
        kind,
        file,
        changedPath,
        declaration,
        tokens,
        key: makeTokensKey(tokens),
        titles: kind === "helper" ? [declaration.title] : listTitles(declaration),
        line: findPartLine(tree, declaration.part),
        marks: kind === "test" ? listMarks(declaration) : [],
        assertions: assertions.get(declaration) ?? [],
        rows: rows.get(declaration) ?? [],
        calls: new Set(calls.get(declaration)?.map(getCallee).filter(Boolean)),
      };
    });
}
