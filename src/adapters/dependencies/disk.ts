// Reads many small things from the disk at little cost, while a check may be changing them.
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { ifReadable } from "../disk/files.ts";

export const readStats = (path: string): Stats | undefined =>
  ifReadable(() => lstatSync(path, { throwIfNoEntry: false }));
export const readContent = (path: string): Buffer | undefined => ifReadable(() => readFileSync(path));
export const readContentAsText = (path: string): string => readContent(path)?.toString() ?? "";

/** When the file was last written. A copied file may claim a later time, so the inode's time is the upper bound. */
export const getWriteTime = ({ mtimeMs, ctimeMs }: Stats): number => Math.min(mtimeMs, ctimeMs);

/** Where the file system keeps no birth time, Node gives 0 or the inode's time. */
export const showsBirth = ({ birthtimeMs, ctimeMs }: Stats): boolean => birthtimeMs > 0 && birthtimeMs !== ctimeMs;
