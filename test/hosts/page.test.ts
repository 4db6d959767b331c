// `report --html`, from the packed package, in real Chromium. With RALPH_SCREENSHOTS set to a folder, it saves pictures.
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { findProgram } from "../../src/adapters/process/find-program.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { gitProject, scratch } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { HOSTILE, HOSTILE_TEAM, MORNING, morningProject, TOKEN } from "../support/morning.ts";
import { read } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";
import { shop } from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";

useScratchHome();
let browser: Browser;
let morning: string;

async function pageOf(directory: string): Promise<string> {
  const file = join(scratch(), "report.html");
  const { PATH, HOME, XDG_STATE_HOME } = process.env;
  const { stdout, stderr } = await spawnRalph(inject("package").root, { PATH, HOME, XDG_STATE_HOME }, directory, [
    "report",
    "--html",
    file,
  ]).ended;
  expect(stdout + stderr).toBe(`Wrote ${file}\n`);
  return file;
}

/** Fails if the page asks for anything but itself, or if the browser has a complaint. */
async function open(file: string, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 900 }, ...options });
  const seen: string[] = [];
  page.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  expect(seen).toEqual([pathToFileURL(file).href]);
  return page;
}

const openAll = (page: Page) => page.$$eval("details", (all) => all.map((each) => each.toggleAttribute("open", true)));
const overflow = (page: Page) => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
async function picture(page: Page, name: string, fullPage = true) {
  if (process.env.RALPH_SCREENSHOTS)
    await page.screenshot({ path: join(process.env.RALPH_SCREENSHOTS, `${name}.png`), fullPage });
}

beforeAll(async () => {
  const executablePath = ["google-chrome", "chromium"].map((name) => findProgram(name)).find(Boolean) ?? "chromium";
  browser = await chromium.launch({ executablePath, env: { HOME: scratch(), PATH: process.env.PATH } });
  const directory = morningProject();
  await ralph(directory, ["stories", "run", "--worktree"], MORNING);
  morning = await pageOf(directory);
});
afterAll(() => browser?.close());

test("the page has the verdict, the proof test by test, the charts, and each iteration", async () => {
  const page = await open(morning);
  await picture(page, "morning");
  expect(await page.innerText("h1")).toBe("NOT DONE\nFailed, 1 task not finished: US-3.");
  expect(await page.innerText("#look")).toMatch(/Rulings\s+US-2 Remove legacy\(\) \(#2\)[^]*its test goes[^]*big\.js/);
  expect(await page.innerText("#proof")).toMatch(
    /legacy is one .*\s+passed\s+did not run\s+bulk discount .*\s+new\s+passed/,
  );
  expect(await page.locator("svg a title").filter({ hasText: "failed" }).allTextContents()).toEqual(
    [3, 4, 5].map((n) => `Iteration ${n}: 2 passed, 1 failed`),
  );
  const heights = await page.$$eval("rect.cost", (bars) => bars.map((bar) => bar.getBoundingClientRect().height));
  expect(heights[4] / heights[0]).toBeCloseTo(0.19 / 0.11, 1);
  expect(await page.locator("section").last().innerText()).toMatch(/resume --hint "…" --run [\w-]+$/);
});

test("the page leads with the requirements, whose evidence links to the probe with both results", async () => {
  const page = await open(morning);
  expect(await page.locator("section").first().innerText()).toMatch(
    /^Requirements\s+3 requirements: 2 run, 1 read[^]*run\s+US-1\s+ten items get 10% off\s+probe at-ten/,
  );
  await page.click("a[href='#probe-1']");
  const results =
    /old code it exits with 1\.\s+ten items cost 100\s+On the new code it exits with 0\.\s+ten items cost 90/;
  await expect.poll(() => page.innerText("#probe-1")).toMatch(results);
  await picture(page, "probe", false);
  await openAll(page);
  expect(await page.innerText("#iteration-1")).toMatch(results);
});

test("the keyboard reaches an iteration by its link, and opens and closes it", { tags: "wide" }, async () => {
  const page = await open(morning);
  const focused = () => page.evaluate(() => document.activeElement.getAttribute("href"));
  for (let presses = 0; presses < 20 && (await focused()) !== "#iteration-4"; presses++)
    await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.innerText("#iteration-4")).toMatch(/a rate of 5%[^]*npm test failed[^]*amount \* 0\.05/);
  const colours = await page.$$eval("#iteration-4 :is(.ins, .del)", (rows) =>
    rows.map((row) => getComputedStyle(row).backgroundColor),
  );
  expect(new Set(colours).size).toBe(2);
  await picture(page, "iteration", false);
  await page.locator(".iteration > summary").nth(3).focus();
  await page.keyboard.press("Space");
  expect(await page.isVisible("#iteration-4")).toBe(false);
});

test.each([["light", 1100], ...wideOnly(["dark", 1100], ["light", 340])])(
  "in %s at %i pixels nothing sticks out, and axe finds no fault",
  async (colorScheme, width) => {
    const page = await open(morning, { colorScheme, viewport: { width, height: 800 } });
    await picture(page, `${colorScheme}-${width}`);
    await openAll(page);
    expect(await overflow(page)).toBe(0);
    const { violations } = await page.evaluate(`${axe.source}; axe.run()`);
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    const red = await page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(red < 128 ? "dark" : "light").toBe(colorScheme);
  },
);

test("in print it is light, and shows every iteration's words", async () => {
  const page = await open(morning, { colorScheme: "dark", viewport: { width: 760, height: 1000 } });
  await page.emulateMedia({ media: "print" });
  await picture(page, "print");
  expect(await page.innerText("#iterations")).toMatch(/get 10% off[^]*a rate of 6%/);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(255, 255, 255)");
});

test("hostile words stay words, and secrets are masked", async () => {
  const directory = shop();
  await ralph(directory, ["--", HOSTILE], HOSTILE_TEAM);
  const file = await pageOf(directory);
  const page = await open(file);
  await openAll(page);
  expect(await page.innerText("h1")).toMatch(/^DONE\n1 requirement not verified: /);
  expect(read(file, "")).not.toContain(TOKEN.slice(0, 12));
  expect(await page.locator("img, script, [onerror], a:not([href^='#'])").count()).toBe(0);
  for (const part of ["#requirements", "#probe-1", "#look", "#work", "#proof", "#iterations", "#change"])
    expect(await page.innerText(part)).toContain("<img src=x onerror=alert(1)> </details>");
  expect(await page.innerText("#change")).toContain("<b>@x|y.txt");
  expect(await page.innerText("#look")).toContain("`quoted`");
});

test("a paused backlog shows the work to merge apart from its unproven edits", { tags: "wide" }, async () => {
  const directory = morningProject();
  const worker = (turn) => {
    if (turn.id === "US-2") turn.write({ "half.js": "half" });
    return turn.id === "US-2" ? turn.pause() : MORNING.worker(turn);
  };
  await ralph(directory, ["stories", "run", "--no-verify", "--no-review"], { worker });
  const page = await open(await pageOf(directory));
  expect(await page.innerText("#change")).toMatch(/^The work that passed\s+3 files/);
  expect(await page.innerText("#unproven")).toMatch(/^Unproven edits of US-2[^]*half\.js/);
});

test("a change deep in a long line, a move, a new mode and a late failure are all to be seen", {
  tags: "wide",
}, async () => {
  const numbers = (count: number) => Array.from({ length: count }, (_, n) => `value${n}`);
  const directory = gitProject({
    "a-huge.txt": "small\n",
    "bundle.js": numbers(2000).join(" "),
    "long.txt": numbers(12_000).join("\n"),
    "old.txt": numbers(50).join("\n"),
    "run.sh": "true\n",
    "to-link": "text\n",
    "windows.txt": "one\n",
    "z-last.txt": "gone\n",
    "check.sh": "test -e old.txt && exit; seq -f 'error: problem %g of a long list' 130; echo the-cause; exit 1",
  });
  await ralph(directory, ["Work", "--max", "1", "--verify", "sh check.sh"], {
    worker({ sh, write }) {
      write({
        "a-huge.txt": "word ".repeat(1_000_000),
        "bundle.js": numbers(2000).with(700, "first").with(1500, "second").join(" "),
        "long.txt": numbers(12_000).with(11_000, "late").join("\n"),
        "windows.txt": "one\r\n",
      });
      sh("mv old.txt new.txt; chmod +x run.sh; ln -sf run.sh to-link; rm z-last.txt");
    },
  });
  const page = await open(await pageOf(directory), { viewport: { width: 360, height: 800 } });
  await openAll(page);
  await picture(page, "odd-changes");
  const change = await page.innerText("#change");
  expect(change).toMatch(/value699 first value701[^]*unchanged characters[^]*value1499 second/);
  expect(change).toMatch(/old\.txt → new\.txt renamed\s+\+0 −0\s+run\.sh plain file → executable/);
  expect(change).toMatch(/symbolic link[^]*windows\.txt line endings changed[^]*z-last\.txt deleted[^]*gone/);
  const counts = /\d+ files, \+\d+ -\d+/;
  expect([change, await page.innerText("header")].map((text) => counts.exec(text)?.[0])).toEqual(
    Array(2).fill("8 files, +5 -6"),
  );
  expect(await page.innerText("#iteration-1")).toContain("the-cause");
  const number = page.locator("#change .ins i", { hasText: "11001" });
  expect(await number.evaluate((each) => each.scrollWidth - each.clientWidth)).toBe(0);
  expect((await number.boundingBox())!.height).toBeLessThan(25);
  expect(await overflow(page)).toBe(0);
});

test("300 iterations and a diff of 50,000 lines give a page of bounded size, which says what it cuts", {
  tags: "wide",
}, async () => {
  const directory = gitProject({ "z/last.txt": "last\n" });
  const text = (n: number, count: number) =>
    Array.from({ length: count }, (_, line) => `export const value${line} = ${n * line};\n`).join("");
  await ralph(directory, ["Write many values", "--max", "300", "--no-verify"], {
    worker({ n, write, spend, sh }) {
      if (n === 300) sh("rm z/last.txt");
      spend(0.02 + (n % 17) / 200, 1000);
      write({ [`src/${n}.js`]: text(n, n === 7 ? 35_000 : 50) });
      return `Wrote part ${n}. ${"More words. ".repeat(n === 7 ? 2000 : 20)}`;
    },
  });
  const file = await pageOf(directory);
  expect(statSync(file).size).toBeLessThan(3 << 20);
  const page = await open(file);
  expect(await page.locator(".iteration").count()).toBe(300);
  await page.click("svg a[href='#iteration-7']");
  await expect
    .poll(() => page.innerText("#iteration-7"))
    .toMatch(/start of this is not shown[^]*The rest is not shown: ralph-loop diff 7/);
  expect(await page.innerText("#change")).toMatch(/1 deleted file\s+z\/last\.txt[^]*300 added files/);

  await page.locator(".more > summary", { hasText: "Iterations 1 to" }).press("Enter");
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (const key of [...Array(12).fill("Tab"), "Enter", ...Array(10).fill("Tab")]) await page.keyboard.press(key);
  expect(await focused()).toMatch(/^250\b/);
  await page.evaluate(() => scrollTo(0, 0));
  await picture(page, "large", false);
});
