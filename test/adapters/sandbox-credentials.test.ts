// All credentials here are made up.
import { expect, test } from "vitest";
import { removeCredentials, withholdCredentials } from "../../src/adapters/sandbox/credentials.ts";

test("a variable is withheld for its name, or for what its value looks like", () => {
  const env = {
    ...{
      NPM_TOKEN: "a1",
      PGPASSWORD: "postgres",
      MYSQL_PWD: "shop",
      STRIPE_KEY: "short",
      AWS_SECRET_ACCESS_KEY: "/made/up",
      npm_config__auth: "a2lt",
    },
    ...{ DATABASE_URL: "postgres://kim:made-up@db/shop", SENTRY_DSN: "https://a@s.example/1", BW_SESSION: "abc" },
    ...{ SHOP: "9f8e7d6c5b4a39281706f5e4d3c2b1a0", BUNDLE_GEMS__EXAMPLE__COM: "kim:made-up", TF_TOKEN_app_io: "abc" },
    ...{ SSH_AUTH_SOCK: "/tmp/a/b", WSL_INTEROP: "/run/WSL/1_interop", CONFIG: '{"apiKey": "made1up2key3value"}' },
  };
  expect(withholdCredentials(env)).toStrictEqual(Object.fromEntries(Object.keys(env).map((name) => [name, undefined])));
});

test("settings stay", () => {
  const env = {
    ...{ PATH: "/usr/store/0c0z1a2b3c4d5e6f7g8h9i0j1k2l3m4n-node/bin:/usr/bin", PWD: "/a", LANG: "C.UTF-8" },
    ...{ GITHUB_SHA: "9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c", DATABASE_URL: "postgres://localhost/shop" },
    ...{ TOKENIZERS_PARALLELISM: "false", MAX_OUTPUT_TOKENS: "32000", SKIP_AUTH: "1", TLS_KEY_FILE: "/etc/ssl/a.pem" },
    ...{ GIT_AUTHOR_NAME: "Kim", NEXT_PUBLIC_KEY: "pk", GIT_CONFIG_KEY_0: "user.name", GIT_CONFIG_VALUE_0: "Kim" },
  };
  expect(withholdCredentials(env)).toStrictEqual({});
});

test("a registry stays without its login, and git's pairs stay whole", () => {
  const env = {
    PIP_INDEX_URL: "https://kim:made-up@p.example/simple",
    GIT_CONFIG_KEY_0: "http.extraHeader",
    GIT_CONFIG_VALUE_0: "X-Key: made-up",
  };
  expect(withholdCredentials(env)).toStrictEqual({
    PIP_INDEX_URL: "https://p.example/simple",
    GIT_CONFIG_KEY_0: "sandbox.withheld",
    GIT_CONFIG_VALUE_0: "sandbox.withheld",
  });
});

/** What stands between « and » must go. */
test.each(
  Object.entries({
    ".npmrc":
      'registry=https://r.example/\n«//r.example/:_authToken=abc\n_auth = a2lt\n//r.example/:_password="YQ=="\n; _authToken=old\n»always-auth=true',
    ".yarnrc": 'registry "https://r.example/"\n«"//r.example/:_authToken" "abc"\n»',
    ".yarnrc.yml":
      "npmScopes:\n  shop:\n    npmAlwaysAuth: true\n«    npmAuthIdent: kim:abc\n    npmAuthToken: >-\n      abc\n»nodeLinker: pnp\n",
    ".bunfig.toml": '[install.scopes]\n«shop = { url = "https://r.example/", token = "abc" }\n»',
    "pip.conf": "[global]\nextra-index-url =\n  https://«__token__:a@bc@»p.example/simple\ntimeout = 60\n",
    ".condarc": "channels:\n  - conda-forge\n«  - https://c.example/t/ab-1a2b3c4d-1a2b-1a2b-1a2b-1a2b3c4d5e6f/shop\n»",
    "gradle.properties": "org.gradle.jvmargs=-Xmx2g\n«signingKey=abc\\\n  def\nmavenPassword=abc\n»",
    "init.gradle": "credentials {\n  username 'kim'\n«  password 'abc'\n»}\n",
    "settings.xml":
      "<settings><server><id>shop</id>«<password>\nabc\n</password><httpHeaders><value>abc</value></httpHeaders>»</server>«<!-- <password>old</password> was mine -->»«<sonar.token><![CDATA[a<c]]></sonar.token>»<url>https://«kim:abc@»m.example</url></settings>",
  }),
)("%s loses its credentials and nothing else", (_, marked) => {
  expect(removeCredentials(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«[^»]*»/g, ""));
});
