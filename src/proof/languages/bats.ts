import type { Language } from "./language.ts";

/** Bats is Bash, but for the line that begins a test. */
export const bats: Language = {
  name: "bats",
  files: /\.bats$/,
  testFiles: /\.bats$/,
  testsLive: "by-name",
  listGrammars: () => ["bash"],
  prepare: (text) =>
    text.replace(/(?<=^[ \t]*)@test[ \t]+(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^{\n]+)/gm, (head) =>
      "_t_()".padEnd(head.length),
    ),
  nodes: {
    string: "raw_string string heredoc_body",
    name: "command_name word variable_name",
    comment: "comment",
    keyword: "command test_command",
    function: "function_definition",
    block: "program compound_statement do_group",
    assignment: "variable_assignment",
    if: "if_statement",
    loop: "for_statement while_statement",
    list: "array",
  },
  testName: /^_t_$/,
  title: /^@test\s+(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^{\n]*[^{\s]))/,
  hook: /^(?:setup|teardown)(?:_file)?$/,
  scopeLabel: /^# bats (?:test|file)_tags=/,
  focused: /\bbats:focus\b/,
  skipCall: /^skip\(\)$/,
  assertion: /^(?:\[\[?|test|diff|cmp|grep|(?:assert|refute)\w*)\(\)$/,
  failure: /^(?:fail|false)\(\)$/,
  exit: /^exit(?: 0)?$/,
  builtInAssertion: /^(?:assert|refute)(?:_(?:equal|output|line|success|failure))?$/,
  suppression: /^#\s*shellcheck disable/,
};
