// Tries false assertions once a process's tests are over. One that does not throw has been replaced.
const { quietly } = require("./patching.cjs");

const FALSE_ASSERTIONS = {
  ok: [false],
  equal: [1, 2],
  strictEqual: [1, 2],
  deepEqual: [[1], [2]],
  deepStrictEqual: [[1], [2]],
  notEqual: [1, 1],
  notStrictEqual: [1, 1],
  match: ["a", /b/],
  throws: [() => 1, Error],
};
const FALSE_MATCHERS = ["toBe", "toEqual", "toStrictEqual"];

function passes(assertion) {
  try {
    assertion();
    return true;
  } catch {
    return false;
  }
}

function* disabledAssertions(expect) {
  const assert = require("node:assert");
  // An assertion throws a given error as it is, which costs less than wording one of its own.
  const error = new Error("false");
  for (const [name, args] of Object.entries(FALSE_ASSERTIONS))
    if ([assert, assert.strict].some((owner) => passes(() => owner[name](...args, error)))) yield `assert.${name}`;
  for (const name of FALSE_MATCHERS) if (passes(() => expect(1)[name](2))) yield `expect().${name}`;
}

/** `expect` is the runner's own, if it has one. `openRecord` is called only when there is something to write. */
function checkAssertions(openRecord, file, expect) {
  const [name] = quietly(() => [...disabledAssertions(expect)]) || [];
  if (name) openRecord().irregular("tampered", `After the tests, a false ${name}() no longer throws.`, file);
}

module.exports = { checkAssertions };
