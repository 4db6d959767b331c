// OpenCode 2 keeps its logins in its SQLite database, as does OpenCode 1 for its own accounts. Node 20 cannot read one,
// but OpenCode's program is Bun, which can.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { makePrivateFolder, PRIVATE_FILE, readText, replaceFile } from "../../adapters/disk/files.ts";
import type { Launcher } from "../../adapters/process/launcher.ts";
import { AS_RUNTIME } from "../../adapters/process/watchdog.ts";
import { type LoginFiles, withRefreshedTokens } from "../../adapters/sandbox/login.ts";
import type { Launchers } from "../../adapters/sandbox/own-folders.ts";
import { SetupError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";

/**
 * Takes an order on standard input, and prints the logins as they then are: rows by table and id. `layout` asks for
 * what a new database needs too, and `create` makes one from that.
 */
const SCRIPT = `
const { Database } = require("bun:sqlite");
const { file, layout, create, logins, replace } = await Bun.stdin.json();
require("node:fs").mkdirSync(require("node:path").dirname(file), { recursive: true });
const db = new Database(file, logins ? { create: true } : { readonly: true });
db.run("PRAGMA busy_timeout = 5000");
const listObjects = () => db.query("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%'").all();
const listTables = (pattern) => listObjects().filter(({ type, name }) => type === "table" && pattern.test(name)).map(({ name }) => name);
const readRows = (table) => db.query(\`SELECT * FROM "\${table}"\`).all();
const put = (table, row) =>
  db.run(\`INSERT OR REPLACE INTO "\${table}" (\${Object.keys(row).map((name) => \`"\${name}"\`)}) VALUES (\${Object.keys(row).map(() => "?")})\`,
    Object.values(row).map((value) => (value && typeof value === "object" ? JSON.stringify(value) : value)));
const parseValue = (row) => (typeof row.value === "string" && row.value.startsWith("{") ? { ...row, value: JSON.parse(row.value) } : row);
const LOGINS = /^(credential|account|account_state)$/;
if (logins)
  db.transaction(() => {
    if (create && listObjects().length === 0) {
      for (const sql of create.schema) db.run(sql);
      for (const [table, rows] of Object.entries(create.rows)) for (const row of rows) put(table, row);
    }
    for (const table of listTables(LOGINS)) {
      if (replace) db.run(\`DELETE FROM "\${table}"\`);
      for (const row of Object.values(logins[table] ?? {})) put(table, row);
    }
  })();
const readTables = (pattern, read) => Object.fromEntries(listTables(pattern).map((table) => [table, read(readRows(table))]));
console.log(JSON.stringify(layout
  ? { schema: listObjects().map(({ sql }) => sql), rows: readTables(/migration|^kv$/, (rows) => rows) }
  : readTables(LOGINS, (rows) => Object.fromEntries(rows.map((row) => [row.id, parseValue(row)])))));
`;

export async function exchangeDatabaseLogins({ users, copy, base }: LoginFiles, { outside, inside }: Launchers) {
  if (!existsSync(users)) return;
  makePrivateFolder(dirname(base));
  async function ask(launcher: Launcher, order: object): Promise<string> {
    // Bun reads settings from the folder that it starts in, so that is none of the agent's.
    const options = { cwd: "/", input: JSON.stringify(order), timeoutMs: 30_000 };
    const { code, stdout, stderr } = await launcher.with(AS_RUNTIME).run("opencode", ["-e", SCRIPT], options);
    if (code === 0) return stdout.toString("utf8").trim();
    throw new SetupError(`OpenCode's logins cannot be shared with the sandbox: ${toOneLine(stderr.slice(-300), 300)}`);
  }
  // `base` holds the logins as they were at the last exchange, so each side's changes since then can be told.
  const agreed = readText(base);
  let text = await ask(outside, { file: users });
  const hasLogins = text.includes(':{"');
  if (agreed === undefined && !hasLogins) return;
  const agents = agreed !== undefined && existsSync(copy) ? await ask(inside, { file: copy }) : undefined;
  if (agents === agreed && text === agreed) return;
  const merged = withRefreshedTokens(JSON.parse(text), JSON.parse(agreed ?? "{}"), JSON.parse(agents ?? "{}"));
  if (JSON.stringify(merged) !== text) text = await ask(outside, { file: users, logins: merged });
  const create = existsSync(copy) ? undefined : JSON.parse(await ask(outside, { file: users, layout: true }));
  await ask(inside, { file: copy, create, logins: JSON.parse(text), replace: true });
  replaceFile(base, text, false, PRIVATE_FILE);
}
