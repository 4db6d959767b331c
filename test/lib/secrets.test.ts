import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createMasker } from "../../src/lib/masker.ts";
import { findSecretsInFile, findSecretsInVariables, isUnmistakable } from "../../src/lib/secrets.ts";

const RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
const pair = generateKeyPairSync("rsa", { modulusLength: 1024 });
const KEY = String(pair.privateKey.export({ type: "pkcs8", format: "pem" }));
const KEY_LINES = KEY.trim().split("\n").slice(1, -1);
const { mask } = createMasker();

// The secret is between « and ».
const LEAKS = [
  "postgres://app:«PASSWORD»@db/app",
  "redis://:«p@ss-word»@cache:6379",
  `https://«${RANDOM}»@example.invalid/repo.git`,
  `Authorization: Bearer «${RANDOM}»`,
  "authorization: Basic «dXNlcjpwYXNzd29yZA==»",
  `using «ghp_${RANDOM}» now`,
  `+«sk-ant-api03-${RANDOM}»`,
  `-«sk_live_${RANDOM}»`,
  `id «AKIA${"IOSFODNN7EXAMPLE"}»`,
  `«eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}»`,
  "PASSWORD=«swordfish»",
  "export DB_PASS='«two words»'",
  "PGPASSWORD=«hunter2» psql",
  "  POSTGRES_PASSWORD: «swordfish»",
  "host=db user=app password=«swordfish» sslmode=off",
  "Server=db;Password=«swordfish»;Encrypt=true",
  "GET /hook?access_token=«abcdefgh»&page=2",
  "mysql --password=«swordfish» app",
  `aws_secret_access_key = «${RANDOM}»`,
  `{"clientSecret": "«${RANDOM}»", "port": 3000}`,
  `{ password: '«hunter22»' }`,
  `"{\\"password\\":\\"«hunter22»\\"}"`,
  `STRIPE_KEY=«${RANDOM}»`,
  `//registry.npmjs.org/:_authToken=«${RANDOM}»`,
];
const raw = (leak: string) => leak.replace(/[«»]/g, "");

test.each(LEAKS)("masks %s", (leak) => {
  const masked = leak.replace(/«.*»/, "[secret]");
  expect({ once: mask(raw(leak)), twice: mask(masked) }).toEqual({ once: masked, twice: masked });
});

test.each([
  "const token = next()",
  "const token = tokens[0];",
  "token = lexer.next_token2",
  "PORT=3000 DEBUG=true MAX_TOKENS=4096 PWD=/home/me/app CACHE_KEY=users",
  "API_TOKEN=$API_TOKEN SECRET=true PASSWORD= TOKEN=<your token>",
  `postgres://app:$\{password}@db/app`,
  "http://localhost:3000/users/@me and ssh://git@example.invalid:22/repo",
  "connect(user=user, password=password, token=self.token)",
  "  password: string;\n  secret: Uint8Array\n  token: Token<T1>",
  "const PASSWORD = process.env.PASSWORD;",
  "expected { token: 'IDENT' } to equal { token: 'NUMBER' }",
  "SyntaxError: Unexpected token: punc",
  "--- PASS: TestParse2 (0.00s)\nPASS=12 FAIL=0",
  'errors = { password: "must be 8 characters" }',
  "Use a Bearer token for task-runner-with-a-long-name-2024",
  "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/app.json",
  'if (text.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePrivateKeyFromPemText(text);',
  "commit 875bbd6a1b2c3d4e5f60718293a4b5c6d7e8f901",
  "\x1b[31mFAIL\x1b[0m sum.test.js",
])("leaves %j", (text) => {
  expect(mask(text)).toBe(text);
});

test("the output of real test runners is left as it is", () => {
  const folder = new URL("../fixtures/output/", import.meta.url);
  for (const name of readdirSync(folder)) {
    const text = readFileSync(new URL(name, folder), "utf8");
    expect(mask(text)).toBe(text);
  }
});

test.each([
  ["as it is", KEY],
  ["in JSON", JSON.stringify({ key: KEY })],
  ["in a diff", KEY.replace(/^/gm, "+")],
  ["in a log", KEY.replace(/^/gm, "[db] ")],
  ["cut short", KEY.slice(0, 400)],
])("a private key is masked %s", (_, text) => {
  const masked = mask(`${text}\nThe end.`);
  expect(KEY_LINES.filter((line) => masked.includes(line.slice(1, 20)))).toEqual([]);
  expect(masked).toMatch(/BEGIN PRIVATE KEY[^]*\[secret][^]*The end\.$/);
});

test("a known value is masked in its other spellings, behind colours, and where a cut has split it", () => {
  const known = createMasker(['p@ss"w0rd/long-enough']);
  expect(known.mask('a p@ss"w0rd/long-enough b p%40ss%22w0rd%2Flong-enough c p@ss\\"w0rd/long-enough')).toBe(
    "a [secret] b [secret] c [secret]",
  );
  expect(known.mask('echo p@ss"w0rd/lo… and …0rd/long-enough')).toBe("echo [secret]… and …[secret]");
  expect(mask("password: \x1b[32m'hunter22'\x1b[39m")).toBe("password: '[secret]'");
});

test("however output is split into chunks, it is masked as it would be whole", () => {
  const piece = fc.constantFrom(...LEAKS.map(raw), KEY, "kn0wn-Value", "plain", "x ".repeat(31_990));
  const masker = createMasker(["kn0wn-Value"]);
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom("\n", " "), fc.integer({ min: 7, max: 9000 }), (pieces, gap, size) => {
      const text = pieces.join(gap);
      const stream = masker.stream();
      let passed = "";
      for (let at = 0; at < text.length; at += size) passed += stream.push(text.slice(at, at + size));
      expect(passed + stream.end() === masker.mask(text)).toBe(true);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a megabyte of near misses is read to its end", () => {
  for (const filler of [
    "a",
    " ",
    "token",
    "token=",
    'token:"',
    "://a:",
    "eyJ",
    "sk-",
    "Bearer ",
    "…",
    KEY.slice(0, 28),
  ]) {
    const text = `${filler.repeat(1_000_000 / filler.length)}\nPASSWORD=hunter22`;
    expect(mask(text).slice(-17)).toBe("PASSWORD=[secret]");
    expect(findSecretsInFile(text)).toContain("hunter22");
  }
});

test.each([
  ["dotenv", `PORT=3000\r\nexport DB_PASSWORD="s3cr3t pass!"\r\nAPI_TOKEN=${RANDOM} # mine`, ["s3cr3t pass!", RANDOM]],
  ["a URL", "DATABASE_URL=postgres://app:Tr0ub4dor@db/app\nSITE=https://example.invalid/a", ["Tr0ub4dor"]],
  ["a value under any name", `MAILER=${RANDOM}\nCLIENT_ID=x${RANDOM}\nNEXT_PUBLIC_KEY=y${RANDOM}`, [RANDOM]],
  ["JSON", '{"db":{"host":"db.internal","password":"Tr0ub4dor\\"3"},"port":5432}', ['Tr0ub4dor"3']],
  [
    "YAML",
    "db:\n  host: db.internal\n  password: Tr0ub4dor\n  api_key: |\n    k3y-0f-mine",
    ["Tr0ub4dor", "k3y-0f-mine"],
  ],
  ["ini", `[default]\nregion = eu-west-1\naws_secret_access_key = ${RANDOM}`, [RANDOM]],
  [".netrc", "machine example.invalid login me password Tr0ub4dor", ["Tr0ub4dor"]],
  [".pgpass", "db:5432:app:app:Tr0ub4dor", ["Tr0ub4dor"]],
  ["one word", "Tr0ub4dor\n", ["Tr0ub4dor"]],
  ["PEM", KEY, KEY_LINES.slice(1).filter((line) => line.length >= 20)],
  ["a public key", String(pair.publicKey.export({ type: "spki", format: "pem" })), []],
  ["stock values", "A_PASSWORD=postgres\nB_SECRET=dev-secret-key\nC_TOKEN=your-token-here\nD_PASSWORD=password123", []],
  ["settings", "NODE_ENV=development\nMODEL=claude-3-5-sonnet-20241022\nTOKEN=$OTHER_TOKEN\nSECRET=changeme", []],
  ["the project's name", "DB_NAME=shopfront2\nDB_PASSWORD=shopfront2", []],
])("the secret values of %s", (_, text, values) => {
  expect(findSecretsInFile(text).filter(isUnmistakable)).toEqual(values);
});

test("a short password is masked, but proves no copy", () => {
  const text = "DB_PASSWORD=hunter2\nMAIL_PASSWORD=swordfish";
  expect({ all: findSecretsInFile(text), unmistakable: findSecretsInFile(text).filter(isUnmistakable) }).toEqual({
    all: ["hunter2", "swordfish"],
    unmistakable: [],
  });
});

test("of the environment, values count by their variable's name or by their form", () => {
  const variables = {
    GH_TOKEN: "t0ken-value",
    DB: "mysql://a:Tr0ub4dor@db",
    PWD: "/home/me",
    SHA: RANDOM,
    A_KEY: "none",
  };
  expect(findSecretsInVariables(variables)).toEqual(["t0ken-value", "Tr0ub4dor"]);
});
