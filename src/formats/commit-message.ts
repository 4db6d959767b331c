import { dropDuplicates } from "../lib/collections.ts";
import { takeHead, toOneLine } from "../lib/text.ts";

const CONVENTIONAL = /^([a-z]+)(\([^()]+\))?!?: \S/;
const TYPES = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)$/;
const BRACKETED = /^\[[^\]]+\] \S/;
const SUBJECT_LIMIT = 72;
/** The type of a Conventional Commit, by the first word of the title. Any other is a feature. */
const TYPE_BY_VERB: [type: string, verb: RegExp][] = [
  ["fix", /^(fix|repair|correct|resolve)\b/i],
  ["docs", /^(document|docs?)\b/i],
  ["test", /^tests?\b/i],
  ["refactor", /^(refactor|rename|extract|simplify)\b/i],
];

export interface CommitMessage {
  subject: string;
  /** Names the story, where the subject does not. */
  body?: string;
}

const isConventional = (subject: string): boolean => TYPES.test(CONVENTIONAL.exec(subject)?.[1] ?? "");

function writeConventional(id: string, title: string, scoped: boolean): CommitMessage {
  const body = id && `Story: ${id}`;
  if (isConventional(title)) return { subject: takeHead(title, SUBJECT_LIMIT), body };
  const rest = title.startsWith(id) ? /^[\s:.-]+(.+)/.exec(title.slice(id.length))?.[1] : undefined;
  const words = rest ?? title;
  const type = TYPE_BY_VERB.find(([, verb]) => verb.test(words))?.[0] ?? "feat";
  const scope = scoped && id ? `(${id.toLowerCase().replace(/[^a-z0-9]+/g, "-")})` : "";
  const summary = words.replace(/^\S+/, (word) => word.toLowerCase()).replace(/\.+$/, "");
  return { subject: takeHead(`${type}${scope}: ${summary}`, SUBJECT_LIMIT), body };
}

/**
 * Messages for the commit of a story, whose id may be empty. The first is in the style of most of the repository's
 * recent subjects; the others are for a commit-msg hook that wants another.
 */
export function listCommitMessages(story: { id: string; title: string }, recent: readonly string[]): CommitMessage[] {
  const id = toOneLine(story.id, 60);
  const title = toOneLine(story.title, 200);
  const holdsForMost = (subjects: readonly string[], test: (subject: string) => boolean): boolean =>
    2 * subjects.filter(test).length >= Math.max(1, subjects.length);
  const scoped = holdsForMost(
    recent.filter(isConventional),
    (subject) => CONVENTIONAL.exec(subject)?.[2] !== undefined,
  );
  const typed = [writeConventional(id, title, scoped), writeConventional(id, title, !scoped)];
  const plain = { subject: takeHead(title.startsWith(id) ? title : `${id}: ${title}`, 200) };
  const bracketed =
    id && holdsForMost(recent, (subject) => BRACKETED.test(subject)) ? [{ subject: `[${id}] ${title}` }] : [];
  const all = holdsForMost(recent, isConventional) ? [...typed, plain] : [...bracketed, plain, ...typed];
  return dropDuplicates(all, ({ subject }) => subject);
}
