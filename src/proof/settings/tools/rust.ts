// Cargo's tests and lints.
import {
  allowed,
  type CheckTool,
  demanded,
  disarms,
  filter,
  limit,
  type SettingsSource,
  severity,
  strict,
} from "../tool.ts";

const CONFIG: SettingsSource[] = [{ name: /^config(?:\.toml)?$/, under: ".cargo" }];
const FEWER = { effect: "fewer-tests" } as const;
const LINT_LEVELS = [allowed(/^(?:-A|--allow|--cap-lints)$/), demanded(/^(?:-[DF]|--deny|--forbid)$/)];

export const cargoTest: CheckTool = {
  name: "cargo test",
  role: "tests",
  command: /^(?:cargo|cross)(?: \+\S+)? (?:test|t|nextest run)/,
  sources: [[{ name: /^Cargo\.toml$/ }], CONFIG, [{ name: /^nextest\.toml$/, under: ".config" }]],
  optionsIn: /^(?:RUSTFLAGS|build\.rustflags)$/,
  switches: /^--(?:all|workspace|all-features|all-targets|locked|offline|frozen|release|nocapture|lib|bins|tests|doc)$/,
  buildKeys:
    /^(?!package\.autotests$|lib\.(?:test|doctest|harness)$|test\.|target\..*\.runner$|workspace\.default-members$|profile\.default\.)/,
  isRecursive: true,
  hasLedger: true,
  rules: [
    disarms(/^--(no-run|list|help|version)$/),
    disarms(/^target\..*\.runner$/, /(?:^|\/)(?:true|echo)$|exit 0$/),
    allowed(/^target\.(.*)\.runner$/, { except: /wasm|thumb|riscv|avr|none|[=/](?:true|echo)$|exit 0$/ }),
    strict(/^(package\.autotests|lib\.(?:test|doctest|harness))$/, 1, FEWER),
    strict(/^(?:test|bin)\.(test|harness)$/, 1, FEWER),
    filter(/^(?:test\.required-features|workspace\.(?:default-members|exclude)|profile\.default\.default-filter)$/, {
      except: /exclude=.*(?:fuzz|example|bench|target)/,
    }),
    filter(/^(?:arguments|-[pE]|--(?:lib|bins?|doc|test|skip|exclude|package|ignored))$/),
    strict(/^--(?:all|workspace)$/, 0, FEWER),
    strict(/^--(all-features|include-ignored)$/, 0, FEWER),
    limit(/^(?:profile\.default\.|--)retries$/, 0),
    ...LINT_LEVELS,
  ],
};

export const clippy: CheckTool = {
  name: "Clippy",
  role: "lint",
  command: /^cargo(?: \+\S+)? (?:clippy|check)/,
  sources: [[{ name: /^Cargo\.toml$/ }], CONFIG, [{ name: /^\.?clippy\.toml$/ }]],
  optionsIn: /^(?:RUSTFLAGS|build\.rustflags)$/,
  buildKeys: /^(?!(?:workspace\.)?lints\.|[\w-]+-threshold$)/,
  isRecursive: true,
  rules: [
    severity(/^(?:workspace\.)?lints\.(\w+\.\w+)(?:\.level)?$/),
    strict(/^(lints\.workspace|--all-targets)$/),
    limit(/^([\w-]+-threshold)$/, Number.NaN),
    ...LINT_LEVELS,
  ],
};
