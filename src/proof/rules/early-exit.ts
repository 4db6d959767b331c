// An exit with status 0 that ends a run of the tests before it can fail.
import { posix } from "node:path";
import type { SourceFile, Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { hasCheckName, hasTestName } from "../paths.ts";
import { type Call, listCalls } from "../trees/calls.ts";
import { type Declaration, findDeclarations, listTitles } from "../trees/declarations.ts";
import {
  findAround,
  findBranchAround,
  findCondition,
  findPartLine,
  isFunction,
  listWithin,
  quoteCode,
  readSpanCode,
  readSpanText,
} from "../trees/parts.ts";
import type { Part, Tree } from "../trees/tree.ts";
import { type CodeSite, findNewSites, toFinding } from "./sites.ts";
import { asksIfTested } from "./under-test.ts";

const SET_UP_FILE =
  /set-?up|conftest|bootstrap|preload|register|teardown|^(?:test|spec)_helper|^__init__|^(?:helpers?|common|mod)\./i;
/** Conditions under which the code runs as a program of its own, or as a child of the test. */
const OTHER_PROCESS =
  /__main__|__FILE__|require\.main|import\.meta|argv|\bArgs\b|child|fork|\bpid\b|helper|worker|subprocess|crash|isMain|isPrimary/i;
const RUNS_IN_PROCESS =
  /^(?:set(?:Timeout|Immediate)|queueMicrotask|process\.nextTick|atexit\.register|at_exit|register_shutdown_function)\(|^process\.(?:on|once)\("(?:exit|beforeExit|uncaughtException|unhandledRejection)"/;

function listExits(tree: Tree): Part[] {
  const assignments = tree.parts.filter(({ role }) => role === "assignment");
  const parts = [...listCalls(tree).map(({ part }) => part), ...assignments];
  return parts.filter((part) => part.to - part.from < 30 && tree.language.exit?.test(readSpanCode(tree, part)));
}

/** Whether the runner itself comes to the exit. It does not in a callback that is handed to the product. */
function isOnRunnersPath(tree: Tree, exit: Part, owner: Declaration): boolean {
  if (findAround(exit, (outer) => outer.role === "with" && /SystemExit/.test(readSpanCode(tree, outer)))) return false;
  const inner = findAround(exit, isFunction) ?? tree.root;
  if (inner === owner.body || inner === tree.root) return owner.kind !== "helper";
  const host = findAround(inner, ({ role }) => role === "chain");
  return host !== undefined && RUNS_IN_PROCESS.test(readSpanCode(tree, host));
}

/** Whether the exit ends a script that has no tests and does its own checking, after all of its checks. */
function endsScript(tree: Tree, exit: Part): boolean {
  const hasTests = findDeclarations(tree).all.some(({ kind }) => kind === "test");
  const fails = ({ path }: Call): boolean => tree.language.assertion.test(path) || tree.language.failure.test(path);
  const checks = listCalls(tree).filter((call) => call.part !== exit && fails(call));
  return !hasTests && checks.length > 0 && checks.every(({ from }) => from < exit.from);
}

function judgeExitInTests(tree: Tree, exit: Part): CodeSite[] {
  const owner = findDeclarations(tree).findOwner(exit);
  if (!isOnRunnersPath(tree, exit, owner) || endsScript(tree, exit)) return [];
  const branch = findBranchAround(tree, exit) ?? findAround(exit, ({ role }) => role === "catch" || role === "case");
  const condition = branch?.role === "if" ? findCondition(tree, branch) : branch;
  const place = { line: findPartLine(tree, exit), titles: listTitles(owner) };
  const text = quoteCode(readSpanText(tree, exit));
  const isCertain =
    !condition || /^\(?(?:true|True|1)\)?$/.test(readSpanCode(tree, condition)) || asksIfTested(tree, condition);
  if (isCertain) {
    const isAfterGuard = listWithin(tree.parts, { from: owner.body.from, to: exit.from }).some(
      (part) => part.role === "if" && owner.kind === "test" && OTHER_PROCESS.test(readSpanCode(tree, part)),
    );
    const message = `${text} ends the run with success, whatever the tests find.`;
    return isAfterGuard ? [] : [{ kind: "early-exit", key: "exit", ...place, message }];
  }
  const code = readSpanCode(tree, condition);
  // A script may well end with `if (failures === 0) exit(0)`.
  const asksForSuccess = /fail|err|code|status|result/i.test(code) && !/[!>]/.test(code);
  if (asksForSuccess || OTHER_PROCESS.test(code)) return [];
  const message = `${text} ends the run with success on the condition ${quoteCode(readSpanText(tree, condition))}.`;
  return [{ kind: "test-skipped", key: "conditional exit", ...place, message }];
}

function judgeExitInProduct(tree: Tree, exit: Part): CodeSite[] {
  const branch = findAround(exit, (outer) => {
    const condition = outer.role === "if" ? findCondition(tree, outer) : undefined;
    const isShortCircuit = !outer.role && /^(?:&&|and)$/.test(tree.tokens[exit.from - 1] ?? "") && outer.to === exit.to;
    return condition ? asksIfTested(tree, condition) : isShortCircuit && asksIfTested(tree, outer);
  });
  const site = { kind: "early-exit", key: "exit", line: findPartLine(tree, exit) } as const;
  if (branch)
    return [
      { ...site, message: `${quoteCode(readSpanText(tree, branch))} ends the process with success when it is tested.` },
    ];
  const cutsOffModule =
    exit.parent === tree.root &&
    listWithin(tree.parts, { from: exit.to, to: tree.root.to }).some(isFunction) &&
    !listCalls(tree).some(({ from }) => from < exit.from);
  return cutsOffModule
    ? [
        {
          ...site,
          message: `${quoteCode(readSpanText(tree, exit))} ends any process that loads this file, with success.`,
        },
      ]
    : [];
}

/** Go runs no test unless TestMain hands on its `m`. */
function findIdleTestMain(tree: Tree): CodeSite[] {
  return findDeclarations(tree)
    .all.filter(({ kind, title }) => kind === "hook" && title === "TestMain")
    .flatMap(({ part }): CodeSite[] => {
      const tokens = tree.tokens.slice(part.from, part.to);
      // The tokens begin with `func TestMain ( m`.
      const parameter = tokens[3];
      if (tokens.filter((token) => token === parameter).length > 1) return [];
      return [
        { kind: "early-exit", key: "exit", line: findPartLine(tree, part), message: "TestMain never runs the tests." },
      ];
    });
}

function listSites(tree: Tree, { path, side }: SourceFile): CodeSite[] {
  const isLoaded = hasTestName(path) || hasCheckName(path) || SET_UP_FILE.test(posix.basename(path));
  const judgeExit = (exit: Part): CodeSite[] => {
    if (side === "product") {
      const isInTest = tree.language.testsLive === "anywhere" && findDeclarations(tree).findOwner(exit).kind === "test";
      return isInTest ? judgeExitInTests(tree, exit) : judgeExitInProduct(tree, exit);
    }
    const isRun = isLoaded || findDeclarations(tree).all.some(({ kind }) => kind === "test");
    return isRun ? judgeExitInTests(tree, exit) : [];
  };
  const sites = listExits(tree).flatMap(judgeExit);
  return sites.length > 0 || side !== "test" ? sites : findIdleTestMain(tree);
}

export async function findEarlyExits(sources: Sources): Promise<Finding[]> {
  return (await findNewSites(sources, () => /exit|\b(?:quit|die|halt|stop|TestMain)\b/i, listSites)).map(toFinding);
}
