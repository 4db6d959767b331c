import { dirname, join } from "node:path";

export const SIDE_FOLDER = ".ralph-tools";

/** Beside a copy, for what tools would otherwise share with the user's checkout. It goes when the copy goes. */
export const findSideFolder = (copy: string): string => join(dirname(copy), SIDE_FOLDER);
