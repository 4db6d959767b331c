// The secrets that must not leave: those that masking knows, and those that the user wrote into the task.
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { makeIdStem } from "../formats/slug.ts";
import { createMasker, listSpellings } from "../lib/masker.ts";
import { findRealSecrets, findTypedSecrets } from "../lib/secrets.ts";
import type { Secrets } from "./masking.ts";

export type OutgoingSecrets = Pick<Secrets, "mask" | "find" | "findOriginal">;

/** `tasks` are those whose words count, beside the run's own. */
export function gatherSecrets(known: Secrets, run: Run, tasks: readonly Task[]): OutgoingSecrets {
  const briefs = tasks.flatMap(({ title, text, checks }) => [title, text, ...checks]);
  const { verify, minimize = "", maximize = "" } = run.settings;
  const words = [run.request, run.policy.background, ...run.hints, ...verify, minimize, maximize, ...briefs].join("\n");
  const typed = findTypedSecrets(words);
  const spellings = typed.flatMap(listSpellings);
  // A title may end in the middle of a secret. The masker hides such a part once it knows the whole.
  const masker = createMasker([...typed, ...known.find(words).map(({ value }) => value)]);
  const mask = (text: string): string => known.mask(masker.maskKnown(text));
  // A story with no id gets one from its title, with the secret in another spelling.
  const stems = tasks.filter(
    ({ id, title }) => id.startsWith(makeIdStem(title)) && !id.startsWith(makeIdStem(mask(title))),
  );
  masker.learn(stems.map(({ title }) => makeIdStem(title)));

  return {
    mask,
    findOriginal: known.findOriginal,
    find(text) {
      const fromTask = spellings.filter((value) => text.includes(value));
      const { keys, others } = findRealSecrets(text);
      return [
        ...known.find(text),
        ...fromTask.map((value) => ({ value, source: "a secret from the task" })),
        ...keys.map((value) => ({ value, source: "what looks like a real key" })),
        ...others.map((value) => ({ value, source: "what looks like a real token or password", mayBeFixture: true })),
      ];
    },
  };
}
