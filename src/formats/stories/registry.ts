import { beads } from "./beads.ts";
import type { Format } from "./document.ts";
import { json } from "./json.ts";
import { markdown } from "./markdown/open.ts";
import { taskMaster } from "./task-master.ts";
import { yaml } from "./yaml.ts";

/** Of those whose `names` fit the file's, or else of all, the first that recognizes the text reads it. */
export const FORMATS: readonly Format[] = [beads, taskMaster, json, yaml, markdown];
