import { expect, test } from "vitest";
import * as z from "zod";
import { InputError } from "../../src/lib/errors.ts";
import { defineTool } from "../../src/lib/tool.ts";

const echo = defineTool({
  name: "echo",
  description: "Gives its arguments back.",
  input: z.strictObject({
    title: z.string().min(1),
    depth: z.int().min(1).max(9).default(4),
    force: z.boolean().optional(),
    files: z.array(z.string()).optional(),
    kind: z.enum(["file", "folder"]).optional(),
  }),
  run: async (args, { directory }) => ({ ...args, directory }),
});
const run = (args: unknown) => echo.run(args, { directory: "/here" });

test("numbers, booleans and lists may come as text, and text stays text", async () => {
  expect(await run({ title: "12", depth: "2", force: "false", files: '["a"]' })).toEqual({
    title: "12",
    depth: 2,
    force: false,
    files: ["a"],
    directory: "/here",
  });
});

test("null counts as absent", async () => {
  expect(await run({ title: "t", depth: null, force: null })).toEqual({ title: "t", depth: 4, directory: "/here" });
});

test.each([
  [undefined, 'argument "title": expected text, got nothing'],
  [{ title: null }, 'argument "title": expected text, got nothing'],
  [{ title: "" }, 'argument "title": expected string to have >=1 characters, got ""'],
  [{ title: "t", depth: "very\ndeep" }, 'argument "depth": expected a number, got "very\\ndeep"'],
  [{ title: "t", depth: 1.5 }, 'argument "depth": expected a whole number, got 1.5'],
  [{ title: "t", depth: "10" }, 'argument "depth": expected number to be <=9, got 10'],
  [{ title: "t", files: ["a", 2] }, 'argument "files.1": expected text, got 2'],
  [{ title: "t", kind: "pipe" }, 'argument "kind": expected one of file, folder, got "pipe"'],
  [{ title: "t", toString: "x" }, 'unknown argument "toString"; the arguments are title, depth, force, files, kind'],
  [["t"], "arguments: expected an object, got a list"],
])("%j is refused in one line", async (args, message) => {
  await expect(run(args)).rejects.toStrictEqual(new InputError(`echo: ${message}.`));
});

test("the schema for models shows plain types and requires no argument that has a default", () => {
  expect(z.toJSONSchema(echo.input, { io: "input" })).toMatchObject({
    required: ["title"],
    properties: { depth: { type: "integer", default: 4 }, force: { type: "boolean" } },
  });
});
