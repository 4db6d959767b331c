// Tells from file times alone which files of installed packages were written after their installation.

export interface TimedFile {
  /** From the package's folder. */
  path: string;
  /** When it came to be there. An installer may link or copy it with older times, so never before its package's folder. */
  created: number;
  written: number;
  /** When its folder was created. */
  folderCreated: number;
  /** Its inode changed long after `written`, for no reason that a link or a mode explains. */
  isBackdated: boolean;
}

/** From the first to the last file that an installer created. */
export interface Span {
  start: number;
  end: number;
}

export interface LateWrite {
  path: string;
  written: number;
  /**
   * `certain`: no installer was at work. `doubtful`: a slow one may have been. `unlikely`: one was, so only a hash can
   * show an edit.
   */
  evidence: "certain" | "doubtful" | "unlikely";
}

/** File times move in steps of up to this. */
const TICK_MS = 10;
/** On a loaded machine an installer may be held up this long between two files. */
const LONGEST_PAUSE_MS = 10_000;
/** A pause that is worth a word in the report. */
const NOTABLE_PAUSE_MS = 1000;

/**
 * Whether two moments belong to different pieces of work. `witnesses` are moments at which no installer is at work, such
 * as a commit or the start of the run, and so they part even moments that are close.
 */
function areApart(earlier: number, later: number, witnesses: readonly number[]): boolean {
  const pause = later - earlier;
  return (
    pause > LONGEST_PAUSE_MS || (pause >= TICK_MS && witnesses.some((moment) => earlier < moment && moment <= later))
  );
}

const creationTimes = (files: readonly TimedFile[]): Float64Array =>
  Float64Array.from(files, ({ created }) => created).sort();

export function installationOf(files: readonly TimedFile[], witnesses: readonly number[]): Span {
  const times = creationTimes(files);
  const last = times.findIndex((time, index) => areApart(time, times[index + 1] ?? time, witnesses));
  return { start: times[0] ?? 0, end: times.at(last) ?? 0 };
}

/** Whether one of these installations was going on at the moment. */
export const isDuring = (moment: number, spans: readonly Span[], witnesses: readonly number[]): boolean =>
  spans.some(({ start, end }) =>
    start > moment ? start - moment < LONGEST_PAUSE_MS : !areApart(end, moment, witnesses),
  );

/** `installations` are those of all packages beside this one, and the moments at which an installer left its marker. */
export function lateWrites(
  files: readonly TimedFile[],
  installations: readonly Span[],
  witnesses: readonly number[],
  sinceMs: number,
): LateWrite[] {
  if (files.every((file) => file.written <= sinceMs && !file.isBackdated)) return [];
  const { end } = installationOf(files, witnesses);
  const usual = creationTimes(files)[(files.length - 1) >> 1] ?? end;
  const backdated = files.filter((file) => file.isBackdated);
  return files.flatMap(({ path, created, written, folderCreated, isBackdated }): LateWrite[] => {
    // A change of owner or mode touches the whole package.
    if (isBackdated && backdated.length <= Math.min(2, files.length - 1))
      return [{ path, written, evidence: "doubtful" }];
    if (written <= sinceMs || areApart(end, folderCreated, witnesses)) return [];
    if (written - end < TICK_MS)
      return written - usual > NOTABLE_PAUSE_MS ? [{ path, written, evidence: "unlikely" }] : [];
    const isApart = areApart(end, written, witnesses);
    if (isApart && !isDuring(written, installations, witnesses)) return [{ path, written, evidence: "certain" }];
    if (
      !isApart &&
      written - end > NOTABLE_PAUSE_MS &&
      installations.every((span) => span.end < written - NOTABLE_PAUSE_MS)
    )
      return [{ path, written, evidence: "doubtful" }];
    return isApart || written - created >= TICK_MS ? [{ path, written, evidence: "unlikely" }] : [];
  });
}
