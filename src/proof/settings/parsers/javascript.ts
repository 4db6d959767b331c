// The value that a JavaScript or TypeScript file of settings exports, as far as it can be told without running it.
import { type Node, parse } from "../../../syntax/parse.ts";

const DEEPEST_VALUE = 30;
const MOST_NODES = 50_000;

const listParts = (node: Node | null | undefined): Node[] =>
  node?.namedChildren.filter((child) => child.type !== "comment") ?? [];
const readKey = (node: Node | null): string => node?.text.replace(/^["'`]|["'`]$/g, "") ?? "";
const chooseGrammar = (path: string): string => (/\.[cm]?ts$/.test(path) ? "typescript" : "javascript");

/** The code without comments, spacing, the kind of quotes and trailing commas. */
function joinTokens(node: Node): string {
  if (node.type === "comment" || node.type === "," || node.type === ";") return "";
  if (node.type === "string") return JSON.stringify(readKey(node));
  return node.childCount === 0 ? node.text : node.children.map(joinTokens).join("");
}

/** What the file exports. In the result, a list stands for values that are merged, and the key "" for spread values. */
function readExportedValue(root: Node): unknown {
  const constants = new Map(
    root
      .descendantsOfType("variable_declarator")
      .map((node) => [node.childForFieldName("name")?.text, node.childForFieldName("value")]),
  );
  let budget = MOST_NODES;
  function evaluate(node: Node | null | undefined, depth: number): unknown {
    if (!node || depth > DEEPEST_VALUE || budget-- < 0) return [];
    const evaluateChild = (child: Node | null | undefined): unknown => evaluate(child, depth + 1);
    const evaluateField = (name: string): unknown => evaluateChild(node.childForFieldName(name));
    switch (node.type) {
      case "object": {
        const entries = listParts(node)
          .filter((part) => part.type !== "spread_element")
          .map((part) => {
            const key = part.childForFieldName("key") ?? part.childForFieldName("name") ?? part;
            return [readKey(key), evaluateChild(part.childForFieldName("value") ?? part)];
          });
        const spread = listParts(node).filter((part) => part.type === "spread_element");
        return Object.fromEntries(spread.length > 0 ? [["", spread.map(evaluateChild)], ...entries] : entries);
      }
      case "array":
        return listParts(node).map(evaluateChild);
      case "string":
      case "template_string":
        return readKey(node).replace(/\\([\\"'])/g, "$1");
      case "regex":
        return node.childForFieldName("pattern")?.text;
      case "identifier":
      case "shorthand_property_identifier": {
        const value = constants.get(node.text);
        return value && !value.text.startsWith("require(") ? evaluateChild(value) : `\${${node.text}}`;
      }
      case "spread_element":
      case "parenthesized_expression":
      case "as_expression":
      case "satisfies_expression":
      case "await_expression":
      case "return_statement":
        return evaluateChild(listParts(node)[0]);
      case "ternary_expression":
        return [evaluateField("consequence"), evaluateField("alternative")];
      case "arrow_function":
      case "function_expression":
      case "function_declaration":
        return depth < 4 ? evaluateField("body") : `\${${joinTokens(node)}}`;
      case "statement_block":
        return listParts(node)
          .filter((part) => part.type === "return_statement")
          .map(evaluateChild);
      case "call_expression":
      case "new_expression": {
        const args = listParts(node.childForFieldName("arguments"));
        const callee = node.childForFieldName("function")?.text ?? "";
        if (callee === "globalIgnores") return { ignores: evaluateChild(args[0]) };
        const strings = node.descendantsOfType("string").map(readKey);
        if (/(?:resolve|join|fileURLToPath)$/.test(callee) && strings.length > 0) return strings.join("/");
        return args.some((arg) => arg.type !== "string") ? args.map(evaluateChild) : `\${${joinTokens(node)}}`;
      }
      case "number":
      case "true":
      case "false":
      case "unary_expression":
        return node.text;
      default:
        return `\${${joinTokens(node)}}`;
    }
  }
  return listParts(root).flatMap((statement) => {
    if (statement.type === "export_statement" && statement.children.some((child) => child.type === "default"))
      return [evaluate(statement.childForFieldName("value") ?? statement.childForFieldName("declaration"), 0)];
    const [assignment] = listParts(statement);
    if (assignment?.type !== "assignment_expression") return [];
    // Both `module.exports = {…}` and a later `config.test.exclude = […]`.
    const target = assignment.childForFieldName("left")?.text ?? "";
    const [, ...keys] = target.replace(/^module\./, "").split(".");
    const value = evaluate(assignment.childForFieldName("right"), 0);
    return [keys.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value)];
  });
}

/** Undefined for a file with a syntax error. */
export const readJavaScript = (path: string, text: string): Promise<unknown> =>
  parse(chooseGrammar(path), text, (root) => (root.hasError ? undefined : readExportedValue(root)));
