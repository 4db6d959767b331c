import { expect, test } from "vitest";
import { parseRemote } from "../../src/autopsy/source.ts";
import { InputError } from "../../src/lib/errors.ts";
import { withLogin } from "./support.ts";

test.each([
  ["owner/name", "https://github.com/owner/name.git"],
  ["my-org/next.js.git", "https://github.com/my-org/next.js.git"],
  ["https://example.invalid/a/b?tab=readme#top", "https://example.invalid/a/b"],
  ["git@example.invalid:a/b.git", "git@example.invalid:a/b.git"],
  ["ssh://git@example.invalid:2222/a/b", "ssh://git@example.invalid:2222/a/b"],
  [withLogin("git://example.invalid/a", "me:hunter2"), "git://example.invalid/a"],
  ["file:///srv/my repo", "file:///srv/my%20repo"],
])("%s is cloned from %s", (repo, url) => {
  expect(parseRemote(repo).url).toBe(url);
});

test.each([
  "http://example.invalid/a",
  "ext::true",
  "--upload-pack=true",
  "-o/name",
  "ssh://-oProxyCommand=true/a",
  "git@-oProxyCommand=true:a",
  "owner/..",
  "./missing/folder",
  "C:\\missing",
  "name",
])("%s is refused", (repo) => {
  expect(() => parseRemote(repo)).toThrow(InputError);
});

test("one repository has one cache name, without credentials, and namesakes differ", () => {
  const remote = parseRemote(withLogin("https://github.com/owner/name/", "me:hunter2"));
  expect(remote).toMatchObject({ shown: "https://github.com/owner/name/", url: expect.stringContaining("hunter2") });
  expect(remote.cacheName).toMatch(/^owner-name-[a-f\d]{16}$/);
  expect(parseRemote("owner/name").cacheName).toBe(remote.cacheName);
  expect(parseRemote("https://example.invalid/owner/name").cacheName).not.toBe(remote.cacheName);
});

test.each([
  withLogin("http://example.invalid/a", "me:hunter2"),
  withLogin("https://example.invalid/a", "me:hunter2/x"),
  "me:hunter2@example.invalid/a",
  "http://example.invalid/a?token=hunter2",
])("a refusal does not repeat credentials (%#)", (repo) => {
  expect(() => parseRemote(repo)).toThrow(/^(?!.*hunter2).*example\.invalid/);
});
