import { dirname, join } from "node:path";

export const SIDE_FOLDER = ".ralph-tools";

/**
 * The folder beside a copy for what tools would otherwise share with the user's checkout. It is removed with the copy.
 */
export const findSideFolder = (copy: string): string => join(dirname(copy), SIDE_FOLDER);
