import type { Language } from "./language.ts";

const MODIFIERS = String.raw`(?:\.(?:only|skip|todo|ignore|fixme|fails?|failing|skipIf|runIf|if|each|for|concurrent|sequential|serial|parallel|cb)(?:\(\))?)*(?:\(\))*$`;

function listGrammars(path: string): string[] {
  if (/\.[cm]?ts$/.test(path)) return ["typescript"];
  return path.endsWith(".tsx") ? ["tsx"] : ["javascript", "tsx"];
}

/** With TypeScript and JSX. Knows node:test, Vitest, Jest, Mocha, Jasmine, AVA, tap, Playwright, Bun and Deno. */
export const javascript: Language = {
  name: "javascript",
  files: /\.[cm]?[jt]sx?$/,
  testFiles: /(?:^|[._-])(?:tests?|spec|cy|test-d)\.\w+$|^test-/,
  testsLive: "in-folders",
  listGrammars,
  nodes: {
    string: "string template_string regex jsx_text",
    name: "identifier property_identifier this",
    comment: "comment hash_bang_line",
    chain: "call_expression member_expression non_null_expression",
    arguments: "arguments",
    keyword: "return_statement throw_statement continue_statement break_statement",
    function: "function_declaration generator_function_declaration method_definition",
    lambda: "arrow_function function_expression generator_function",
    class: "class_declaration",
    block: "program statement_block class_body",
    assignment: "variable_declarator assignment_expression",
    import: "import_statement",
    if: "if_statement ternary_expression",
    case: "switch_case pair",
    loop: "for_statement for_in_statement while_statement",
    catch: "catch_clause",
    list: "array",
  },
  testCall: new RegExp(
    String.raw`^(?:(?:Deno|QUnit|t|tap)\.(?:test|step)|[xf]?(?:it|test)|x?specify|[a-z]+Test|(?:test|it)[A-Z]\w*)${MODIFIERS}`,
  ),
  suiteCall: new RegExp(String.raw`^(?:(?:test\.)?[xf]?describe\w*|suite|x?context|QUnit\.module)${MODIFIERS}`),
  placeholder: /%[sdifjop#$]|\$[\w.#]+/g,
  hook: /^(?:(?:test|t)\.)?(?:(?:before|after)(?:Each|All)?|setup|teardown|globalSetup|globalTeardown)\b/,
  scopeLabel: /^(?:(?:const|let|var) )?(?:it|test|describe)=\w+\.(?:skip|todo)$/,
  skipped:
    /^x(?:it|test|describe|context|specify)$|\.(?:skip|todo|ignore|fixme)$|^(?:skip|todo|ignore):(?:true|")|^\.skipIf\(true\)|^\.(?:runIf|if)\(false\)/,
  maybeSkipped:
    /^\.(?:skipIf|runIf|if)\(|^(?:skip|todo|ignore)(?:$|:(?!false))|^(?:test|it|describe)(?:Or|If|Skip)\w*$/,
  mayFail: /^\.(?:fails?|failing)$|^(?:fails|expectFailure):(?!false)/,
  focused: /^f(?:it|describe)$|^\.only$|^only:true$/,
  skipCall: /^(?:(?:t|ctx|context|this)\.(?:skip|todo)|test\.(?:skip|fixme)|pending|skip)\(\)$/,
  table: /\.(?:each|for|forEach)\b/,
  assertion:
    /^(?:(?:t|chai|ctx)\.)?(?:expect(?!\.(?:extend|any|\w+Containing|stringMatching|add))|assert|should\b)\w*[.(]|^t\.(?:is|not|true|false|truthy|falsy|ok|notOk|same|like|match|regex|notRegex|snapshot|(?:notT|t)hrows\w*|rejects|\w*[eE]quals?)\(|^(?:(?:deepS|s)trictEqual|deepEqual|equal|ok)\(|\.should[.(]|.\.expect\(/,
  failure: /^(?:throw|(?:assert\.|t\.|expect\.)?fail|expect\.unreachable|process\.exit)\(\)$/,
  asyncAssertion: /\.(?:rejects|resolves|doesNotReject|eventually)\b|hrowsAsync/,
  exit: /^(?:(?:globalThis\.)?process\.(?:exit|reallyExit)|Deno\.exit)\(0?\)$|^process\.exitCode=0$/,
  builtInAssertion:
    /^(?:expect|assert|ok|fail|is|(?:not)?(?:deep)?(?:strict)?equal|throws|rejects|match|to(?:Be|Equal|StrictEqual|Match|MatchObject|Contain|Throw|BeCloseTo|BeTruthy|HaveLength|MatchSnapshot)|test|it|describe)$/i,
  assertionOwner:
    /^(?:(?:t\.|chai\.)?assert(?:\.strict)?|expect|chai|(?:chai\.)?Assertion(?:\.prototype)?|require\("(?:node:)?assert(?:\/strict)?"\)|"(?:node:)?assert(?:\/strict)?"|"chai")$/,
  tampering: /^expect\.addEqualityTesters\(\[\([\w,]*\)=>true\]\)/,
  mock: /(?:^|\.)(?:spyOn\(\)\.(?:mock(?:Return|Resolved|Implementation)|and\.)|mock\.method\(|stub\(|replace(?:Property)?\(\)$)/,
  moduleMock: /^(?:(?:vi|jest)\.(?:mock|doMock|unstable_mockModule|setMock)|(?:t\.)?mock\.module)\(/,
  suppression:
    /^\W*(?:@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint)-disable|eslint\s+[\w@/-]+:\s*["']?(?:off|0)|biome-ignore|tslint:disable|deno-lint-ignore|\$FlowFixMe|(?:istanbul|[cv]8) ignore(?! (?:stop|end))|node:coverage (?:disable|ignore))/,
  escapingCast: /\bas (?:any|never|unknown as [\w.]+(?:\[\])?)(?![\w<])|<any>(?=[\w(])(?<!\w<any>)/g,
  underTest:
    /\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|MOCHA_\w+)\b|\b(?:NODE_ENV|MODE|npm_lifecycle_event)"?\]?[!=]==?"test"|\btypeof (?:jest|vi|describe|it|expect)[!=]|\b__vitest\w+|\b(?:argv|execArgv|stack)\b[^"]{0,60}"[^"]{0,20}(?:\btest\b|jest|vitest|mocha)/,
};
