// Each reason to leave something of a plan out, and each kind of guess, with its words.

export interface Remark {
  text: string;
  /** How to get the other reading. A reason that has one is a guess. */
  remedy?: string;
  /** If the guess is wrong, a task is not built. */
  skipsWork?: true;
}

const defineRemarks = <Key extends string>(remarks: Record<Key, Remark>): Record<Key, Remark> => remarks;

const BOX_OR_NOTES = 'Begin each piece of work with "- [ ]", and put the rest under a heading "Notes".';
const RENAME = 'Name the heading "Tasks" if they are work, or else "Definition of done".';

/** Each text follows a count, such as "3 boxes". */
export const REASONS = defineRemarks({
  settled: { text: "marked as done or set aside" },
  code: { text: "in code or a comment" },
  criteria: { text: "as criteria" },
  questions: { text: "as questions" },
  repeat: { text: "naming a story or a phase again" },
  text: { text: "as background" },
  epic: { text: "as epics, whose parts are the stories" },
  "like-work": { text: "as background, for lack of a box", remedy: BOX_OR_NOTES },
  "like-checks": { text: "as checks, and not as work", remedy: RENAME, skipsWork: true },
  "no-box": { text: "like a task, but with no box", remedy: BOX_OR_NOTES, skipsWork: true },
  "other-list": {
    text: "like a task, but outside the list of stories",
    remedy: 'Move work into that list, and the rest under a key "notes".',
    skipsWork: true,
  },
  "empty-epic": { text: "as epics with no parts", remedy: "Give each some, or make it a task.", skipsWork: true },
  unread: { text: "in a form that is not read", remedy: BOX_OR_NOTES, skipsWork: true },
});
export type RemarkReason = keyof typeof REASONS;

const TO_EXCLUDE = 'Put criteria under "Definition of done", and add "(deferred)" to what can wait.';
const TO_MARK = 'Write "(done)" if it is, or else reword the title.';

/** Each text follows "guessed that", and comes before the places. */
export const GUESSES = defineRemarks({
  "boxes-are-work": { text: "each open box under these is a story", remedy: TO_EXCLUDE },
  "is-wanted": { text: "these are to be built, though their words may say otherwise", remedy: TO_EXCLUDE },
  "boxes-not-heading": {
    text: "each box under these is a story of its own",
    remedy: 'If such a heading is one story, begin it with "Task 1:", "Task 2:" and so on.',
  },
  "boxes-not-bullet": {
    text: "each box under these lines is a story of its own",
    remedy: "If such a line is the story, give it a box.",
  },
  "criteria-are-stories": {
    text: "each box under these is a story, as the file has no other work",
    remedy: 'To make them one story, put "Task 1:" and its name in a heading above them.',
  },
  "headings-are-stories": {
    text: "each of these headings is one story",
    remedy: "For smaller stories, put a box for each under them.",
  },
  "task-is-part": {
    text: "these are parts of the story that they lie in",
    remedy: "To have each built by itself, put it beside the other stories.",
  },
  "is-aside": {
    text: "the words of these set them aside",
    remedy: 'End the line with "(deferred)" if they do, or else reword it.',
    skipsWork: true,
  },
  "is-done": { text: "the mark in these titles means done", remedy: TO_MARK },
  "is-done-early": {
    text: "the mark in these titles means done, though work under or before them is open",
    remedy: TO_MARK,
    skipsWork: true,
  },
  "done-above-open": {
    text: "these are done as marked, though a box under them is open",
    remedy: "Remove the mark to have one built.",
  },
  "not-done": {
    text: "the open stories here are not done, though something says so",
    remedy: "Mark each story that is done, and make its marks agree.",
  },
  "unknown-state": {
    text: "these states mean not done",
    remedy: 'Use "todo", "done" or "deferred", and in a box [ ] or [x].',
  },
  "table-is-text": {
    text: "these tables do not say which stories are done",
    remedy: "Mark each story that is done.",
  },
  "flag-is-text": {
    text: "no story is done, as none has a done field",
    remedy: 'If that is the done field, name it "passes".',
  },
  "line-is-no-check": {
    text: "these lines are text for the agent, and no checks to run",
    remedy: "A check is a line of its own under its task, with only this: Verify: `command`",
  },
  "field-is-no-check": {
    text: "these fields are text for the agent, and no checks to run",
    remedy: 'Name a story\'s check "validationCommand", and the file\'s "verificationCommands".',
  },
  "field-is-no-order": {
    text: "these fields are text for the agent, and do not decide the order",
    remedy: 'List the ids that a story needs under its "dependsOn".',
  },
});
export type GuessKind = keyof typeof GUESSES;
