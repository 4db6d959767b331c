/** The most bytes that are read of a project's script, settings or source file. */
export const SMALL_FILE = 1 << 20;
/** The most bytes that are read of a hook's record or a runner's report. A string cannot be much longer. */
export const LARGE_FILE = 256 << 20;
