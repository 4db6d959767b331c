/** A changed file. Paths are posix and relative to the work folder. Text is undefined where the file is absent. */
export interface ChangedFile {
  path: string;
  /** The old path, if git saw a rename. */
  from?: string | undefined;
  before: string | undefined;
  after: string | undefined;
}

/** One version of the project. A failure rejects; it is never an empty answer. */
export interface Version {
  paths(): Promise<string[]>;
  /** Undefined if there is no such file. */
  read(path: string): Promise<string | undefined>;
  /** The files that hold any of these parts of lines. It is one search, however many texts there are. */
  filesHolding(texts: readonly string[]): Promise<string[]>;
}

/** What the parts of the proof that run nothing are given. */
export interface ChangeToRead {
  /** The changed files that are text, and not too large to read. */
  files: readonly ChangedFile[];
  /** The paths of the changed files that are binary or too large. */
  unread: readonly string[];
  before: Version;
  after: Version;
  /** The checks in force. */
  commands: readonly string[];
}
