# Python's test files share a process, so one can patch the code that another tests. This watches the files that a
# change has edited. A file that leaves the process as it found it is a unit of its own, and the proof need not run
# the other files again.
import gc
import json
import os
import sys
import types
from collections import deque

from _ralphproof_imports import after_imports
from _ralphproof_recording import quietly

WATCHED = [os.path.realpath(path) for path in json.loads(os.environ.get("RALPHPROOF_WATCH") or "[]")]
STANDARD_LIBRARY = os.path.dirname(os.__file__)

PLAIN_VALUES = (str, bytes, int, float)
CONTAINERS = (dict, list, set, tuple, deque, types.SimpleNamespace, classmethod, staticmethod, property)
# Python adds these to a module or class when they are first needed.
LAZY_NAMES = {"__warningregistry__", "__slotnames__", "__annotations__", "__annotations_cache__"}


def find_file(module):
    # vars() does not wake a module that loads on first use.
    return vars(module).get("__file__") if type(module) is types.ModuleType else None


def is_watched(path):
    return bool(path) and os.path.realpath(str(path)) in WATCHED


def is_of_project(module_name):
    path = find_file(sys.modules.get(module_name))
    return bool(path) and "-packages" not in path and not path.startswith(STANDARD_LIBRARY)


def is_private(name):
    """Libraries replace their own private functions, as pytest does around each test to catch warnings."""
    return name.startswith("_") and not name.endswith("__")


def read_names(owner):
    """What a module or class of the project holds. A submodule joins its package whenever it is first imported."""
    pairs = [(name, value) for name, value in vars(owner).items() if name not in LAZY_NAMES]
    return [part for pair in pairs if not issubclass(type(pair[1]), types.ModuleType) for part in pair]


def read_function(function):
    cells = function.__closure__ or ()
    enclosed = [value for cell in cells for value in gc.get_referents(cell)]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, function.__dict__] + enclosed


def read_attributes(instance):
    """Asking for the dictionary first makes Python keep the attributes there from now on."""
    quietly(object.__getattribute__)(instance, "__dict__")
    return gc.get_referents(instance)


def choose_reader(value):
    """Gives the function that lists the value's parts, or None where the value is not the project's own state."""
    kind = type(value)
    if issubclass(kind, type):
        return read_names if is_of_project(vars(value).get("__module__")) else None
    if kind is types.FunctionType:
        return read_function if is_of_project(value.__module__) else None
    return read_attributes if issubclass(kind, CONTAINERS) or is_of_project(kind.__module__) else None


def is_same(old, new):
    return old is new or (type(old) is type(new) and type(old) in PLAIN_VALUES and old == new)


class State:
    """The project's modules in depth, and the public functions and classes of all other modules."""

    def __init__(self):
        self.surroundings = (dict(os.environ), os.getcwd())
        self.modules = {}
        self.parts = {}
        self.callables = {}
        self.add_modules(list(sys.modules))

    def add_modules(self, names):
        for name in names:
            module = self.modules[name] = sys.modules[name]
            if type(module) is not types.ModuleType:
                continue
            if not is_of_project(name):
                self.add_callables(module)
            elif not is_watched(find_file(module)):
                self.add(module, read_names)

    def add_callables(self, owner):
        if id(owner) in self.callables:
            return
        members = [(name, value) for name, value in vars(owner).items() if callable(value) and not is_private(name)]
        self.callables[id(owner)] = (owner, members)
        for _, value in members:
            if issubclass(type(value), type):
                self.add_callables(value)

    def add(self, root, reader=None):
        pending = [(root, reader or choose_reader(root))]
        while pending:
            value, read = pending.pop()
            if read and id(value) not in self.parts:
                parts = read(value)
                self.parts[id(value)] = (value, read, parts)
                pending.extend((part, choose_reader(part)) for part in parts if type(part) not in PLAIN_VALUES)

    def has_changed(self):
        if self.surroundings != (dict(os.environ), os.getcwd()):
            return True
        for name, module in list(sys.modules.items()):
            if self.modules.get(name) is not module and not is_watched(find_file(module)):
                return True
        for owner, members in self.callables.values():
            now = vars(owner)
            if any(now.get(name) is not value for name, value in members):
                return True
        for value, read, old in self.parts.values():
            new = read(value)
            if len(old) != len(new) or not all(map(is_same, old, new)):
                return True
        return False


class Watch:
    """Whatever goes wrong in here, the file is reported as one that leaks."""

    def __init__(self, record):
        self.record = record
        # Values that the runner hands to the tests of many files.
        self.shared = []
        self.loaded = set()
        self.current = set()
        self.state = None
        self.stop_following = None

    @quietly
    def begin_loading(self, path):
        """A file that something else has imported already was not watched while it loaded."""
        if not is_watched(path):
            return
        name = os.path.basename(str(path))
        files = [find_file(module) or "" for module in list(sys.modules.values())]
        if not any(file.endswith(name) and os.path.samefile(file, str(path)) for file in files):
            self.loaded.add(os.path.realpath(str(path)))
            self.begin(path)

    @quietly
    def begin_test(self, path):
        if str(path) in self.current or os.path.realpath(str(path)) not in self.loaded:
            return
        self.begin(path)
        self.record.write(event="unit", file=str(path))

    def begin(self, path):
        self.current.add(str(path))
        if self.state is None:
            self.state = quietly(self.take_state)()

    def take_state(self):
        state = State()
        for value in self.shared:
            state.add(value)
        self.stop_following = after_imports(quietly(self.add_imported))
        return state

    def add_imported(self, module, new_names):
        # All that a watched file does as it loads is its own doing.
        if not is_watched(find_file(module)):
            self.state.add_modules([name for name in new_names if name not in self.state.modules])

    @quietly
    def share(self, value):
        self.shared.append(value)
        if self.state:
            self.state.add(value)

    @quietly
    def note_leak(self):
        for path in self.current:
            self.record.write(event="leak", file=path)

    @quietly
    def end(self, is_last=False):
        """After the last test of a process, there is none that a leak could reach."""
        if not self.current:
            return
        if self.state:
            self.stop_following()
        if not is_last and (not self.state or quietly(self.state.has_changed)() is not False):
            self.note_leak()
        self.current = set()
        self.state = None
