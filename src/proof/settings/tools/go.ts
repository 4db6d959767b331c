// Go's test runner and linters.
import {
  allowed,
  allowedCodes,
  type CheckTool,
  demandedCodes,
  disarms,
  excludes,
  filter,
  includes,
  strict,
} from "../tool.ts";

/** An import path cannot be resolved from here, so it stands for all files. */
function toGlob(name: string): string {
  if (!name.startsWith(".")) return "**";
  return name.endsWith("...") ? name.replace(/\.\.\.$/, "**") : `${name.replace(/\/$/, "")}/*.go`;
}

/** With no package named, Go takes the one in the folder. */
const toGlobs = (packages: string[]): string[] => (packages.length > 0 ? packages : ["."]).map(toGlob);

export const goTest: CheckTool = {
  name: "go test",
  role: "tests",
  command: /^(?:(?:rich)?go test|gotestsum)/,
  files: /\.go$/,
  sources: [],
  optionsIn: /^GOFLAGS$/,
  switches: /^-(?:race|short|cover|json|failfast|benchmem)$/,
  toGlobs,
  hasLedger: true,
  rules: [
    disarms(/^--?(list|c|n)$/),
    disarms(/^--?exec$/, /(?:^|\/)(?:true|echo)$/),
    disarms(/^--?count$/, /^0$/),
    includes("tests", /^arguments$/),
    filter(/^--?(?:test\.)?(run|skip|short)$/, { except: /run=\.\*?$/ }),
    demandedCodes(/^--?tags$/, { effect: "fewer-tests" }),
    strict(/^--?race$/),
    allowed(/^--?(vet|exec|overlay|update|rerun-fails)$/, { except: /vet=all|exec=(?:.*\/)?(?:true|echo)$/ }),
  ],
};

export const goVet: CheckTool = {
  name: "go vet",
  role: "lint",
  command: /^(?:go vet|staticcheck)/,
  files: /\.go$/,
  sources: [],
  toGlobs,
  rules: [includes("code", /^arguments$/), strict(/^-(\w+)$/, 1)],
};

export const golangci: CheckTool = {
  name: "golangci-lint",
  role: "lint",
  command: /^golangci-lint run/,
  files: /\.go$/,
  sources: [[{ name: /^\.golangci\.(?:ya?ml|toml|json)$/ }]],
  configOption: /^(?:-c|--config)$/,
  rules: [
    disarms(/^(?:run\.|--)issues-exit-code$/, /^0$/),
    demandedCodes(/^(?:(?:linters|formatters)\.enable|--enable|-E)$/),
    allowedCodes(/^(?:linters\.disable|--disable|-D)$/),
    allowed(
      /^(?:issues\.exclude(?:-rules\.(?:linters|text))?|linters\.exclusions\.rules\.(?:linters|text)|(?:issues\.|--)new(?:-from-\w+)?)$/,
      { except: /=false$/ },
    ),
    strict(/^(?:run\.|--)tests$/, 1),
    strict(/^(?:linters\.|--)enable-all$/),
    excludes(
      "code",
      /^(?:(?:run\.|--)skip-(?:dirs|files)|(?:issues\.|--)exclude-(?:dirs|files)|linters\.exclusions\.paths)$/,
      "regex",
    ),
  ],
};
