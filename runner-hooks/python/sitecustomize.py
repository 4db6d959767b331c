# Python runs this at its start. It must parse in every version, and it ends by running the module that it hides.
import os
import sys

# The module whose import shows that a runner may start, and the hook in runners/ that then patches it.
HOOKS = {"_pytest.config": "pytest", "unittest": "unittest"}

HERE = os.path.dirname(os.path.abspath(__file__))


def load(name, path):
    """Our modules stay off sys.path, where a project could import them by mistake."""
    if name not in sys.modules:
        module = type(sys)(name)
        with open(os.path.join(HERE, path)) as source:
            exec(compile(source.read(), source.name, "exec"), module.__dict__)
        sys.modules[name] = module
    return sys.modules[name]


class PatchOnImport(object):
    def __init__(self):
        self.searching = set()

    def find_spec(self, name, path=None, target=None):
        # Another finder may ask all the others too.
        if name not in HOOKS or name in self.searching:
            return None
        self.searching.add(name)
        try:
            for finder in sys.meta_path:
                spec = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
                if spec:
                    return self.patching(spec)
        finally:
            self.searching.discard(name)

    def patching(self, spec):
        def exec_module(module):
            original(module)
            try:
                if module.__name__ == spec.name:
                    load("_ralphproof_recording", "recording.py")
                    load("_ralphproof_imports", "importlib_bootstrap.py")
                    load("_ralphproof_leaks", "leaks.py")
                    hook = HOOKS[spec.name]
                    load("_ralphproof_" + hook, "runners/%s.py" % hook).patch(module)
            except Exception:
                pass  # The tests still run, and their list is unknown.

        try:
            original = spec.loader.exec_module
            spec.loader.exec_module = exec_module
        except AttributeError:
            pass  # A loader of another kind is left as it is.
        return spec


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, PatchOnImport())

# Python 2 empties a module that nothing refers to.
sys.modules["_ralphproof_site"] = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    import sys

    sys.modules["sitecustomize"] = sys.modules["_ralphproof_site"]
