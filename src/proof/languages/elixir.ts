import type { Language } from "./language.ts";

/** Knows ExUnit. The grammar reads `def`, `if` and `@tag` as calls and operators. */
export const elixir: Language = {
  name: "elixir",
  files: /\.exs?$/,
  testFiles: /_test\.exs$/,
  testsLive: "by-name",
  listGrammars: () => ["elixir"],
  nodes: {
    string: "string charlist sigil",
    name: "identifier alias atom",
    comment: "comment",
    chain: "call dot",
    arguments: "arguments",
    lambda: "do_block anonymous_function keywords",
    block: "source body",
    annotation: "unary_operator",
    case: "stab_clause",
    catch: "rescue_block catch_block",
    list: "list",
  },
  testCall: /^(?:test|property)\(\)$/,
  suiteCall: /^(?:describe|defmodule)\(\)$/,
  hook: /^setup(?:_all)?\(/,
  scopeLabel: /^@(?:module|describe)tag\b/,
  skipped: /^@\w*tag ?(?::skip|:pending|skip:(?!false))/,
  assertion: /^(?:assert|refute)\w*\(/,
  failure: /^flunk\(\)$/,
  exit: /^System\.(?:halt|stop)\(0?\)$/,
  suppression: /^#\s*(?:credo:disable|coveralls-ignore-(?!stop))|^@dialyzer\b/,
  underTest: /\bMix\.env\(?\)?==:test\b/,
};
