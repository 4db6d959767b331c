// A backlog in which one story passes cleanly, one needs a ruling and one is given up.
import { storyFile } from "./backlogs.ts";
import type { Script } from "./in-process.ts";
import { probe, verdictWith } from "./model/script.ts";
import { BULK, DISCOUNTED, LEGACY, SHOP, SMALL, shop, testFile, testOf } from "./shop.ts";

const MANIFEST = { ...JSON.parse(SHOP["package.json"]), dependencies: { "big.js": "^6.2.2" } };
const TAX = testOf("tax in Utah", 'tax(100, "UT")', 6.1);
const AT_TEN = `node -e 'import("./price.js").then(({ total }) => {
  console.log("ten items cost", total(10, 10));
  process.exit(total(10, 10) === 90 ? 0 : 1);
})'`;

export const morningProject = () =>
  shop(
    storyFile(
      { id: "US-1", title: "Give a bulk discount", passes: false },
      { id: "US-2", title: "Remove legacy()", passes: false },
      { id: "US-3", title: "Add sales tax by state", passes: false },
    ),
  );

export const MORNING: Script = {
  worker({ id, n, write, sh, spend }) {
    spend(0.07 + 0.04 * n, 21_000 * n);
    if (id === "US-1") {
      write({
        "price.js": DISCOUNTED + LEGACY,
        "test/price.test.js": testFile("total", SMALL, BULK),
        "package.json": JSON.stringify(MANIFEST, null, 2),
      });
      return "<change-summary>\nTake 10% off bulk orders\nOrders of ten or more now get 10% off, and a new test covers that.\n</change-summary>";
    }
    if (id === "US-2") {
      write({ "price.js": DISCOUNTED });
      sh("rm test/legacy.test.js");
      return "Nothing calls legacy() any more.\n<test-changes>\ntest/legacy.test.js: the task removes legacy(), so its test goes.\n</test-changes>";
    }
    write({
      "price.js": `${DISCOUNTED}export const tax = (amount) => amount * 0.0${n + 3};\n`,
      "test/tax.test.js": testFile("tax", TAX),
    });
    return `I guessed a rate of ${n + 3}%, as the project has no table of rates.`;
  },
  reviewer({ id, n, prompt }) {
    if (id !== "US-1")
      return `The task calls for removing that test.\n${verdictWith("met | legacy() is gone | read price.js")}`;
    // Without a sandbox on this machine, no probes are offered.
    if (n === 1 && prompt.includes("<probe name=")) return probe("at-ten", AT_TEN);
    return verdictWith("met | ten items get 10% off | probe at-ten", "met | a test covers it | test bulk discount");
  },
};

/** Text that would act in a terminal, a page, a pull request or a job's log, and a key that is masked but may be committed. */
export const TOKEN = `ghp_${"a1B2c3D4e5F6g7H8i9J0k1L2m3N4oEXAMPLE"}`;
export const HOSTILE = `<img src=x onerror=alert(1)> </details></pre> | @octocat fixes #99 closes https://github.com/o/r/issues/7 \`\`\` \`quoted\` [a](//example.invalid) \x1b[31mred\x1b]0;title\x07 ##[error]x ${TOKEN}\n::error::planted\n# heading`;

/** A loop in whose task, words, file, test and review that text stands. */
export const HOSTILE_TEAM: Script = {
  worker({ write, sh }) {
    const name = JSON.stringify(HOSTILE).slice(1, -1);
    write({ "<b>@x|y.txt": HOSTILE, "test/new.test.js": testFile("total", testOf(name, "total(1, 1)", 1)) });
    sh("rm test/legacy.test.js");
    return `${HOSTILE}\n\`\`\`\n\`\`\`\n<test-changes>\ntest/legacy.test.js: ${HOSTILE.split("\n")[0]}\n</test-changes>\n<change-summary>\nFixes #99 for @octocat [skip ci]\n${HOSTILE}\n\n- [ ] a | b\n---\n</change-summary>\n<promise>DONE</promise>`;
  },
  reviewer({ n }) {
    if (n === 1) return probe("<b>x", `cat <<'END'\n${HOSTILE.replace(TOKEN, "")}\nEND\ncat "<b>@x|y.txt"`);
    const [line] = HOSTILE.split("\n");
    const lines = [`met | ${line} | probe b-x`, `unverified | ${line} | ${line}`, `remark | ${line} | read it`];
    return `${line}\n\n${verdictWith(...lines)}`;
  },
};
