// A scripted GitHub on loopback, for the real `gh`. It speaks plain HTTP to the host github.localhost, here through a proxy.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { git, scratch } from "./files.ts";

const HOME = "http://github.localhost/shop/prices";

export async function startGitHub() {
  const issues: Record<number, object> = {};
  const pulls: Record<string, unknown>[] = [];

  function answer(query: string, { number, head, input }) {
    const repository = {
      ...{ id: "R", name: "prices", owner: { login: "shop" }, nameWithOwner: "shop/prices", url: HOME },
      ...{ hasIssuesEnabled: true, viewerPermission: "WRITE", defaultBranchRef: { name: "main" } },
    };
    if (query.includes("createPullRequest")) {
      const number = pulls.length + 1;
      const own = { id: `P${number}`, number, url: `${HOME}/pull/${number}`, state: "OPEN", isDraft: input.draft };
      pulls.push({ ...input, ...own, headRepositoryOwner: { login: "shop" } });
      return { data: { createPullRequest: { pullRequest: { id: own.id, url: own.url } } } };
    }
    const mutation = /markPullRequestReadyForReview|convertPullRequestToDraft/.exec(query)?.[0];
    if (mutation) {
      pulls.find(({ id }) => id === input.pullRequestId)!.isDraft = mutation.startsWith("convert");
      return { data: { [mutation]: { pullRequest: { id: input.pullRequestId } } } };
    }
    if (query.includes("IssueByNumber")) {
      const issue = issues[number] && { __typename: "Issue", url: `${HOME}/issues/${number}`, ...issues[number] };
      const message = `Could not resolve to an issue or pull request with the number of ${number}.`;
      const errors = issue ? undefined : [{ type: "NOT_FOUND", path: ["repository", "issue"], message }];
      return { data: { repository: { hasIssuesEnabled: true, issue } }, errors };
    }
    if (query.includes("PullRequestByNumber")) return { data: { repository: { pullRequest: pulls.at(-1) } } };
    const nodes = pulls.filter(({ headRefName }) => headRefName === head);
    if (query.includes("pullRequests(")) return { data: { repository: { ...repository, pullRequests: { nodes } } } };
    return { data: query.includes("repo_000") ? { viewer: { login: "shop" }, repo_000: repository } : { repository } };
  }

  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    const send = (status: number, value: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const edited = request.method === "PATCH" && /\/repos\/shop\/prices\/pulls\/(\d+)$/.exec(request.url!)?.[1];
    if (request.headers.authorization !== "token scripted") send(401, { message: "Bad credentials" });
    else if ((body.body ?? body.variables?.input?.body ?? "").length > 65_536)
      send(422, { message: "Body is too long" });
    else if (edited) send(200, Object.assign(pulls[Number(edited) - 1], body));
    else if (body.query)
      send(
        200,
        answer(body.query, {
          head: body.variables?.headRefName ?? body.variables?.headBranch,
          number: 0,
          input: {},
          ...body.variables,
        }),
      );
    else send(404, { message: "Not Found" });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;
  const env = {
    ...{ GH_HOST: "github.localhost", GH_TOKEN: "scripted", GH_CONFIG_DIR: scratch(), GH_NO_UPDATE_NOTIFIER: "1" },
    ...{ GH_TELEMETRY: "false", HTTP_PROXY: proxy, HTTPS_PROXY: proxy },
  };
  return { env, issues, pulls, close: () => server.close() };
}

/** Gives the project the scripted GitHub as its remote. Pushes go to the bare repository that is returned. */
export function withRemote(directory: string): string {
  const bare = join(scratch(), "remote.git");
  git(directory, "init", "-q", "--bare", "-b", "main", bare);
  git(directory, "remote", "add", "origin", `${HOME}.git`);
  git(directory, "remote", "set-url", "--push", "origin", bare);
  git(directory, "push", "-q", "origin", "main");
  return bare;
}
