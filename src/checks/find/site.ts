/** One version of a project, and the machine that it is on. Paths are posix, from the work folder. */
export interface Site {
  /** The files that git tracks or does not ignore. */
  paths: readonly string[];
  read(path: string): Promise<string | undefined>;
  /** Whether the path is on the disk, as an ignored `.venv` or a lock file above the work folder may be. */
  isOnDisk(path: string): boolean;
  hasProgram(name: string): boolean;
}
