import { readdirSync } from "node:fs";
import { parse } from "smol-toml";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { packageRoot } from "../../../src/adapters/disk/package.ts";
import { claude } from "../../../src/commands/install/claude.ts";
import { codex } from "../../../src/commands/install/codex.ts";
import { readJson5 } from "../../../src/commands/install/json5.ts";
import { openclaw } from "../../../src/commands/install/openclaw.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { read } from "../../support/projects.ts";

let home: string;
beforeEach(() => {
  home = scratch();
  for (const name of ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "OPENCLAW_STATE_DIR"]) vi.stubEnv(name, home);
  vi.stubEnv("OPENCLAW_CONFIG_PATH", undefined);
  return () => void vi.unstubAllEnvs();
});

describe("OpenClaw's config", () => {
  const config = () => read(home, "openclaw.json")!;

  test.each([
    "{}\n",
    "// Mine\n{ gateway: { port: 1 } }",
    "{\r\n\t// Plugins\r\n\tplugins: {\r\n\t\tallow: ['a'], // only these\r\n\t\tload: { paths: [ /* none */ ] },\r\n\t},\r\n}\r\n",
    '{\n  "plugins": {\n    "load": {\n      "paths": [\n        "/other" // theirs\n      ]\n    },\n    "entries": { "a": {} }\n  }\n}\n',
  ])("gains the plugin once, and is given back byte for byte: %j", (text) => {
    writeFiles(home, { "openclaw.json": text });
    openclaw.install();
    const once = config();
    openclaw.install();
    expect(config()).toBe(once);
    const { plugins } = readJson5(once);
    expect(plugins).toMatchObject({
      load: { paths: expect.arrayContaining([packageRoot]) },
      entries: { ralphproof: { enabled: true } },
    });
    expect(plugins.allow).toEqual(text.includes("allow") ? ["ralphproof", "a"] : undefined);
    openclaw.uninstall();
    expect({ config: config(), uninstall: openclaw.uninstall() }).toEqual({ config: text, uninstall: [] });
  });

  test("keeps the plugin's settings, and never empties the allowlist, which would allow everything", () => {
    const plugins = {
      allow: ["ralphproof"],
      load: { paths: ["/old/ralphproof"] },
      entries: { ralphproof: { config: { model: "m" } } },
    };
    writeFiles(home, { "openclaw.json": JSON.stringify({ plugins }) });
    openclaw.install();
    expect(readJson5(config()).plugins).toMatchObject({ ...plugins, load: { paths: [packageRoot] } });
    openclaw.uninstall();
    expect(readJson5(config())).toEqual({ plugins: { allow: ["ralphproof"] } });
  });

  test("is not started anew where that would hide one under the former name", () => {
    writeFiles(home, { "clawdbot.json": "{ gateway: { port: 1 } }" });
    expect(openclaw.install).toThrow(/would hide .*clawdbot\.json/);
    expect(readdirSync(home)).toEqual(["clawdbot.json"]);
  });

  test.each(["{ plugins: ", "{ plugins: { entries: [] } }", "{ plugins: { $include: './p.json5' } }"])(
    "is left alone if it is %j",
    (text) => {
      writeFiles(home, { "openclaw.json": text });
      expect(openclaw.install).toThrow(/openclaw\.json/);
      expect(config()).toBe(text);
    },
  );
});

describe("Codex's config", () => {
  const config = () => read(home, "config.toml")!;

  test.each(["", '# Mine\nmodel = "m" # the best\n', '[mcp_servers.other]\r\ncommand = "x"\r\n'])(
    "is given back byte for byte: %j",
    (text) => {
      writeFiles(home, { "config.toml": text });
      codex.install();
      expect(config().startsWith(text)).toBe(true);
      expect(parse(config()).mcp_servers.ralph.args).toContain("--commands");
      codex.uninstall();
      expect(config()).toBe(text);
    },
  );

  test("keeps what was added since, through a second install and an uninstall", () => {
    codex.install();
    const approval = '\n[mcp_servers.ralph.tools.ralph_loop]\napproval_mode = "approve"\n';
    const theirs = '\n# Work\n[model_providers.own]\nenv_key = "OWN_KEY"\n';
    writeFiles(home, { "config.toml": config().replace('"CODEX_HOME"', '"JAVA_HOME"') + approval + theirs });
    codex.install();
    expect(parse(config()).mcp_servers.ralph).toMatchObject({
      env_vars: expect.arrayContaining(["JAVA_HOME", "OWN_KEY", "RALPHPROOF_WORKER"]),
      tools: { ralph_loop: { approval_mode: "approve" } },
    });
    codex.uninstall();
    expect(config()).toBe(theirs);
  });

  test.each(["model = ", '[mcp_servers.ralph]\ncommand = "theirs"\n', "mcp_servers = {}\n"])(
    "is left alone if it is %j",
    (text) => {
      writeFiles(home, { "config.toml": text });
      expect(codex.install).toThrow(/config\.toml.*try again/);
      expect({ config: config(), entries: readdirSync(home) }).toEqual({ config: text, entries: ["config.toml"] });
    },
  );
});

test.each([
  [claude, "skills/ralphproof/SKILL.md"],
  [codex, "skills/super-ralph/SKILL.md"],
])("a skill of the user's with our name is neither replaced nor removed (%#)", (installer, file) => {
  writeFiles(home, { [file]: "Mine" });
  expect(installer.install).toThrow("is not ralphproof's");
  expect({ uninstall: installer.uninstall(), content: read(home, file) }).toEqual({ uninstall: [], content: "Mine" });
});
