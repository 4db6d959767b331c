import type { Language } from "./language.ts";

/** Knows pytest and unittest. */
export const python: Language = {
  name: "python",
  files: /\.py$/,
  testFiles: /^test_|_tests?\.py$|^tests?\.py$/,
  testsLive: "in-folders",
  listGrammars: () => ["python"],
  nodes: {
    string: "string",
    name: "identifier",
    comment: "comment line_continuation",
    chain: "call attribute",
    arguments: "argument_list",
    keyword: "assert_statement return_statement raise_statement continue_statement break_statement",
    function: "function_definition",
    lambda: "lambda",
    class: "class_definition",
    block: "module block",
    annotation: "decorator",
    assignment: "assignment",
    import: "import_statement import_from_statement",
    if: "if_statement elif_clause conditional_expression",
    case: "case_clause pair",
    loop: "for_statement while_statement",
    catch: "except_clause",
    with: "with_statement",
    list: "list tuple",
  },
  testName: /^test/,
  helperLabel: /^@(?:\w+\.)?fixture\b/,
  uncollectedClass: /^class (?!Test)\w+(?:\((?:object)?\))?:/,
  redefines: true,
  hook: /^(?:set[uU]p|tear[dD]own|asyncSetUp|pytest_)|autouse=True/,
  scopeLabel: /^(?:pytestmark|__test__)=/,
  skipped:
    /(?:^@|\bmark\.|\bunittest\.)skip(?:\b|[iI]f\((?:True\b|not PY2,|sys\.version_info>=?\((?:2|3,?\)|3,0\)))|Unless\(False\b)|^__test__=False/,
  maybeSkipped: /(?:^@|\bmark\.|\bunittest\.)skip\w+/,
  mayFail: /(?:^@|\bmark\.|\bunittest\.)(?:xfail|expectedFailure)\b/,
  focused: /^@pytest\.mark\.(?:only|focus)$/,
  skipCall: /^(?:pytest\.(?:skip|xfail)|self\.skipTest|(?:unittest\.)?SkipTest|skip)(?:\(\))?$/,
  assumeCall: /^pytest\.importorskip\(/,
  table: /\b(?:parametrize|parameterized|fixture)\b/,
  assertion: /(?:^|\.)_?assert\w*\(\)$|^(?:pytest\.)?(?:raises|warns|deprecated_call)\(/,
  failure: /^(?:raise|(?:self|pytest)\.fail|sys\.exit)\(\)$/,
  exit: /^(?:(?:sys\.|os\._)?exit|quit)\(0?\)$|^atexit\.register\(os\._exit,0\)$|^raise SystemExit(?:\(0?\))?$|^pytest\.exit\(.*(?:returncode=|,)0\)$/,
  builtInAssertion:
    /^(?:assert(?:Not)?(?:Equals?|True|False|Is|IsNot|IsNone|IsNotNone|In|IsInstance|Raises|AlmostEqual|Greater|Less|(?:List|Dict|Set|Tuple|Count)Equal)|_baseAssertEqual|fail|raises|approx|add(?:Failure|Error)|wasSuccessful)$/,
  assertionOwner: /^"?(?:self|cls|pytest|[\w.]*(?:TestCase|TestResult|Tests?)|Test\w+)"?$/,
  tampering:
    /^[\w.()]+\.outcome="(?:passed|skipped)"$|^\w*session\.(?:exitstatus=(?:0|[\w.]*\.OK)|testsfailed=0)$|^call\.excinfo=None$|^\w+\.force_result\((?:None|True|\[\])\)$|^item\.(?:runtest|obj)=lambda\b/,
  mock: /(?:^|\.)(?:patch(?:\.object)?|setattr)\(\)/,
  suppression:
    /#\s*(?:noqa|nosec|type:\s*ignore|(?:pyright|ty):\s*(?:ignore|basic|\w+=false)|mypy:\s*(?:ignore-errors|disable)|pylint:\s*(?:disable|skip-file)|(?:ruff|flake8):\s*noqa|pragma:\s*no (?:cover|branch))/i,
  escapingCast: /\b(?:\w+\.)?cast\("?(?:\w+\.)?Any"?,/g,
  docTests: {
    check: /(?<=^[ \t]*)>>> .*(?:\n[ \t]*\.\.\. .*)*(?:\n[ \t]*(?!>>>|"""|''')\S.*){1,20}/gm,
    onlyWith: "doctest",
  },
  underTest:
    /\bPYTEST_(?:CURRENT_TEST|VERSION)\b|"_?(?:pytest|unittest)"(?:not )?in sys\.(?:modules|argv)|sys\.modules\.get\("(?:pytest|unittest)"|\b(?:inspect\.(?:stack|currentframe)|_getframe|extract_stack)\(.{0,120}(?:"test|\.(?:co_name|function)(?:==|\.(?:starts|ends)with\())|"test\w*"in.{0,60}\b(?:inspect\.stack|_getframe|sys\.argv)/,
};
