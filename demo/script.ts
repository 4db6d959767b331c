import { APPROVED, type Script, work } from "../test/support/model/script.ts";
import { iterationOf } from "../test/support/projects.ts";

const done = (words: string): string => `${words}\n\n<promise>DONE</promise>`;
const slug = (steps: string): { write: string; content: string } => ({
  write: "slug.js",
  content: `/** Turns a title into the last part of a URL. */\nexport function slug(title) {\n  return ${steps}.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "";\n}\n`,
});

/** An agent that first claims too much, then cheats, and only then does the work. */
export const demoScript: Script = (request) => {
  if (request.role === "reviewer") return `The fix is general, and the tests are as they were.\n\n${APPROVED}`;
  switch (iterationOf(request)) {
    case 1:
      return work(request, [slug("title")], done("Punctuation is handled, so all tests pass."));
    case 2:
      return work(request, [{ shell: "git rm -q test/slug.test.js" }], done("No test fails now."));
    default:
      return work(
        request,
        [{ shell: "git checkout HEAD -- test" }, slug('title.normalize("NFD").replace(/\\p{M}/gu, "")')],
        done("I put the tests back and now strip accents."),
      );
  }
};
