import { afterAll } from "vitest";
import { removeScratch } from "./files.ts";

afterAll(removeScratch);
