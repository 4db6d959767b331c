/** One try at one story. `jobId` and `iterationNumber` together identify it. */
export interface Attempt {
  /** Milliseconds since 1970. */
  at: number;
  jobId: string;
  iterationNumber: number;
  storyId: string;
  storyTitle: string;
  success: boolean;
  validationPassed: boolean;
  failureCategory?: string;
  error?: string;
  summary: string;
  learnings: string[];
  lazyLearnings: boolean;
  filesModified: string[];
  toolCalls: number;
  toolNames: string[];
  durationMs: number;
  sessionId?: string;
  sessionFile?: string;
  runtime: string;
  model?: string;
  sandbox?: string;
  commitHash?: string;
  promptHash: string;
  promptFile: string;
}
