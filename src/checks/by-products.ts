// Whether a file that a check or a hook made belongs to the project. The project may need a file that the check does
// not, so this goes by the file's name and by whether other files name it.
import { posix } from "node:path";

const BY_PRODUCT =
  /^coverage\/|(^|\/)(lcov-report|htmlcov|\.nyc_output|test-results|playwright-report|surefire-reports)\/|(^|\/)(\.?coverage(\.\w+)*|cover\.\w+|lcov\.info|junit[^/]*\.xml|\.\w*cache|nohup\.out)$|\.(log|out|tmp|pid|prof|o|d|obj|class|py[co]|gc(da|no)|tsbuildinfo|sw[op]|bak|orig)$|~$/;
const OUTPUT_FOLDER = /(^|\/)(dist|build|out|target|obj|\.next|\.nuxt|\.svelte-kit|[^/]+\.egg-info)\//;
const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|cs|c|cc|cpp|h|hpp|swift|rb|php|lua|pl|exs?|dart|(ba|z)?sh|sql|proto|s?css)$/;
const KEPT_WITH_SOURCE = /\.(snap|lock|golden)$|(^|\/)(go\.sum|package-lock\.json|pnpm-lock\.yaml)$/;

/** A log, a report or an object file, by its name alone. */
export const isByProduct = (path: string): boolean => BY_PRODUCT.test(path);

export const isOutput = (path: string): boolean => OUTPUT_FOLDER.test(path) || isByProduct(path);
export const isSource = (path: string): boolean => SOURCE.test(path) && !isOutput(path);

/** The words by which other files would name this one. */
export function listReferringWords(path: string): string[] {
  if (OUTPUT_FOLDER.test(path)) return [path];
  const { base, dir, name } = posix.parse(path);
  const folder = posix.basename(dir);
  return SOURCE.test(path)
    ? [base, `./${name}`, ...(folder ? [`${folder}/${name}`, `${folder}.${name}`] : [])]
    : [base];
}

/** For a file that a check or a hook made. `mentioned` are those of its names that the project's files hold. */
export function belongsToProject(path: string, mentioned: ReadonlySet<string>): boolean {
  if (isByProduct(path)) return false;
  return isSource(path) || KEPT_WITH_SOURCE.test(path) || listReferringWords(path).some((name) => mentioned.has(name));
}
