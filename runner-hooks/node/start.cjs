// Runs first in every Node process and thread of a check. Each file in runners/ looks for its own runner.
// The hooks print nothing. Before Node 14.18 they do not load, and the list is unknown.
const { readdirSync } = require("node:fs");
const { delimiter, join } = require("node:path");
const { quietly } = require("./patching.cjs");
const { isNested, isWorkerOf } = require("./recording.cjs");

// The `node` wrapper leaves PATH as it starts Node, so that a version manager behind it cannot call it again.
const wrapperFolder = process.env.RALPHPROOF_NODE_WRAPPER;
if (wrapperFolder && !isNested() && process.env.PATH && !process.env.PATH.split(delimiter).includes(wrapperFolder))
  process.env.PATH = wrapperFolder + delimiter + process.env.PATH;

// node:test starts a process for each test file, and no other runner is listed in there.
const hooks = isWorkerOf("node:test parent") ? ["node-test.cjs"] : readdirSync(join(__dirname, "runners"));
for (const name of hooks) quietly(() => require(`./runners/${name}`));
