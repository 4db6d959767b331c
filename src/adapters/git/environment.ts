// Environment variables that make a command in a worktree or scratch copy use the code and tools of that copy.
import { delimiter, join } from "node:path";
import { findCargoVariables } from "../copies/cargo.ts";
import { findEnvironmentVariables } from "../copies/python-environments.ts";
import { moveMentions } from "../copies/repoint.ts";
import { findSideFolder } from "../copies/side-folder.ts";
import { readText, replaceFile } from "../disk/files.ts";
import { readStats } from "./disk.ts";

/**
 * An editable install in an environment outside the project leads back to the checkout, by a path or by an import
 * hook. Python runs this module at its start, whichever interpreter a check names.
 */
const SITE_CUSTOMIZE = `import os, sys

def _follow_copy(checkout, copy):
    def moved(path):
        real = os.path.realpath(path) + os.sep
        if not real.startswith(checkout + os.sep) or real.startswith(copy + os.sep):
            return path
        inside = os.path.normpath(copy + real[len(checkout):])
        return inside if os.path.exists(inside) else path

    class Finder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            for finder in sys.meta_path if path is None else []:
                find = finder is not Finder and getattr(finder, "find_spec", None)
                spec = find and find(name, path, target)
                if spec:
                    origin = spec.has_location and moved(spec.origin)
                    return spec_from_file_location(name, origin) if origin and origin != spec.origin else spec

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [moved(path) if path else path for path in sys.path if os.path.abspath(path) != here]
    if sys.version_info[0] < 3:
        return
    from importlib.util import spec_from_file_location
    sys.meta_path.insert(0, Finder)
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize
    except ImportError:
        sys.modules["sitecustomize"] = ours

_follow_copy(os.environ["RALPHPROOF_CHECKOUT"], os.environ["RALPHPROOF_COPY"])
`;

/** The variables to set for a command in `copy`. The Python module above is written into `folder`. */
export function prepareCopyVariables(top: string, copy: string, folder: string): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    // Such as PATH and VIRTUAL_ENV, where an environment in the project is active.
    if (!value.includes(top) || /^(XDG_|GIT_|HOME$)/.test(name)) continue;
    const moveIntoCopy = (entry: string): string => {
      const path = moveMentions(entry, [{ from: top, to: copy }]);
      return readStats(path) ? path : entry;
    };
    variables[name] = value.split(delimiter).map(moveIntoCopy).join(delimiter);
  }
  const module = join(folder, "python", "sitecustomize.py");
  if (readText(module) !== SITE_CUSTOMIZE) replaceFile(module, SITE_CUSTOMIZE, false);
  const PYTHONPATH = [join(folder, "python"), variables.PYTHONPATH ?? process.env.PYTHONPATH]
    .filter(Boolean)
    .join(delimiter);
  const side = findSideFolder(copy);
  return {
    ...variables,
    ...findEnvironmentVariables(side),
    ...findCargoVariables(top, side),
    PYTHONPATH,
    RALPHPROOF_CHECKOUT: top,
    RALPHPROOF_COPY: copy,
  };
}
