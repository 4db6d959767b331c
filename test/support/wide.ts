// `npm test` and `.ci/run` leave out the tests that have the tag "wide". These helpers do the same for the rows of a
// table and the runs of a property, which cannot have a tag. Without a filter on tags, everything runs.
import { TestRunner } from "vitest";

export const isWide = TestRunner.matchesTags(["wide"]);

/** The rows of a table that only the wide suite runs. */
export const wideOnly = <Row>(...rows: Row[]): Row[] => (isWide ? rows : []);

/** How often to run a slow property: `full` times in the wide suite, and a fifth of that elsewhere. */
export const scaleRuns = (full: number): number => (isWide ? full : Math.ceil(full / 5));
