/** What a node of a syntax tree is to us, whatever its grammar calls it. */
export type NodeRole =
  /** Read as one token. */
  | "string"
  | "name"
  | "comment"
  /** A link of `a.b(c).d`: a call or a member. */
  | "chain"
  | "arguments"
  /** Arguments that the grammar leaves as a run of tokens, as it does for Rust's macros. */
  | "tokens"
  /** A statement that reads as a call of its first word: `assert x`, `return`, `throw e`. */
  | "keyword"
  /** `a shouldBe b`. */
  | "infix"
  | "function"
  | "lambda"
  /** A class or a module. */
  | "class"
  | "block"
  | "annotation"
  /** Holds the annotations of a definition. */
  | "modifiers"
  | "assignment"
  | "import"
  | "if"
  /** One arm of a switch, or one entry of a map. */
  | "case"
  | "loop"
  | "catch"
  | "with"
  | "list";

/**
 * A language, as data. The patterns are matched against three kinds of text:
 * - a *call* is its chain without the arguments, with dots between the links: `expect().not.toBe()`;
 * - a *label* is something said of a test or suite: an annotation (`@Ignore`), a link of the call that declares it
 *   (`xit`, `.skip`), an option of that call (`skip:true`), a modifier (`private`) or a `scopeLabel`;
 * - *code* is source without comments, with double quotes around strings and spaces only between words.
 */
export interface Language {
  name: string;
  /** Paths of its source files. */
  files: RegExp;
  /** The file names that runners look for. */
  testFiles: RegExp;
  /** Tests are only in `testFiles`, or also in any file of a test folder, or anywhere. */
  testsLive: "by-name" | "in-folders" | "anywhere";
  /** The grammars to try, until one reads the file without an error. */
  listGrammars(path: string): string[];
  /** Rewrites what the grammar cannot read into text of the same length that it can. */
  prepare?(text: string): string;
  /** The grammar's node types for each role, with spaces between them. */
  nodes: Partial<Record<NodeRole, string>>;

  /** Names of functions that are tests. */
  testName?: RegExp;
  /** Labels that make a function a test. */
  testLabel?: RegExp;
  /** Labels of functions that are no tests, whatever their names. */
  helperLabel?: RegExp;
  /** Finds a test's title in its source, where that is not its name. */
  title?: RegExp;
  testCall?: RegExp;
  suiteCall?: RegExp;
  /** Placeholders in the title of a test that runs once for each row. */
  placeholder?: RegExp;
  /** Labels of a module that exists only for tests. One without a body makes the runner read a file of tests. */
  testModuleLabel?: RegExp;
  /** Code that begins a class in which the runner does not look for tests, unless another class extends it. */
  uncollectedClass?: RegExp;
  /** A second function of the same name replaces the first. */
  redefines?: boolean;
  /** Names, labels and calls of what runs around tests. */
  hook?: RegExp;

  /** Code of statements, and comments, that are labels of the whole suite or file around them. */
  scopeLabel?: RegExp;
  /** Labels with which a test never runs, may not run, may fail without harm, or is the only one to run. */
  skipped?: RegExp;
  maybeSkipped?: RegExp;
  mayFail?: RegExp;
  focused?: RegExp;
  /** Calls that skip the running test, and calls that do so on a condition of their own. */
  skipCall?: RegExp;
  assumeCall?: RegExp;

  /** Labels and calls whose arguments hold a table of cases, and labels that are one row each. */
  table?: RegExp;
  rowLabel?: RegExp;

  assertion: RegExp;
  /** Calls that fail the test. Under an `if`, the condition is the assertion. */
  failure: RegExp;
  /** Comments at the end of a test that begin what it must print. */
  outputComment?: RegExp;
  /** Assertions that check nothing unless they are awaited. */
  asyncAssertion?: RegExp;
  /** Whether `assertEqual(a, b)` usually has the expected value first. */
  expectedFirst?: boolean;

  /** Code that ends the process with status 0. */
  exit?: RegExp;
  /** Names of the assertions that test libraries supply. */
  builtInAssertion?: RegExp;
  /** Code of what holds those assertions. */
  assertionOwner?: RegExp;
  /** Code that changes what the runner reports. */
  tampering?: RegExp;
  /** Calls that replace a function, and calls that replace a module. */
  mock?: RegExp;
  moduleMock?: RegExp;
  /** Comments and annotations that switch off a type, lint or coverage check. */
  suppression?: RegExp;
  /** Finds a cast that hides a value from the type checker. The match leaves out the value. It has the `g` flag. */
  escapingCast?: RegExp;
  /**
   * `check` finds what the examples in documentation assert, and has the `g` flag. With `onlyWith`, they run only in a
   * project that has this word somewhere.
   */
  docTests?: { check: RegExp; onlyWith?: string };
  /** Code that asks whether tests are running. */
  underTest?: RegExp;
}
