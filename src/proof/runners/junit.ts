// Any runner that writes JUnit XML during the check.
import { indexListed, spellShortName } from "./already-listed.ts";
import { parseJunit } from "./junit-xml.ts";
import { isJvmReport } from "./jvm.ts";
import type { Runner } from "./runner.ts";

export const junit: Runner = {
  name: "junit",
  read({ reports }, listed) {
    const isRepeat = indexListed(listed);
    // A script may copy its reports to a second place.
    const distinct = new Map(reports.filter(({ path }) => !isJvmReport(path)).map((report) => [report.text, report]));
    return [...distinct.values()]
      .map((report) => parseJunit("junit", report))
      .filter(({ tests }) => !tests || !isRepeat(tests.map(spellShortName)));
  },
};
