import fc from "fast-check";
import { expect, test } from "vitest";
import { createPathMatcher } from "../../src/lib/globs.ts";

test.each([
  ["app/(auth)", "app/(auth)/login/page.tsx", "app/auth/page.tsx"],
  ["(auth)", "app/(auth)/page.tsx", "app/auth/page.tsx"],
  ["app/(auth)/**/*.ts", "app/(auth)/a/b.ts", "app/(auth)/a/b.css"],
  ["app/[id]/**", "app/[id]/page.tsx", "app/id/page.tsx"],
  ["app/[...slug]/*.{ts,tsx}", "app/[...slug]/page.tsx", "app/[...slug]/page.css"],
  ["app/[[...slug]]/v[12].ts", "app/[[...slug]]/v2.ts", "app/[[...slug]]/v3.ts"],
  ["app/(shop)/[post-id]/(.)photo", "app/(shop)/[post-id]/(.)photo/a.ts", "app/(shop)/[post-id]/photo/a.ts"],
  ["app/\\(auth\\)/\\[id\\]", "app/(auth)/[id]/a.ts", "app/(auth)/i/a.ts"],
  ["*(copy).txt", "docs/plan (copy).txt", "docs/plan.txt"],
  ["{a,b}/*.js", "{a,b}/x.js", "c/x.js"],
  ["./!notes.md", "!notes.md", "other.md"],
  ["src/*.@(js|ts)", "src/a.ts", "src/a.md"],
  ["src/(a|b)", "src/b/x", "src/c/x"],
  ["v[0-9].sql", "db/v1.sql", "db/vx.sql"],
  ["/secrets/", "secrets/a\nb", "lib/secrets/a"],
  ["../shared/*.ts", "../shared/a.ts", "shared/a.ts"],
])("%j covers %j and not %j", (glob, covered, other) => {
  expect([covered, other].map(createPathMatcher([glob]))).toEqual([true, false]);
});

test("any name covers itself and what is in it, by its path and by a glob below it", () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab.-()[]{}|!+@$^, "), minLength: 1, maxLength: 8 });
  const real = name.filter((text) => !/^\.+$/.test(text));
  fc.assert(
    fc.property(real, real, (folder, inner) => {
      const path = `${folder}/${inner}`;
      for (const glob of [`./${path}`, `./${path}/*.ts`]) expect(createPathMatcher([glob])(`${path}/a.ts`)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});
