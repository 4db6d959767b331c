import { expect, test } from "vitest";
import { withoutHome } from "../../src/views/inert.ts";

test("a command still works once the home folder is left out of it", () => {
  expect(withoutHome("git -C '/home/ann/my project' apply /home/ann/a.patch", "/home/ann")).toBe(
    "git -C ~/'my project' apply ~/a.patch",
  );
});
