import { expect, test } from "vitest";
import { project } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

test("the parsers that are loaded on demand also load inside OpenCode", async () => {
  const directory = project({
    "prd.md": "```\n- [ ] Hidden\n```\n- [ ] Shown\n",
    "Cargo.toml": "[workspace]\n",
    "tests/it.rs": "#[test]\nfn it() {}\n",
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-stories", "prd.md --verify auto --dry-run");
  await expect.poll(chat.notices).toContain("Shown");
  await expect.poll(chat.notices).toContain("cargo test --workspace");
  expect(await chat.notices()).toContain("1 story ·");
});
