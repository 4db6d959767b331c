// GitHub, through the user's own `runGh` and its login.
import * as z from "zod";
import type { Cleared } from "../../engine/outgoing.ts";
import { getErrorCode, InputError, NotInstalled, SetupError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { toOneLine } from "../../lib/text.ts";
import { createLauncher } from "../process/launcher.ts";

const TIME_LIMIT_MS = 120_000;
/** gh's exit code when nobody is logged in. */
const NO_LOGIN = 4;
const QUIET = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
};

const issueSchema = z.object({ title: z.string(), body: z.string(), url: z.string(), state: z.string() });
type Issue = z.infer<typeof issueSchema>;
const repositorySchema = z.object({
  nameWithOwner: z.string(),
  url: z.url(),
  isArchived: z.boolean().default(false),
  defaultBranchRef: z.object({ name: z.string() }).nullable(),
});
export type Forge = z.infer<typeof repositorySchema>;
/** As the REST API has it. `source` is the repository that all of a family of forks go back to. */
const hostedSchema = z.object({
  full_name: z.string(),
  owner: z.object({ login: z.string(), type: z.string() }),
  source: z.object({ full_name: z.string() }).optional(),
  permissions: z.object({ admin: z.boolean() }).optional(),
});
export type HostedRepository = z.infer<typeof hostedSchema>;
const pullSchema = z.object({
  number: z.number(),
  title: z.string(),
  url: z.string(),
  isDraft: z.boolean(),
  baseRefName: z.string(),
  headRepository: z.object({ name: z.string() }).nullable(),
  headRepositoryOwner: z.object({ login: z.string() }).nullable(),
});
type Pull = z.infer<typeof pullSchema>;

interface NewPull {
  branch: string;
  base: string;
  title: Cleared<string>;
  body: Cleared<string>;
  isDraft: boolean;
}

/** GitHub has no such thing, or hides it from this login. */
class NotFound extends InputError {}

function ignoreNotFound(error: unknown): undefined {
  if (error instanceof NotFound) return undefined;
  throw error;
}

const buildApiArguments = ({ url }: Forge, method: string, path: string): string[] => [
  "api",
  `--method=${method}`,
  `--hostname=${new URL(url).host}`,
  `repos/${path}`,
];

function toError(what: string, code: number | null, stderr: string): Error {
  const ending = code === null ? "it gave no answer in time" : `it exited with code ${code}`;
  const said = toOneLine(stderr, 400).replace(/\.$/, "") || ending;
  if (/none of the git remotes|no git remotes|not a git repository/i.test(stderr))
    return new InputError(`gh finds no GitHub repository here (${said}). Add one with \`git remote add origin URL\`.`);
  if (code === NO_LOGIN || /HTTP 401|gh auth login/.test(stderr))
    return new SetupError(`gh is not logged in, so it cannot ${what}. Run \`gh auth login\`, or set GH_TOKEN.`);
  if (/Could not resolve to an?|HTTP 404/.test(stderr))
    return new NotFound(`gh cannot ${what}: ${said}. Check the name, and that your login may see it.`);
  return new SetupError(`gh cannot ${what}: ${said}. Mend that, and try again.`);
}

export type GitHub = ReturnType<typeof openGitHub>;

export function openGitHub(directory: string) {
  /** `what` is the purpose, for error messages, such as "open the pull request". */
  async function runGh(what: string, args: string[], input = ""): Promise<string> {
    const options = { cwd: directory, input, timeoutMs: TIME_LIMIT_MS };
    const { code, stdout, stderr } = await createLauncher()
      .with(QUIET)
      .run("gh", args, options)
      .catch((error: unknown) => {
        if (getErrorCode(error) !== "ENOENT") throw error;
        throw new NotInstalled(
          `GitHub's gh is needed to ${what}, and is not on the PATH. Install it from cli.github.com, then run \`gh auth login\`.`,
        );
      });
    if (code !== 0) throw toError(what, code, stderr);
    return stdout.toString("utf8").trim();
  }

  async function ask<T>(what: string, args: string[], schema: z.ZodType<T>, input?: string): Promise<T> {
    const answer = parseJson(schema, await runGh(what, args, input));
    if (answer === undefined) throw new SetupError(`gh cannot ${what}: its answer has an unknown form. Update gh.`);
    return answer;
  }
  const buildJsonFlags = ({ shape }: z.ZodObject): string[] => ["--json", Object.keys(shape).join(",")];

  return {
    /** `reference` is a number or an address. */
    readIssue: (reference: string): Promise<Issue> =>
      ask(`read the issue ${reference}`, ["issue", "view", reference, ...buildJsonFlags(issueSchema)], issueSchema),

    readRepository: (): Promise<Forge> =>
      ask("look up the repository", ["repo", "view", ...buildJsonFlags(repositorySchema)], repositorySchema),

    /** GitHub answers a repository's former name with its present one. */
    findRepository: (forge: Forge, name: string): Promise<HostedRepository | undefined> =>
      ask(`look up ${name}`, buildApiArguments(forge, "GET", name), hostedSchema).catch(ignoreNotFound),

    async hasBranch(forge: Forge, branch: string): Promise<boolean> {
      const path = `${forge.nameWithOwner}/branches/${encodeURIComponent(branch)}`;
      const asked = ask(`look up ${branch}`, buildApiArguments(forge, "GET", path), z.object({ name: z.string() }));
      // A branch that was renamed answers under its new name.
      return (await asked.catch(ignoreNotFound))?.name === branch;
    },

    listOpenPulls: (branch: string): Promise<Pull[]> =>
      ask(
        "list pull requests",
        ["pr", "list", `--head=${branch}`, "--state=open", ...buildJsonFlags(pullSchema)],
        z.array(pullSchema),
      ),

    /** Gives the pull request's address. */
    async createPull(pull: NewPull): Promise<string> {
      const flags = [`--head=${pull.branch}`, `--base=${pull.base}`, `--title=${pull.title}`, "--body-file=-"];
      const printed = await runGh(
        "open the pull request",
        ["pr", "create", ...flags, ...(pull.isDraft ? ["--draft"] : [])],
        pull.body,
      );
      return printed.split("\n").at(-1) ?? "";
    },

    /** `gh pr create` cannot name a fork of an organisation, least of all one that also owns the target. */
    async createPullFromFork(forge: Forge, fork: HostedRepository, pull: NewPull): Promise<string> {
      const request = {
        title: pull.title,
        body: pull.body,
        draft: pull.isDraft,
        base: pull.base,
        head: `${fork.owner.login}:${pull.branch}`,
        head_repo: fork.full_name,
        // GitHub refuses the whole request if anyone but a personal fork's owner grants this.
        maintainer_can_modify: fork.owner.type === "User" && fork.permissions?.admin === true,
      };
      const args = [...buildApiArguments(forge, "POST", `${forge.nameWithOwner}/pulls`), "--input=-"];
      const opened = await ask(
        "open the pull request",
        args,
        z.object({ html_url: z.string() }),
        JSON.stringify(request),
      );
      return opened.html_url;
    },

    async updatePull(
      forge: Forge,
      pull: Pull,
      words: { title: Cleared<string> | undefined; body: Cleared<string> },
      isDraft: boolean,
    ): Promise<void> {
      // `gh pr edit` also asks for classic projects, which GitHub has removed, so many versions of it fail.
      const args = [...buildApiArguments(forge, "PATCH", `${forge.nameWithOwner}/pulls/${pull.number}`), "--input=-"];
      await runGh("update the pull request", args, JSON.stringify(words));
      if (pull.isDraft !== isDraft)
        await runGh("change the pull request's state", [
          "pr",
          "ready",
          `${pull.number}`,
          ...(isDraft ? ["--undo"] : []),
        ]);
    },
  };
}
