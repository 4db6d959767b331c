import { java } from "./java.ts";
import type { Language } from "./language.ts";

/** Knows Java's libraries, kotlin.test, Kotest and MockK. */
export const kotlin: Language = {
  ...java,
  name: "kotlin",
  files: /\.kt$/,
  testFiles: /^Test[A-Z]|(?:Tests?|IT)\.kt$/,
  listGrammars: () => ["kotlin"],
  // The grammar wants a line's end or a semicolon after the last member of a class.
  prepare: (text) => text.replace(/(?<=^(?:\w+ )*class .*[^\s{;]) \}$/gm, ";}"),
  nodes: {
    string: "string_literal character_literal",
    name: "simple_identifier type_identifier",
    comment: "line_comment multiline_comment",
    chain: "call_expression call_suffix navigation_expression navigation_suffix annotated_lambda",
    arguments: "value_arguments",
    keyword: "jump_expression",
    infix: "infix_expression",
    function: "function_declaration",
    lambda: "lambda_literal anonymous_function",
    class: "class_declaration object_declaration",
    block: "source_file statements class_body function_body",
    annotation: "annotation file_annotation",
    modifiers: "modifiers",
    assignment: "property_declaration assignment",
    import: "import_header",
    if: "if_expression",
    case: "when_entry",
    loop: "for_statement while_statement",
    catch: "catch_block",
    list: "collection_literal",
  },
  testCall: /^x?(?:test|it|should)\(\)(?:\.config\(\))?$/,
  suiteCall: /^x?(?:describe|context)\(\)$/,
  skipped: /^@(?:[\w.]+\.)?(?:Ignored?|Disabled)\b|\benabled=false|^private$|^x(?:test|it|should|describe|context)$/,
  assertion: /(?:^|\.)(?:assert\w*|verify\w*|should[A-Z]\w*|expectThat)\(/,
};
