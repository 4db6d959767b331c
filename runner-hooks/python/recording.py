# Writes the events that src/proof/runners/events.ts reads. Each is on disk at once, as the process may end anywhere.
# Names are bound now, since tests replace them.
import functools
import sys
from json import JSONEncoder
from os import O_APPEND, O_CREAT, O_WRONLY, close, environ, getpid, getppid, pathsep, urandom, write
from os import open as open_file

FOLDER = environ["RALPHPROOF_LEDGER"]
MARK = "RALPHPROOF_INSIDE"
INHERITED_MARK = environ.get(MARK, "")
MESSAGE_LIMIT = 2000
encode = JSONEncoder().encode

FALSE_ASSERTIONS = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertAlmostEqual": (1, 2),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIs": (1, None),
    "assertIn": (1, []),
    "assertRaises": (ValueError, int),
}


def quietly(function):
    """An error in a hook never reaches the program that it watches."""

    @functools.wraps(function)
    def guarded(*args, **keywords):
        try:
            return function(*args, **keywords)
        except Exception:
            return None

    return guarded


def is_nested():
    """Whether a runner has started, here or further up. Any other is then part of a test, and is not listed."""
    return bool(INHERITED_MARK or Record.claimed)


def is_worker_of(runner):
    return INHERITED_MARK == "%s:%d" % (runner, getppid())


class Record:
    claimed = False

    def __init__(self, runner):
        self.runner = runner
        self.pid = getpid()
        self.path = "%s/records/%s.%d.%s.jsonl" % (FOLDER, runner, self.pid, urandom(4).hex())

    @quietly
    def write(self, **event):
        # A forked worker's results reach us through its parent. No file is held open, as tests close descriptors.
        if getpid() != self.pid:
            return
        event = {key: value for key, value in event.items() if value is not None}
        descriptor = open_file(self.path, O_WRONLY | O_APPEND | O_CREAT, 0o600)
        try:
            write(descriptor, (encode(dict(event, runner=self.runner)) + "\n").encode())
        finally:
            close(descriptor)

    def start(self):
        Record.claimed = True
        environ[MARK] = "%s:%d" % (self.runner, self.pid)
        if "PATH" in environ:
            environ["PATH"] = pathsep.join(e for e in environ["PATH"].split(pathsep) if not e.startswith(FOLDER))
        self.write(event="start")

    def test(self, titles, outcome, file=None, variant=None, message=None):
        message = message[:MESSAGE_LIMIT] if message else None
        self.write(event="test", titles=titles, outcome=outcome, file=file, variant=variant, message=message)

    def error(self, message, file=None):
        """A failure outside any test."""
        self.test([], "failed", file, message=message)

    def irregular(self, kind, message, file=None):
        self.write(event="irregular", kind=kind, message=message, file=file)

    def stopped(self):
        """The runner stopped at a failure, with tests unrun."""
        self.write(event="stopped")

    def interrupted(self, error):
        """For an exception that ends the runner."""
        if isinstance(error, SystemExit) and not error.code:
            self.irregular("ended-early", "The process exited with 0 before its tests had run.")
        else:
            self.error("%s: %s" % (type(error).__name__, error))

    def end(self, listed=True):
        """`listed` is false if the runner was not asked to run tests."""
        Record.claimed = False
        environ.pop(MARK, None)
        self.write(event="end", listed=listed)

    @quietly
    def check_assertions(self):
        """Tries false assertions once the tests are over. One that does not raise has been replaced."""
        case = sys.modules["unittest"].TestCase()
        for name, args in FALSE_ASSERTIONS.items():
            try:
                getattr(case, name)(*args)
            except Exception:
                continue
            return self.irregular("tampered", "After the tests, a false %s() no longer raises." % name)
