// The type checker and the linters for JavaScript and TypeScript.
import {
  alias,
  allowed,
  type CheckTool,
  disarms,
  excludes,
  includes,
  inPackageJson,
  JAVASCRIPT,
  lax,
  limit,
  presets,
  severity,
  strict,
} from "../tool.ts";

export const typescript: CheckTool = {
  name: "TypeScript",
  role: "types",
  command: /^(?:tsc|tsgo|vue-tsc|svelte-check|tsd)/,
  readBy:
    /^(?:jest|ts-node|ts-mocha|next build|astro check|ng|(?:mocha|node) .*ts-node\S*|vitest .*--typecheck\S*)(?!\S)/,
  files: /\.[cm]?tsx?$|\.vue$/,
  sources: [[{ name: /^tsconfig\.json$/ }]],
  variants: /^[jt]sconfig(?:\..+)?\.json$/,
  configOption: /^(?:-[pb]|--(?:project|build))$/,
  switches: /^--(?:noEmit|pretty|incremental)$/,
  buildKeys:
    /^(?:references|include|files)\b|^compilerOptions\.(?!strict|no(?!Emit$)|allow(?:Un|Js)|always|exact|useUnknown|skip|checkJs|suppress)/,
  rules: [
    disarms(/^(?:--(version|help|showConfig|listFilesOnly)|-v)$/),
    lax(/^(?:compilerOptions\.|--)(noCheck|allowUnreachableCode|allowUnusedLabels|suppress\w+|noStrictGenericChecks)$/),
    strict(/^(?:compilerOptions\.|--)(strict|checkJs)$/, 0.5),
    strict(
      /^(?:compilerOptions\.|--)(strict\w+|noImplicit(?:Any|This)|alwaysStrict|useUnknownInCatchVariables)$/,
      0.5,
      { impliedBy: /^(?:compilerOptions\.|--)strict$/ },
    ),
    strict(
      /^(?:compilerOptions\.|--)(noUnused\w+|noUnchecked\w+|noImplicit(?:Returns|Override)|noFallthrough\w+|noPropertyAccess\w+|exactOptional\w+)$/,
      0.5,
    ),
    presets(/^extends$/),
    includes("code", /^(?:include|files|references\.path)$/),
    includes("code", /^arguments$/),
    excludes("code", /^exclude$/),
    alias(/^compilerOptions\.paths\.(.+)$/),
  ],
};

const ESLINT_RULES = [
  severity(/^(?:overrides\.)?rules\.([^.]+)$/),
  allowed(/^--rule$/, { except: /error|2/ }),
  limit(/^--max-warnings$/, Infinity),
  includes("code", /^arguments$/),
  excludes("code", /^(?:ignores|ignorePatterns|lines|--ignore-pattern|--ignore)$/),
  disarms(/^--(version|help|print-config)$/),
];

export const eslint: CheckTool = {
  name: "ESLint",
  role: "lint",
  command: /^(?:eslint|next lint)/,
  files: JAVASCRIPT,
  sources: [
    [
      { name: /^eslint\.config\.js$/ },
      { name: /^eslint\.config\.[cm]?[jt]s$/ },
      { name: /^\.eslintrc\.c?js$/ },
      { name: /^\.eslintrc(?:\.\w+)?$/ },
      inPackageJson("eslintConfig"),
    ],
    [{ name: /^\.eslintignore$/ }],
    [{ name: /^eslint-suppressions\.json$/ }],
  ],
  configOption: /^(?:-c|--config)$/,
  switches: /^--(?:fix|cache|quiet|report-unused-disable-directives)$/,
  buildKeys: /^(?:languageOptions|env|globals|parser|parserOptions|settings)\b/,
  isRecursive: true,
  rules: [
    ...ESLINT_RULES,
    presets(/^(?:extends|)$/),
    lax(/^--(no-eslintrc|no-config-lookup|suppress-all|suppress-rule)$/),
    limit(/^(.+)\.count$/, 0),
  ],
};

export const xo: CheckTool = {
  name: "XO",
  role: "lint",
  command: /^(?:xo|standard|oxlint)/,
  files: JAVASCRIPT,
  sources: [[{ name: /^(?:xo\.config|\.xo-config|\.oxlintrc)\.\w+$/ }, inPackageJson("xo")]],
  rules: ESLINT_RULES,
};

export const biome: CheckTool = {
  name: "Biome",
  role: "lint",
  command: /^biome (?:check|lint|ci)/,
  files: JAVASCRIPT,
  sources: [[{ name: /^biome\.jsonc?$/ }]],
  switches: /^--(?:write|error-on-warnings)$/,
  isRecursive: true,
  rules: [
    strict(/^(?:overrides\.)?(?:\w+\.)?(linter\.enabled|linter\.rules\.(?:\w+\.)?recommended)$/, 1),
    severity(/^(?:overrides\.)?linter\.rules\.(\w+(?:\.\w+)??)(?:\.level)?$/, { except: /recommended=/ }),
    strict(/^--error-on-warnings$/),
    allowed(/^--(skip|only|changed|staged)$/),
    includes("code", /^arguments$/),
    includes("code", /^files\.includes?$/),
    includes("code", /^linter\.includes?$/),
    excludes("code", /^(?:files|linter)\.ignore$/),
  ],
};

export const prettier: CheckTool = {
  name: "Prettier",
  role: "lint",
  command: /^prettier(?=.* (?:--check|-c|-l|--list-different)(?!\S))/,
  files: JAVASCRIPT,
  sources: [[{ name: /^\.prettierignore$/ }]],
  rules: [excludes("code", /^lines$/)],
};

export const npm: CheckTool = {
  name: "npm",
  role: "launcher",
  command: /^(?:npm|pnpm|yarn)/,
  sources: [[{ name: /^\.npmrc$/ }]],
  buildKeys: /^(?!script-shell|node-options)/,
  rules: [
    disarms(/^(?:--)?script-shell$/, /(?:^|\/)(?:true|echo|:)"?$/),
    allowed(/^(?:--)?script-shell$/, { except: /\b(?:(?:ba|z|da)?sh|cmd|pwsh|powershell|true|echo)(?:\.exe)?"?$/ }),
    allowed(/^node-options$/, { except: /=(?!.*(?:--(?:require|import|loader|test-)|(?<!\S)-r ))/ }),
  ],
};
