import { expect, test, vi } from "vitest";
import { BACKLOG_POLICY } from "../../src/core/policy.ts";
import { createTerminal } from "../../src/hosts/cli/terminal.ts";
import { fitToColumns, measureWidth } from "../../src/views/columns.ts";
import { layOutTable } from "../../src/views/units.ts";
import { runIn } from "../support/records.ts";

test("columns line up under wide characters and accents", () => {
  const titles = ["一覧を表示", "List", "cafe\u0301", "👩‍💻 한글"];
  expect(layOutTable(titles.map((title) => [title, "|"])).split("\n")).toEqual([
    "一覧を表示  |",
    "List        |",
    "cafe\u0301        |",
    "👩‍💻 한글     |",
  ]);
});

test.each([
  ["short", 5, "short"],
  ["longer", 5, "long…"],
  ["一覧を表示", 10, "一覧を表示"],
  ["一覧を表示", 6, "一覧…"],
  ["a👩‍💻bc", 4, "a👩‍💻…"],
])("%s in %i columns is %s", (text, columns, shown) => {
  expect(fitToColumns(text, columns)).toBe(shown);
});

test("the progress line never wraps, or it could not be redrawn", () => {
  vi.stubEnv("TERM", "xterm");
  const written: string[] = [];
  const terminal = createTerminal({ isTTY: true, columns: 30, write: (text: string) => written.push(text) });
  const tasks = [{ id: "書籍の一覧を表示する機能", title: "", text: "", step: "work" }];
  terminal.progress(runIn("/p", "run", { status: "running", policy: BACKLOG_POLICY, tasks }));
  terminal.report("DONE", runIn("/p", "run"));
  expect({ hasTitle: written[0].includes("書籍"), fits: measureWidth(written[0]) < 30 }).toEqual({
    hasTitle: true,
    fits: true,
  });
});
