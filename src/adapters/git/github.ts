// GitHub, through the user's own `gh` and its login.
import * as z from "zod";
import type { Cleared } from "../../engine/outgoing.ts";
import { codeOf, InputError, NotInstalled, SetupError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { oneLine } from "../../lib/text.ts";
import { launcherOf } from "../process/launcher.ts";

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
  defaultBranchRef: z.object({ name: z.string() }).nullable(),
});
export type Forge = z.infer<typeof repositorySchema>;
const pullSchema = z.object({
  number: z.number(),
  url: z.string(),
  isDraft: z.boolean(),
  baseRefName: z.string(),
  headRepositoryOwner: z.object({ login: z.string() }).nullable(),
});
type Pull = z.infer<typeof pullSchema>;

function failure(what: string, code: number | null, stderr: string): Error {
  const said =
    oneLine(stderr, 400).replace(/\.$/, "") ||
    (code === null ? "it gave no answer in time" : `it exited with code ${code}`);
  if (/none of the git remotes|no git remotes|not a git repository/i.test(stderr))
    return new InputError(`gh finds no GitHub repository here (${said}). Add one with \`git remote add origin URL\`.`);
  if (code === NO_LOGIN || /HTTP 401|gh auth login/.test(stderr))
    return new SetupError(`gh is not logged in, so it cannot ${what}. Run \`gh auth login\`, or set GH_TOKEN.`);
  if (/Could not resolve to an?|HTTP 404/.test(stderr))
    return new InputError(`gh cannot ${what}: ${said}. Check the name, and that your login may see it.`);
  return new SetupError(`gh cannot ${what}: ${said}. Mend that, and try again.`);
}

export function gitHubFor(directory: string) {
  /** `what` is the purpose, for error messages, such as "open the pull request". */
  async function gh(what: string, args: string[], input = ""): Promise<string> {
    const options = { cwd: directory, input, timeoutMs: TIME_LIMIT_MS };
    const { code, stdout, stderr } = await launcherOf()
      .with(QUIET)
      .run("gh", args, options)
      .catch((error: unknown) => {
        if (codeOf(error) !== "ENOENT") throw error;
        throw new NotInstalled(
          `GitHub's gh is needed to ${what}, and is not on the PATH. Install it from cli.github.com, then run \`gh auth login\`.`,
        );
      });
    if (code !== 0) throw failure(what, code, stderr);
    return stdout.toString("utf8").trim();
  }

  async function ask<T>(what: string, args: string[], schema: z.ZodType<T>): Promise<T> {
    const answer = parseJson(schema, await gh(what, args));
    if (answer === undefined) throw new SetupError(`gh cannot ${what}: its answer has an unknown form. Update gh.`);
    return answer;
  }
  const fields = ({ shape }: z.ZodObject): string[] => ["--json", Object.keys(shape).join(",")];

  return {
    /** `reference` is a number or an address. */
    issue: (reference: string): Promise<Issue> =>
      ask(`read the issue ${reference}`, ["issue", "view", reference, ...fields(issueSchema)], issueSchema),

    repository: (): Promise<Forge> =>
      ask("look up the repository", ["repo", "view", ...fields(repositorySchema)], repositorySchema),

    openPulls: (branch: string): Promise<Pull[]> =>
      ask(
        "list pull requests",
        ["pr", "list", `--head=${branch}`, "--state=open", ...fields(pullSchema)],
        z.array(pullSchema),
      ),

    /** Gives its address. */
    async createPull(pull: {
      head: string;
      base: string;
      title: Cleared<string>;
      body: Cleared<string>;
      isDraft: boolean;
    }): Promise<string> {
      const flags = [`--head=${pull.head}`, `--base=${pull.base}`, `--title=${pull.title}`, "--body-file=-"];
      const printed = await gh(
        "open the pull request",
        ["pr", "create", ...flags, ...(pull.isDraft ? ["--draft"] : [])],
        pull.body,
      );
      return printed.split("\n").at(-1) ?? "";
    },

    /** The title stays, as a person may have changed it. */
    async updatePull(
      { nameWithOwner, url }: Forge,
      pull: Pull,
      body: Cleared<string>,
      isDraft: boolean,
    ): Promise<void> {
      // `gh pr edit` also asks for classic projects, which GitHub has removed, so many versions of it fail.
      const target = [`--hostname=${new URL(url).host}`, `repos/${nameWithOwner}/pulls/${pull.number}`];
      await gh("update the pull request", ["api", "--method=PATCH", ...target, "--input=-"], JSON.stringify({ body }));
      if (pull.isDraft !== isDraft)
        await gh("change the pull request's state", ["pr", "ready", `${pull.number}`, ...(isDraft ? ["--undo"] : [])]);
    },
  };
}
