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
  /** Other repositories than shop/prices, as the REST API has them, and the present names of those that have moved. */
  const others: Record<string, { owner: { type: string }; source?: { full_name: string } }> = {};
  const moved: Record<string, string> = {};

  function addPull(input, from: string) {
    const number = pulls.length + 1;
    const [login, name] = from.split("/");
    const own = { id: `P${number}`, number, url: `${HOME}/pull/${number}`, state: "OPEN", isDraft: input.draft };
    pulls.push({
      ...input,
      ...own,
      headRepositoryOwner: { login },
      headRepository: { name },
      isCrossRepository: from !== "shop/prices",
    });
    return own;
  }

  function answerRest(method: string, path: string, body): [number, object] {
    const [, name = "", rest] = /\/repos\/([^/]+\/[^/]+)(.*)/.exec(path) ?? [];
    const hosted = name === "shop/prices" ? { owner: { type: "Organization" } } : others[name];
    if (!hosted) return [404, { message: "Not Found" }];
    const owner = { ...hosted.owner, login: name.split("/")[0] };
    if (rest === "") return [200, { ...hosted, full_name: name, owner, permissions: { admin: true } }];
    if (rest === "/branches/main") return [200, { name: "main" }];
    if (method === "PATCH") return [200, Object.assign(pulls[Number(rest.split("/").at(-1)) - 1], body)];
    if (method !== "POST") return [404, { message: "Not Found" }];
    const fork = others[body.head_repo];
    if (!fork || (fork.owner.type !== "User" && body.maintainer_can_modify !== false))
      return [422, { message: "Validation Failed" }];
    const { url } = addPull({ ...body, headRefName: body.head.split(":")[1], baseRefName: body.base }, body.head_repo);
    return [201, { html_url: url }];
  }

  function answer(query: string, { number, head, input }) {
    const repository = {
      ...{ id: "R", name: "prices", owner: { login: "shop" }, nameWithOwner: "shop/prices", url: HOME },
      ...{ hasIssuesEnabled: true, viewerPermission: "WRITE", defaultBranchRef: { name: "main" } },
    };
    if (query.includes("createPullRequest")) {
      if (input.headRefName.includes(":")) return { errors: [{ message: "Head ref must be a branch" }] };
      const own = addPull(input, "shop/prices");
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
    const former = Object.keys(moved).find((name) => request.url!.endsWith(`/repos/${name}`));
    if (request.headers.authorization !== "token scripted") send(401, { message: "Bad credentials" });
    else if ((body.body ?? body.variables?.input?.body ?? "").length > 65_536)
      send(422, { message: "Body is too long" });
    else if (former) response.writeHead(301, { location: request.url!.replace(former, moved[former]) }).end();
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
    else send(...answerRest(request.method!, request.url!, body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;
  const env = {
    ...{ GH_HOST: "github.localhost", GH_TOKEN: "scripted", GH_CONFIG_DIR: scratch(), GH_NO_UPDATE_NOTIFIER: "1" },
    ...{ GH_TELEMETRY: "false", HTTP_PROXY: proxy, HTTPS_PROXY: proxy },
  };
  return { env, issues, pulls, others, moved, close: () => server.close() };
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
