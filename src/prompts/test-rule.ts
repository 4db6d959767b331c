// The one rule about tests. The worker and the reviewer are given the same words.

export const TEST_RULE =
  "Every existing test and check must still run, and check as much as before. One may be removed, skipped, loosened or given another expected result only where the task itself calls for that, never to get it to pass.";

export const HOW_TO_DECLARE =
  "Declare each such change in your closing message, one file or folder a line, as <test-changes>path: why the task calls for it</test-changes>";
