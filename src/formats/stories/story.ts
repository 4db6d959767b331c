export interface Story {
  id: string;
  title: string;
  description: string;
  criteria: string[];
  done: boolean;
  /** Lower goes first. NO_PRIORITY when the file gives none. */
  priority: number;
  dependsOn: string[];
  checks: string[];
  targetFiles: string[];
  noTestWrites: boolean;
  antiPatterns: string[];
  testStrategy: string;
  skills: string[];
  complexity: "simple" | "complex";
}

export interface Backlog {
  projectName?: string;
  description?: string;
  branchName?: string;
  /** The file's `verificationCommands`. */
  checks: string[];
  totalIterations: number;
  /** In file order. */
  stories: Story[];
  warnings: string[];
}

/** What can be set on a story. An undefined field is left alone. */
export interface StoryFields {
  title?: string;
  description?: string;
  priority?: number;
  passes?: boolean;
  validationCommand?: string;
  acceptanceCriteria?: string[];
  targetFiles?: string[];
  noTestWrites?: boolean;
  dependsOn?: string[];
}

/** Sorts after every priority that a file can give. */
export const NO_PRIORITY = Number.MAX_SAFE_INTEGER;
