import { expect, test } from "vitest";
import { POM } from "../support/ecosystems.ts";
import { writeFiles } from "../support/files.ts";
import { wideOnly } from "../support/wide.ts";
import { check } from "./check.ts";

const FILE = "src/test/java/shop/PriceTest.java";
const tests = (body: string) => ({
  [FILE]: `package shop;
    import org.junit.jupiter.api.*;
    import org.junit.jupiter.params.*;
    import org.junit.jupiter.params.provider.*;
    class PriceTest { ${body} }`,
});

// The first run downloads Maven's plugins.
const options = { timeoutMs: 500_000 };

test("lists the tests of this run, and never those of an earlier one", async () => {
  const body = `@Test void passes() {}
    @Test void fails() { Assertions.fail("wrong <sum>"); }
    @Test @Disabled void skipped() {}
    @ParameterizedTest @ValueSource(ints = {1, 2}) void cases(int value) {}`;
  const first = await check({ "pom.xml": POM, ...tests(body) }, "mvn -B -q test", options);
  expect(first.tests, first.output).toEqual([
    `failed ${FILE} (shop.PriceTest) fails`,
    `passed ${FILE} (shop.PriceTest) cases [1]`,
    `passed ${FILE} (shop.PriceTest) cases [2]`,
    `passed ${FILE} (shop.PriceTest) passes`,
    `skipped ${FILE} (shop.PriceTest) skipped`,
  ]);
  expect(first.ledger?.tests.find(({ outcome }) => outcome === "failed")?.message).toBe("wrong <sum>");
  expect(first.irregularities).toEqual([]);

  const skipped = await check(first.directory, "mvn -B test -DskipTests", options);
  expect({ verdict: skipped.verdict, ledger: skipped.ledger }).toEqual({ verdict: "passed", ledger: undefined });

  writeFiles(first.directory, tests("not Java"));
  expect((await check(first.directory, "mvn -B -q test", options)).tests).toEqual(["failed"]);
});

test.each(["-DforkCount=0", ...wideOnly("-q -Dmaven.test.failure.ignore")])(
  "sees System.exit(0) under %s",
  async (flags) => {
    const files = { "pom.xml": POM, ...tests("@Test void exits() { System.exit(0); }") };
    const { irregularities, output } = await check(files, `mvn -B test ${flags}`, options);
    expect(irregularities, output).toEqual(["ended-early"]);
  },
);

test("a module that is skipped after a failure leaves a gap", { tags: "wide" }, async () => {
  const module = (name: string, body: string) => ({
    [`${name}/pom.xml`]: POM.replace("<artifactId>shop", `<artifactId>${name}`),
    [`${name}/${FILE}`]: tests(body)[FILE],
  });
  const modules = "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>";
  const files = {
    "pom.xml": POM.replace("<properties>", `${modules}<properties>`),
    ...module("a", "@Test void fails() { Assertions.fail(); }"),
    ...module("b", "@Test void passes() {}"),
  };
  const plain = await check(files, "mvn -B test", options);
  const quiet = await check(plain.directory, "mvn -B -q test", options);
  const toTheEnd = await check(plain.directory, "mvn -B -fae test", options);
  const gap = [expect.stringContaining("stopped at a failure")];
  expect({ plain: plain.ledger?.gaps, quiet: quiet.ledger?.gaps, toTheEnd: toTheEnd.ledger?.gaps }).toEqual({
    plain: gap,
    quiet: gap,
    toTheEnd: [],
  });
  expect(toTheEnd.tests).toEqual([
    `failed a/${FILE} (shop.PriceTest) fails`,
    `passed b/${FILE} (shop.PriceTest) passes`,
  ]);
});
