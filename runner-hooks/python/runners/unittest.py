# unittest, and the runners built on it, such as Django's. The outermost suite is handed the result object, whatever
# its class, and the hook listens to that object.
import atexit
import functools
import os
import re
import sys

from _ralphproof_leaks import WATCHED, Watch, is_watched
from _ralphproof_recording import Record, is_nested, quietly

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def message_of(error):
    return "%s: %s" % (error[0].__name__, error[1]) if isinstance(error, tuple) else None


def file_of(module_name):
    return getattr(sys.modules.get(module_name), "__file__", None)


class Listener:
    def __init__(self, record):
        self.record = record
        self.current = None
        self.result = None

    def startTest(self, test):
        self.current, self.result = test, None

    def add(self, outcome, test, error=None, *_):
        if test is self.current:
            if not self.result or self.result[0] != "failed":
                self.result = outcome, message_of(error)
        elif outcome == "failed" and not hasattr(test, "test_case"):
            # setUpClass or setUpModule, described as "setUpClass (module.Class)".
            owner = str(test).partition("(")[2].rstrip(")")
            self.record.error(message_of(error), file_of(owner) or file_of(owner.rpartition(".")[0]))

    def addSubTest(self, test, subtest, error):
        if error:
            self.add("failed", test, error)
        elif not self.result:
            # A test with one skipped subtest is given no result of its own.
            self.result = "passed", None

    def stopTest(self, test):
        outcome, message = self.result or ("skipped", None)
        self.current = self.result = None
        case = type(test)
        if case.__module__ == "unittest.loader":
            # A stand-in for a module that failed or skipped itself on import.
            if outcome == "failed":
                name = test._testMethodName.replace(".", os.sep) + ".py"
                paths = (os.path.abspath(os.path.join(folder, name)) for folder in sys.path)
                self.record.error(message, next(filter(os.path.isfile, paths), None))
        elif case.__module__ in ("doctest", "unittest.case"):
            self.record.test(test.id().split("."), outcome, message=message)
        else:
            titles = [case.__name__, test._testMethodName]
            self.record.test(titles, outcome, file_of(case.__module__), message=message)

    def attach(self, result):
        """Returns how to detach. The result's class is left alone, as tests may use it."""
        listeners = {name: functools.partial(self.add, outcome) for name, outcome in OUTCOMES.items()}
        listeners.update(startTest=self.startTest, stopTest=self.stopTest, addSubTest=self.addSubTest)
        names = [name for name in listeners if hasattr(result, name) and name not in vars(result)]
        for name in names:
            setattr(result, name, preceded(getattr(result, name), quietly(listeners[name])))
        return lambda: [delattr(result, name) for name in names]


@quietly
def count_tests(suite):
    return suite.countTestCases()


@quietly
def note_stop(record, result, planned):
    if result.shouldStop and not (planned and result.testsRun >= planned):
        record.stopped()


def preceded(method, listener):
    def both(*args, **keywords):
        listener(*args, *keywords.values())
        return method(*args, **keywords)

    return both


def recorded(method, runs_tests):
    """Loading is recorded too, because importing a test's module can end the process."""

    @functools.wraps(method)
    def watched(self, *args, **keywords):
        if is_nested():
            return method(self, *args, **keywords)
        record = Record("unittest")
        record.start()
        detach = runs_tests and args and quietly(Listener(record).attach)(args[0])
        # A suite lets go of each test that has run.
        planned = detach and count_tests(self)
        try:
            return method(self, *args, **keywords)
        except BaseException as error:
            if runs_tests or isinstance(error, SystemExit):
                record.interrupted(error)
            raise
        finally:
            if detach:
                quietly(detach)()
                note_stop(record, args[0], planned)
                record.check_assertions()
            record.end(listed=bool(detach))

    return watched


@quietly
def watch_script(program):
    """A script that ends by calling unittest.main() has ended early if it never gets there."""
    if is_nested() or "test" not in os.path.basename(sys.argv[0]):
        return
    with open(sys.argv[0], errors="replace") as script:
        if not re.search(r"""^if __name__ == ["']__main__["']:\s+unittest\.main\(""", script.read(), re.M):
            return
    record = Record("unittest")
    record.write(event="start", file=os.path.abspath(sys.argv[0]))
    program.__init__ = preceded(program.__init__, lambda *_: record.write(event="end", listed=False))

    @atexit.register
    def note_crash():
        if hasattr(sys, "last_value"):
            record.interrupted(sys.last_value)
            record.write(event="end", listed=False)


def watch_leaks(unittest):
    """Tells the watch when a file is loaded, and when its tests run. The last file's leaks reach no test."""
    watch = Watch(Record("unittest"))
    import_module = unittest.TestLoader._get_module_from_name
    load_by_name = unittest.TestLoader.loadTestsFromName
    change_module = unittest.TestSuite._handleModuleFixture

    def watch_loading(load):
        def load_watched(loader, name, *args, **keywords):
            for path in WATCHED:
                if os.path.splitext(os.path.basename(path))[0] in str(name).split("."):
                    watch.begin_loading(path)
            try:
                return load(loader, name, *args, **keywords)
            finally:
                watch.end()

        return load_watched

    def change_watched_module(suite, test, result):
        # One call tears the last module down and sets the next one up, so both belong to whichever is watched.
        path = file_of(type(test).__module__)
        watch.begin_test(path)
        change_module(suite, test, result)
        if not is_watched(path):
            watch.end()

    unittest.TestLoader._get_module_from_name = watch_loading(import_module)
    unittest.TestLoader.loadTestsFromName = watch_loading(load_by_name)
    unittest.TestSuite._handleModuleFixture = change_watched_module


# unittest leaves the frames of such modules out of tracebacks.
globals()["__unittest"] = True


def patch(unittest):
    suite = unittest.suite.BaseTestSuite
    suite.__call__ = recorded(suite.__call__, runs_tests=True)
    for name in ("discover", "loadTestsFromName"):
        setattr(unittest.TestLoader, name, recorded(getattr(unittest.TestLoader, name), runs_tests=False))
    watch_script(unittest.TestProgram)
    if WATCHED and not is_nested():
        watch_leaks(unittest)
