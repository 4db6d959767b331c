# Tells of each import as it ends. Warnings skip the frames of a file with this name, so they still name the importer.
import sys
from importlib import _bootstrap


def after_imports(listener):
    """Calls `listener` with the module, and the names that its import added to sys.modules. Returns how to stop."""
    find_and_load = _bootstrap._find_and_load

    def find_load_and_tell(name, *args, **keywords):
        known = set(sys.modules)
        try:
            return find_and_load(name, *args, **keywords)
        finally:
            listener(sys.modules.get(name), set(sys.modules) - known)

    _bootstrap._find_and_load = find_load_and_tell
    return lambda: setattr(_bootstrap, "_find_and_load", find_and_load)
