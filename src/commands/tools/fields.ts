import * as z from "zod";

export const text = z.string().refine((value) => !value.includes("\0"), "expected text without a zero byte");
export const words = text.refine((value) => value.trim() !== "", "expected some text");
/** Story files number their stories too, and models then send a number. */
export const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), words);
export const workdir = words.describe("The project's folder");
export const count = z.int().min(1).max(10_000);
