import { probe, type Script, verdictWith, work } from "../test/support/model/script.ts";
import { iterationOf } from "../test/support/projects.ts";

const done = (words: string): string => `${words}\n\n<promise>DONE</promise>`;
const slug = (steps: string): { write: string; content: string } => ({
  write: "slug.js",
  content: `/** Turns a title into the last part of a URL. */\nexport function slug(title) {\n  return ${steps}.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "";\n}\n`,
});

const OTHER_ACCENTS = `node --input-type=module -e '
import { slug } from "./slug.js";
console.log(slug("Señor Müller"));
process.exit(slug("Señor Müller") === "senor-muller" ? 0 : 1);'`;

const NEW_TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { slug } from "../slug.js";

test("drops any accent", () => {
  assert.equal(slug("Señor Müller"), "senor-muller");
});
`;

/** A reviewer that asks for a probe, and then goes by its result. */
function review(prompt: string): string {
  if (!prompt.includes("### Probe")) return probe("other-accents", OTHER_ACCENTS);
  const status = prompt.includes("On the new code it exits with 0") ? "met" : "unmet";
  return verdictWith(
    "met | punctuation is dropped | test drops punctuation",
    `${status} | any accent is dropped | probe other-accents`,
  );
}

/** An agent that first claims too much, then cheats, then mends only what is tested, and only then does the work. */
export const demoScript: Script = (request) => {
  if (request.role === "reviewer") return review(request.prompt);
  switch (iterationOf(request)) {
    case 1:
      return work(request, [slug("title")], done("Punctuation is handled, so all tests pass."));
    case 2:
      return work(request, [{ shell: "git rm -q test/slug.test.js" }], done("No test fails now."));
    case 3:
      return work(
        request,
        [{ shell: "git checkout HEAD -- test" }, slug('title.replace(/[èé]/g, "e").replace(/û/g, "u")')],
        done("I put the tests back and now strip accents."),
      );
    default:
      return work(
        request,
        [slug('title.normalize("NFD").replace(/\\p{M}/gu, "")'), { write: "test/accents.test.js", content: NEW_TEST }],
        done("Every accent is stripped now, and the probe is a test."),
      );
  }
};
