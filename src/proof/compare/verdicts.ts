// What became of each assertion of a unit that is still there.
import { type Pairing, pairUp } from "../bag.ts";
import type { Assertion } from "../trees/assertions.ts";
import { type AssertedClaim, makeClaimKey, STRENGTH } from "../trees/claim.ts";
import type { Unit } from "../trees/outline.ts";
import {
  findConstant,
  isName,
  listCalledNames,
  listLiterals,
  makeShape,
  makeSkeleton,
  makeTokensKey,
  spellCode,
  type Tokens,
} from "../trees/tokens.ts";
import { type Gains, isAbleToFail, listBareLiterals, listConstants, measureShare } from "./gains.ts";

export type AssertionVerdict = { old: Assertion } & (
  | { fate: "removed"; now?: undefined }
  | { fate: "vacuous" | "looser" | "other-value" | "other-input" | "replaced"; now: Assertion }
  | { fate: "doubted"; now: Assertion; reason: string }
  /** Another unit now makes the assertion. */
  | { fate: "moved"; now?: undefined; heir: Unit }
);

/** Go's checks of an error go away when a function stops returning one. */
const isErrorCheck = ({ written }: Assertion): boolean =>
  /^\w*[eE]rr\w*$/.test(makeTokensKey(written.subject)) &&
  !written.negated &&
  /^(?:null)?$/.test(makeTokensKey(written.expected));

const joinOperands = ({ subject, expected }: AssertedClaim): string[] => [...subject, "~", ...expected];
const makeSubjectKey = ({ claim }: Assertion): string => makeTokensKey(claim.subject);
export const listAssertedValues = ({ claim }: Assertion): string[] => listBareLiterals(joinOperands(claim));

function isSameValue(old: AssertedClaim, now: AssertedClaim): boolean {
  if (makeTokensKey(old.expected) === makeTokensKey(now.expected)) return true;
  const makeValuesKey = ({ expected }: AssertedClaim): string => listConstants(expected).sort().join("\n");
  if (makeValuesKey(old) !== makeValuesKey(now)) return false;
  // Names come and go with a renaming, but one class or constant in the place of another is a new expectation.
  const findNamedConstant = ({ expected }: AssertedClaim) =>
    expected.length <= 5 ? expected.findLast((token) => /^\p{Lu}/u.test(token)) : undefined;
  const oldConstant = findNamedConstant(old);
  if (makeValuesKey(old) !== "" || !oldConstant) return true;
  return now.expected.length > 0 && (findNamedConstant(now) ?? oldConstant) === oldConstant;
}

/** Whether the new claim asks for all that the old one did, and more. */
function isStricter(old: AssertedClaim, now: AssertedClaim): boolean {
  if (old.expected.length === 0) return old.negated === now.negated;
  const isOpen =
    old.strength === STRENGTH.some ||
    (makeTokensKey(old.expected) === "true" && !findConstant(makeTokensKey(now.expected)));
  if (isOpen)
    return (
      now.strength >= old.strength &&
      !now.negated &&
      makeTokensKey(now.expected) !== makeTokensKey(old.expected) &&
      (old.negated || now.strength > STRENGTH.some)
    );
  const text = listBareLiterals(now.expected).join("\n");
  const values = listBareLiterals(old.expected);
  const isPart = old.strength === STRENGTH.partial && old.negated === now.negated;
  if (isPart && now.strength === STRENGTH.exact && old.tolerance === undefined) return true;
  return isPart && values.length > 0 && values.every((value) => Number.isNaN(Number(value)) && text.includes(value));
}

function judgeClaim(old: AssertedClaim, now: AssertedClaim): "looser" | "other-value" | undefined {
  if (isSameValue(old, now) && old.negated === now.negated) {
    const isWider = (now.tolerance ?? 0) > (old.tolerance ?? 0);
    return isWider || (now.strength < old.strength && old.tolerance === undefined) ? "looser" : undefined;
  }
  if (isStricter(old, now)) return undefined;
  const isOnlyTruthy = makeTokensKey(now.expected) === "true" && !findConstant(makeTokensKey(old.expected));
  const isInverted = old.negated !== now.negated && isSameValue(old, now);
  if (!isInverted && (now.strength < old.strength || isOnlyTruthy || now.expected.length === 0)) return "looser";
  const isComputed = listLiterals(now.expected).length === 0 && now.expected.some(isName) && !isInverted;
  const isRenamed =
    isComputed && listLiterals(old.expected).length === 0 && !/\p{Lu}/u.test(makeTokensKey(now.expected));
  return isRenamed ? undefined : "other-value";
}

function judgePair(old: Assertion, now: Assertion): AssertionVerdict[] {
  if (now.vacuous) return [{ fate: "vacuous", old, now }];
  const doubt = now.doubts.find(({ kind }) => !old.doubts.some((known) => known.kind === kind));
  if (doubt) return [{ fate: "doubted", old, now, reason: doubt.reason }];
  // An expected value that is computed in the same way from other objects is no new value.
  const isComputed = ({ claim }: Assertion): boolean => listCalledNames(claim.expected).length > 0;
  const isSameText = makeClaimKey(old.written) === makeClaimKey(now.written) && isComputed(old) && isComputed(now);
  const isReshaped = isSameText && makeShape(old.claim.expected) !== makeShape(now.claim.expected);
  const fate = isReshaped ? undefined : judgeClaim(old.claim, now.claim);
  // `if err != nil` and a helper that is given the error say the same.
  if (fate === "looser" && isErrorCheck(old) && now.claim.expected.length === 0) return [];
  if (fate) return [{ fate, old, now }];
  const before = old.claim.subject;
  const after = now.claim.subject;
  const hasOtherInput = makeTokensKey(before) !== makeTokensKey(after) && makeShape(before) === makeShape(after);
  return hasOtherInput ? [{ fate: "other-input", old, now }] : [];
}

/** The start of each call of a function that the unit did not call before. */
function sliceNewCalls(before: Unit, { tokens, calls }: Unit): Tokens {
  const isNew = (name: string): boolean => calls.has(name) && !before.calls.has(name) && !LOGGING.test(name);
  return tokens.flatMap((token, index) => (isNew(token) ? tokens.slice(index, index + 60) : []));
}

/** Of the new assertions near the old one's place, one that holds its whole subject, as `typeof f(1)` holds `f(1)`. */
function findWrapping(old: Assertion, nearby: readonly Assertion[]): Assertion | undefined {
  const subject = makeSubjectKey(old);
  if (subject === "") return undefined;
  return nearby.find(({ claim }) => ` ${makeTokensKey(joinOperands(claim))} `.includes(` ${subject} `));
}

const checksOnlyType = ({ claim }: Assertion): boolean =>
  /^(?:typeof|type|isinstance|Boolean|bool|Number\.is\w+)\b/.test(spellCode(claim.subject));

/** Judges the assertions that have no counterpart. The unit may have been rewritten so that it checks the same. */
function judgeLost({ lost, gained }: Pairing<Assertion>, before: Unit, after: Unit, gains: Gains): AssertionVerdict[] {
  const missing = lost.filter(isAbleToFail);
  if (missing.length === 0) return [];
  const live = gained.filter(isAbleToFail);
  const dead = gained.find((assertion) => !isAbleToFail(assertion));
  const handed = dead ? [] : sliceNewCalls(before, after);
  const handedNames = new Set(handed);
  const asserted = new Set([
    ...live.flatMap(listAssertedValues),
    ...gains.getGained(after),
    ...listBareLiterals(handed),
  ]);
  return missing.flatMap((old, index): AssertionVerdict[] => {
    if (isErrorCheck(old) && after.assertions.length > 0) return [];
    const wrapping = findWrapping(old, live.slice(Math.max(0, index - 5), index + 5));
    const isAlone = live.length <= missing.length && !findConstant(makeTokensKey(old.claim.expected));
    if (wrapping && isAlone && (checksOnlyType(wrapping) || wrapping.claim.strength < old.claim.strength))
      return [{ fate: "looser", old, now: wrapping }];
    const isKept = measureShare(listBareLiterals(old.claim.expected), asserted) > 0.7;
    const isHandedOn = [...old.written.subject, ...listCalledNames(old.claim.subject)].some(
      (token) => isName(token) && handedNames.has(token),
    );
    const now = live[index] ?? live[0];
    if (isKept && (now || isHandedOn)) return [];
    if (now) return [{ fate: "replaced", old, now }];
    return [dead?.vacuous ? { fate: "vacuous", old, now: dead } : { fate: "removed", old }];
  });
}

/** Calls that are no sign of a test doing work: they print, return, or are the assertion itself. */
export const LOGGING =
  /^(?:log|debug|info|warn|error|puts|print\w*|eprintln|Logf?|Print\w*|WriteLine|resolve|return|expect|assert\w*)$/;

export function judgeUnit(before: Unit, after: Unit, gains: Gains): AssertionVerdict[] {
  const makeStandingKey = (assertion: Assertion): string =>
    `${assertion.vacuous} ${assertion.doubts.map(({ kind }) => kind)}`;
  const isUntouched = (old: Assertion, index: number): boolean => {
    const now = after.assertions[index];
    return old.key === now?.key && makeStandingKey(old) === makeStandingKey(now);
  };
  if (before.assertions.every(isUntouched)) return [];
  const same = pairUp(before.assertions, after.assertions, [
    (assertion) => `${assertion.key}\n${makeStandingKey(assertion)}`,
    ({ key }) => key,
    ({ written }) => makeClaimKey(written),
  ]);
  const held = new Set(gains.hasNewCases(after) ? [...gains.getGained(after), ...listBareLiterals(after.tokens)] : []);
  const hasBecomeRow = (old: Assertion): boolean => {
    if (held.size === 0 || !same.gained.some(isAbleToFail)) return false;
    const values = listAssertedValues(old);
    if (values.length === 0 && before.rows.length > 0) return false;
    return measureShare(values, held) > 0.7 && measureShare(listBareLiterals(old.claim.expected), held) > 0.7;
  };
  const moved: AssertionVerdict[] = [];
  const missing: Assertion[] = [];
  for (const old of same.lost) {
    const heir = gains.findClaimer(old) ?? (hasBecomeRow(old) ? after : undefined);
    if (heir) moved.push({ fate: "moved", old, heir });
    else if (!old.vacuous) missing.push(old);
  }
  const alike = pairUp(missing, same.gained, [
    ({ claim }) => makeTokensKey(joinOperands(claim)),
    ({ claim }) => `${claim.negated} ${makeSkeleton(joinOperands(claim))}`,
    makeSubjectKey,
    ({ written }) => makeTokensKey(written.subject),
    ({ claim }) => makeShape(joinOperands(claim)),
  ]);
  return [
    ...moved,
    ...[...same.pairs, ...alike.pairs].flatMap(([old, now]) => (old.vacuous ? [] : judgePair(old, now))),
    ...judgeLost(alike, before, after, gains),
  ];
}
