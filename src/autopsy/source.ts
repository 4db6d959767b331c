import { InputError } from "../lib/errors.ts";
import { digest, toOneLine } from "../lib/text.ts";

export interface Remote {
  /** It may hold credentials, so it is given only to git. */
  url: string;
  /** The URL without credentials, for replies. */
  shown: string;
  /** The same for every spelling of one URL, whatever its credentials. */
  cacheName: string;
}

const OWNER_AND_NAME = /^[a-z\d][\w-]*\/(?!\.\.?$)[\w.-]+$/i;
const SCP_STYLE = /^(\w[\w.-]*@)?\w[\w.-]+:(?![-:]|\/\/)[^@\s]+$/;
const TRANSPORTS = ["https:", "ssh:", "git:", "file:"];

/** The text without the user, password and query of any URL in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, "").replace(/(:\/\/[^\s?]*)\?[^\s#'"]*/g, "$1");
}

function remote(url: string, shown: string): Remote {
  const identity = shown.replace(/\/+$/, "").replace(/\.git$/, "");
  const words = identity.split(/[/:]/).slice(-2).join("-");
  return { url, shown, cacheName: `${words.replace(/[^a-z\d]+/gi, "-").slice(0, 60)}-${digest(identity)}` };
}

function fromUrl(text: string): Remote | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (!TRANSPORTS.includes(url.protocol) || url.hostname.startsWith("-")) return undefined;
  url.search = "";
  url.hash = "";
  // Only https takes a password. git would hand any other to ssh or the resolver, which repeat it in their errors.
  if (url.protocol !== "https:") url.password = "";
  if (url.protocol === "git:") url.username = "";
  const full = url.href;
  url.username = "";
  url.password = "";
  return remote(full, url.href);
}

/** Where to clone `repo` from, given that it is not a local folder. owner/name means GitHub. */
export function parseRemote(repo: string): Remote {
  if (SCP_STYLE.test(repo)) return remote(repo, repo);
  const text = OWNER_AND_NAME.test(repo) ? `https://github.com/${repo.replace(/\.git$/, "")}.git` : repo;
  const found = text.includes("://") ? fromUrl(text) : undefined;
  if (found) return found;
  // The text is no valid URL, so anything before an "@" or after a "?" may be a credential.
  const shown = toOneLine(repo.replace(/^(\w+:\/\/)?.*@/s, "$1…@").replace(/\?.*/s, ""), 200);
  throw new InputError(
    `"${shown}" is not a folder here or a repository to clone. ` +
      "Give owner/name, an https, ssh, git or file URL, or the path of a local repository.",
  );
}
