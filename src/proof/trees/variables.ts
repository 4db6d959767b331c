// What the variables of a test hold, so that `assert got == want` can be compared by its values.
import { countBefore, groupBy } from "../../lib/collections.ts";
import { containsSpan, findAround, findSides, isFunction, sliceTokens } from "./parts.ts";
import { isName, type Tokens } from "./tokens.ts";
import type { Part, Span, Tree } from "./tree.ts";

const LONGEST_VALUE = 400;
const LONGEST_RESULT = 1200;
/** How many earlier assignments to a name are searched for one that is in scope. */
const SEARCHED = 12;

interface Assignment extends Span {
  name: string;
  value: Part;
  scope: Part;
}

/** Replaces the variables in some tokens by what was last assigned to them before a place. */
type Resolver = (tokens: Tokens, place: Span) => Tokens;

export function createResolver(tree: Tree): Resolver {
  const assignments = tree.parts.flatMap((part): Assignment[] => {
    const sides = findSides(tree, part);
    if (!sides || sides.target.role === "chain" || isFunction(sides.value)) return [];
    const scope = findAround(part, isFunction) ?? tree.root;
    const names = sliceTokens(tree, sides.target).filter(isName);
    return names.map((name) => ({ name, value: sides.value, scope, from: part.from, to: part.to }));
  });
  const byName = groupBy(assignments, ({ name }) => name);
  const findLastAssignment = (name: string, place: Span): Assignment | undefined => {
    const all = byName.get(name) ?? [];
    const count = countBefore(all, ({ from }) => from < place.from);
    const isVisible = ({ scope, to }: Assignment): boolean => containsSpan(scope, place) && to <= place.to;
    return all.slice(Math.max(0, count - SEARCHED), count).findLast(isVisible);
  };
  const resolve = (tokens: Tokens, place: Span, depth: number): Tokens => {
    const result: string[] = [];
    tokens.forEach((token, index) => {
      const isMember = /^(?:\??\.|->|::)$/.test(tokens[index - 1] ?? "") || /^[(:=]$/.test(tokens[index + 1] ?? "");
      const found =
        depth > 0 && !isMember && result.length < LONGEST_RESULT ? findLastAssignment(token, place) : undefined;
      if (!found || found.value.to - found.value.from > LONGEST_VALUE) result.push(token);
      else result.push(...resolve(sliceTokens(tree, found.value), { from: found.from, to: found.from }, depth - 1));
    });
    return result;
  };
  return (tokens, place) => resolve(tokens, place, 2);
}
