// The JUnit XML format, for the runners that write it.
import * as z from "zod";
import { load } from "../../lib/load.ts";
import type { TestResult } from "../ledger.ts";
import type { Listing, TextFile } from "./runner.ts";

const text = z.string().optional();
/** An element without attributes is parsed as its text. */
const element = <Shape extends z.ZodType>(shape: Shape) =>
  z.array(z.preprocess((value) => (typeof value === "string" ? { "#text": value } : value), shape)).optional();

const problems = element(z.object({ "@message": text, "#text": text }));
const caseSchema = z.object({
  "@name": text,
  "@classname": text,
  "@file": text,
  "@status": text,
  failure: problems,
  error: problems,
  skipped: problems,
});

interface Suite {
  "@name"?: string | undefined;
  "@file"?: string | undefined;
  testcase?: z.infer<typeof caseSchema>[] | undefined;
  testsuite?: Suite[] | undefined;
}
const suiteSchema: z.ZodType<Suite> = z.lazy(() =>
  z.object({ "@name": text, "@file": text, testcase: element(caseSchema), testsuite: element(suiteSchema) }),
);
const documentSchema = z.object({ testsuites: element(suiteSchema), testsuite: element(suiteSchema) });

/** JUnit's `sum(int)[2]`, pytest's `sum[a]` and PHPUnit's `sum with data set #1`. */
const GENERATED = /^([\w$]+)(?:\([^()]*\))?(?:\[(.*)\]| with data set (.*))$/s;

function listTests(runner: string, suite: Suite, inheritedFile?: string): TestResult[] {
  const suiteFile = suite["@file"] ?? inheritedFile;
  const own = (suite.testcase ?? []).map((test): TestResult => {
    const [problem] = test.failure ?? test.error ?? [];
    const isSkipped = test.skipped !== undefined || /^(notrun|disabled|skipped)$/.test(test["@status"] ?? "");
    const name = test["@name"] ?? "";
    const [, title = name, index, dataSet] = GENERATED.exec(name) ?? [];
    return {
      runner,
      file: test["@file"] ?? suiteFile,
      scope: test["@classname"] || suite["@name"],
      titles: problem && (name === "" || name === "initializationError") ? [] : [title],
      variant: index ?? dataSet,
      // Node writes both for a todo that fails.
      outcome: isSkipped ? "skipped" : problem ? "failed" : "passed",
      message: isSkipped ? undefined : problem?.["@message"] || problem?.["#text"],
    };
  });
  return [...own, ...(suite.testsuite ?? []).flatMap((inner) => listTests(runner, inner, suiteFile))];
}

/** Another kind of XML gives nothing. A report that is cut short is a gap, and none of its tests count. */
export function parseJunit(runner: string, { path, text }: TextFile): Listing {
  const isReport =
    text.trim() === "" ? /junit|TEST-|result|report/i.test(path) : /<testsuites?[\s>/]/.test(text.slice(0, 4000));
  if (!isReport) return {};
  const gap = { gaps: [`${runner}: ${path} is not a whole JUnit report`] };
  const { XMLParser, XMLValidator } = load("fast-xml-parser");
  if (XMLValidator.validate(text) !== true) return gap;
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  let parsed: unknown;
  try {
    parsed = parser.parse(text);
  } catch {
    // The parser has limits of its own, on nesting and entities.
    return gap;
  }
  const document = documentSchema.safeParse(parsed).data;
  const suites = document?.testsuites ?? document?.testsuite;
  return suites ? { tests: suites.flatMap((suite) => listTests(runner, suite)) } : gap;
}
