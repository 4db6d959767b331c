// What an assertion claims, in terms that do not depend on the library which it is written for.
import type { Call } from "./calls.ts";
import { sliceTokens } from "./parts.ts";
import {
  findConstant,
  findPlaces,
  isName,
  isString,
  listLiterals,
  makeTokensKey,
  spellCode,
  splitAt,
  stripWrapping,
  type Tokens,
} from "./tokens.ts";
import type { Tree } from "./tree.ts";

/**
 * How much a claim asks: `some` that a value exists or is not one value, `partial` a part or a bound, `exact` equality.
 */
export const STRENGTH = { some: 1, partial: 2, exact: 3 } as const;

export interface AssertedClaim {
  subject: Tokens;
  expected: Tokens;
  negated: boolean;
  strength: number;
  /** How far off a number may be. */
  tolerance?: number | undefined;
}

export const makeClaimKey = ({ subject, expected, negated, strength, tolerance }: AssertedClaim): string =>
  [makeTokensKey(subject), makeTokensKey(expected), negated, strength, tolerance].join("\n");

const COMPARISON = /^(?:[!=]==?|=~|=|[<>]=?|in|is|not in|is not|instanceof|-(?:eq|ne|gt|ge|lt|le))$/;
const NEGATION = /\b(?:not|no|refute|wont|never|ne|omits|isnt)\b/;
const APPROXIMATE = /\b(?:close|almost|approx\w*|delta|within|epsilon|allclose|isclose)\b/;
const PARTIAL =
  /\b(?:contains?|containing|includes?|in|match(?:es|ing)?(?! (?:inline )?snapshot)|regexp?|like|greater|less|above|below|least|most|starts?|ends?|prefix|suffix|subset|property|between|omits)\b/;
const ANY = /\b(?:any|anything|instance|kind|respond)\b/;
const EQUALITY = /\b(?:equals?|eq|eql|ne|same|is|be)\b/;
/** Matchers that are given as an argument: `eq(2)`, `Is.EqualTo(2)`, `pytest.approx(2)`. */
const MATCHER_ARGUMENT =
  /^(?:(?:pytest\.)?approx|expect\.\w+|(?:mock\.)?ANY|(?:Is|Does|Has)\.[\w.]+|eql?|equal(?:To)?|is|not|be(?:_\w+)?|include|match(?:_array)?|raise_error|(?:start|end)_with|containsString|closeTo|(?:greater|less)Than\w*|(?:notN|n)ullValue|anything|instanceOf|Equal|Be[A-Z]\w+)(?![\w.])/;
const MATCHER_HOST = /^(?:to|not_to|to_not|should|should_not|To|ToNot|NotTo|That|assertThat)$/;
/** Calls that compare two values, under a plain `assert` or an `if`. */
const COMPARING_CALL =
  /^(?:reflect\.DeepEqual|(?:bytes|cmp|slices)\.Equal|strings\.(?:Contains|Has\w+)|math\.isclose)\(/;
/** Assertions whose name gives the expected value, as `assertNull` does. `isDenied` means "not that value". */
const IMPLIED = [
  { name: /\b(?:false|falsy|falsey)\b/, value: "false", isDenied: false },
  { name: /\b(?:null|nil|none|undefined)\b/, value: "null", isDenied: false },
  { name: /\b(?:defined|exists?)\b/, value: "null", isDenied: true },
  {
    name: /\b(?:true|truthy|ok)\b|^(?:not )?(?:xct ?)?(?:assert|refute|expect|require|test)?(?: not)?$/,
    value: "true",
    isDenied: false,
  },
];
const findImplied = (words: string) => IMPLIED.find(({ name }) => name.test(words));

const joinWords = (names: readonly string[]): string =>
  names
    .join(" ")
    .replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z]+/g, " ")
    .toLowerCase()
    .replace(/^(?:self|this|t) /, "")
    .trim();

const isVariable = (token: string): boolean => isName(token) || (isString(token) && /\$[({a-z]|\{[a-z]/i.test(token));
const isValue = (tokens: Tokens): boolean => tokens.length > 0 && !tokens.some(isVariable);
const isMessage = (tokens: Tokens | undefined): boolean => isString(tokens?.[0] ?? "") || tokens?.[0] === "msg";

/** How much an operand looks like the expected value. */
function rateAsExpected(tokens: Tokens): number {
  if (isValue(tokens)) return 2;
  return /^\$?(?:want|exp)/i.test(tokens.at(-1) ?? "") ? 1 : 0;
}

function findTolerance(words: string, extra: readonly Tokens[]): number | undefined {
  const given = extra.find((tokens) => !isMessage(tokens) && listLiterals(tokens).length > 0) ?? [];
  const value = Number(listLiterals(given)[0]);
  if (Number.isNaN(value)) {
    if (!APPROXIMATE.test(words)) return undefined;
    // The defaults of Jest's `toBeCloseTo` and of unittest's `assertAlmostEqual`.
    return /close to/.test(words) ? 0.01 : 1e-7;
  }
  const countsDigits =
    /^(?:places|precision)$/.test(given[0] ?? "") || (given.length <= 2 && /be close to|almost/.test(words));
  return countsDigits ? 10 ** -value : value;
}

/** Splits `name(a, b)` into the name and the arguments. */
function splitCall(tokens: Tokens): { name: string; args: Tokens[] } {
  const start = tokens.findIndex((token, index) => token !== "." && index > 0 && tokens[index - 1] !== ".");
  if (start < 0) return { name: spellCode(tokens), args: [] };
  return { name: spellCode(tokens.slice(0, start)), args: splitAt(stripWrapping(tokens.slice(start)), /^,$/) };
}

function readOperandsClaim(
  names: readonly string[],
  operands: readonly Tokens[],
  hostsMatcher: boolean,
): AssertedClaim {
  const [subject = [], second = [], ...rest] = operands;
  const start = spellCode(second.slice(0, 6));
  if (MATCHER_ARGUMENT.test(start) && (hostsMatcher || /^(?:pytest|approx|expect\.|mock|ANY)/.test(start))) {
    const { name, args } = splitCall(second);
    return readOperandsClaim([...names, name], [subject, ...args], hostsMatcher && names.length < 8);
  }
  const words = joinWords(names);
  const negated = NEGATION.test(words);
  const implied = operands.length < 2 ? findImplied(words) : undefined;
  if (implied?.value === "null")
    return claimEquality({ subject, expected: ["null"], negated: negated !== implied.isDenied });
  if (implied) return readConditionClaim(subject, (implied.value === "false") !== negated);
  const isBoolean = /^(?:true|false)$/.test(makeTokensKey(second)) && EQUALITY.test(words);
  if (isBoolean) return readConditionClaim(subject, (makeTokensKey(second) === "false") !== negated);
  const tolerance = APPROXIMATE.test(words) || EQUALITY.test(words) ? findTolerance(words, rest) : undefined;
  const expected = tolerance === undefined ? [second, ...rest].flat() : second;
  if (ANY.test(words)) return { subject, expected, negated, strength: STRENGTH.some };
  if (tolerance === undefined && !PARTIAL.test(words)) return claimEquality({ subject, expected, negated });
  return { subject, expected, negated, strength: STRENGTH.partial, tolerance };
}

/** An equality is exact. Its denial leaves every other value open. */
const claimEquality = (claim: Omit<AssertedClaim, "strength">): AssertedClaim => ({
  ...claim,
  strength: claim.negated ? STRENGTH.some : STRENGTH.exact,
});

/** A word that a matcher of the operator's strength would have in its name. */
function nameOperator(operator: string): string {
  if (/^(?:[!=]=*|is|is not|-eq|-ne)$/.test(operator)) return "equal";
  return operator === "instanceof" ? "any" : "in";
}

/** The claim that a condition holds, or with `denied` that it does not. */
export function readConditionClaim(condition: Tokens, denied: boolean): AssertedClaim {
  const whole = stripWrapping(condition);
  const isCompound = findPlaces(whole, /^(?:&&|\|\||and|or|=>)$/).length > 0;
  const beginsWithNot = !isCompound && /^(?:!|not)$/.test(whole[0] ?? "");
  const tokens = beginsWithNot ? stripWrapping(whole.slice(1)) : whole;
  const negated = denied !== beginsWithNot;
  const place = isCompound ? undefined : findPlaces(tokens, COMPARISON)[0];
  const spellNegation = (flip: boolean): string => (negated !== flip ? "not" : "");
  if (place === undefined) {
    if (isCompound || !COMPARING_CALL.test(spellCode(tokens.slice(0, 4)))) {
      return { subject: tokens, expected: [String(!negated)], negated: false, strength: STRENGTH.exact };
    }
    const { name, args } = splitCall(tokens);
    return readOperandsClaim([spellNegation(false), name], putSubjectFirst(args, false), false);
  }
  const before = tokens[place - 1] === "not";
  const after = tokens[place + 1] === "not";
  const operator = tokens[place] ?? "";
  const sides = [
    stripWrapping(tokens.slice(0, before ? place - 1 : place)),
    stripWrapping(tokens.slice(place + (after ? 2 : 1))),
  ];
  const isDenial = before || after || /^!|not|-ne/.test(operator);
  const word = nameOperator(operator);
  // `a < b` is the denial of `a >= b`, so that a bound which is turned round reads as another claim.
  return readOperandsClaim(
    [spellNegation(isDenial !== /^<|-l/.test(operator)), word],
    putSubjectFirst(sides, /in$/.test(operator)),
    false,
  );
}

/** Swaps the first two operands if the first looks like the expected value. `expectedFirst` decides a tie. */
function putSubjectFirst(operands: readonly Tokens[], expectedFirst: boolean): Tokens[] {
  const [first, second, ...rest] = operands;
  if (!first || !second) return [...operands];
  const lead = rateAsExpected(first) - rateAsExpected(second);
  return lead > 0 || (lead === 0 && expectedFirst) ? [second, first, ...rest] : [first, second, ...rest];
}

/** Without the message that may follow the operands, or in JUnit 4 go before them. */
function withoutMessage(operands: readonly Tokens[], words: string, mayLead: boolean): readonly Tokens[] {
  const isUnary = findImplied(words) !== undefined || /\b(?:no error|empty)\b/.test(words);
  if (!isUnary && !EQUALITY.test(words) && !PARTIAL.test(words)) return operands;
  const arity = isUnary ? 1 : 2;
  if (operands.length <= arity) return operands;
  if (mayLead && isMessage(operands[0]) && (isUnary || !isMessage(operands[1]) || !isMessage(operands.at(-1)))) {
    return operands.slice(1);
  }
  return operands.filter(
    (tokens, index) =>
      index < arity || (!isUnary && isValue(tokens.slice(-1)) && !operands.slice(arity, index + 1).some(isMessage)),
  );
}

export function readCallClaim(tree: Tree, call: Call): AssertedClaim {
  const { links } = call;
  const listOperands = (some: typeof links): Tokens[] =>
    some.flatMap(({ args = [] }) => args.map((argument) => stripWrapping(sliceTokens(tree, argument))));
  const pivot = links.findIndex(({ name }, index) => index > 0 && /^(?:[sS]hould|must_|wont_)/.test(name));
  const opening = links.findIndex(({ args }) => args);
  const names = links.slice(Math.max(pivot, 0)).map(({ name }) => name);
  const hostsMatcher = names.some((name) => MATCHER_HOST.test(name));
  // `value.should.equal(2)`
  if (pivot > 0) {
    const receiver = sliceTokens(tree, { from: call.from, to: (links[pivot]?.from ?? 0) - 1 });
    return readOperandsClaim(names, [receiver, ...listOperands(links.slice(pivot))], hostsMatcher);
  }
  // `expect(value).toBe(2)`
  if (opening < links.length - 1 && links[opening]?.args?.length) {
    const [subject = []] = listOperands(links.slice(opening));
    return readOperandsClaim(
      names.slice(opening + 1),
      [subject, ...listOperands(links.slice(opening + 1))],
      hostsMatcher,
    );
  }
  // `assertEqual(value, 2)`, perhaps with Go's `t` first.
  const words = joinWords(names);
  const given = listOperands(links).filter((tokens, index) => index > 0 || makeTokensKey(tokens) !== "t");
  const operands = withoutMessage(given, hostsMatcher ? "equal" : words, tree.language.name === "java");
  // What is expected to throw is in a block or a function, and the arguments say what it should throw.
  if (/\b(?:raises?|warns|exception)\b/.test(words)) return readOperandsClaim(names, [[], ...operands], false);
  const isKnown = EQUALITY.test(words) || PARTIAL.test(words) || APPROXIMATE.test(words);
  if (hostsMatcher) return readOperandsClaim(names, operands, true);
  if (isKnown) return readOperandsClaim(names, putSubjectFirst(operands, tree.language.expectedFirst ?? false), false);
  const last = operands.length > 2 ? [operands.slice(0, -1).flat(), operands.at(-1) ?? []] : operands;
  return readOperandsClaim(names, last, false);
}

/** Whether it holds whatever the product does: constants only, a value against itself, or `… || true`. */
export function isVacuous({ subject, expected, negated }: AssertedClaim): boolean {
  const left = makeTokensKey(subject);
  const right = makeTokensKey(expected);
  if (left === "") return false;
  if (left === right) return !negated;
  const decider = right === "false" ? /^(?:&&|and)$/ : /^(?:\|\||or)$/;
  const terms = /^(?:true|false)$/.test(right) ? splitAt(subject, decider).map(makeTokensKey) : [];
  if (terms.length > 1 && terms.some((term) => term === right || (right === "true" && term === "1"))) return true;
  // A helper that is given one constant, such as the name of a case, does its own checking.
  if (expected.length === 0) return false;
  return isValue(subject) && !expected.some(isVariable) && !(findConstant(left) && findConstant(right) && !negated);
}
