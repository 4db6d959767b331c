// Codex wraps what a command printed: in a header for a plain call, and in JSON for a call made from a script.

/** The parts of the wrapping that differ from one call to the next. */
const VARYING = /^(?:Chunk ID|Wall time)\b.*\n|"(?:chunk_id|wall_time_seconds)":[^,}]*/gm;
/** A command, a script or a subagent that has not ended yet. */
const STILL_RUNNING = /^(?:Process|Script) running with |"session_id":\d+,|"timed_out":true/m;

/** A call's result in a form that is the same whenever the result is. Undefined if the call only waited. */
export function toComparableResult(output: string): string | undefined {
  return STILL_RUNNING.test(output) ? undefined : output.replace(VARYING, "");
}
