# pytest. The plugin is registered directly: PYTEST_PLUGINS breaks a run that cannot import it, and an entry point is
# lost with PYTEST_DISABLE_PLUGIN_AUTOLOAD. Under xdist the controller hears of every test.
import os

from _ralphproof_leaks import WATCHED, Watch
from _ralphproof_recording import Record, is_nested, is_worker_of, quietly

NO_TESTS_COLLECTED = 5


def message_of(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return crash.message
    lines = str(report.longrepr).splitlines()
    return "\n".join([line[1:].strip() for line in lines if line.startswith("E ")] or lines)


def find_path(node):
    return str(getattr(node, "path", None) or node.fspath)


def patch(config_module):
    hook = config_module.hookimpl

    class OutcomeGuard:
        """Sees a test that raised and is reported as passed. It works in the process that runs the tests."""

        def __init__(self, record):
            self.record = record
            self.raised = set()

        @hook(hookwrapper=True)
        def pytest_runtest_call(self, item):
            # A plugin that retries calls the test again.
            self.raised.discard(item.nodeid)
            yield

        @hook(hookwrapper=True, trylast=True)
        def pytest_pyfunc_call(self, pyfuncitem):
            excinfo = (yield).excinfo
            if excinfo and isinstance(excinfo[1], AssertionError):
                self.raised.add(pyfuncitem.nodeid)

        @hook(hookwrapper=True, tryfirst=True)
        def pytest_runtest_makereport(self, item, call):
            if call.when == "call" and call.excinfo is not None:
                self.raised.add(item.nodeid)
            yield

        @quietly
        def pytest_runtest_logreport(self, report):
            if report.when != "call" or report.nodeid not in self.raised:
                return
            self.raised.discard(report.nodeid)
            if report.passed and not hasattr(report, "wasxfail"):
                message = "%s raised an error and was reported as passed." % report.nodeid
                self.record.irregular("tampered", message, os.path.join(self.root, report.nodeid.split("::")[0]))

        def pytest_sessionstart(self, session):
            self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)

        def pytest_sessionfinish(self):
            self.record.check_assertions()

    class LeakGuard:
        """Tells the watch when a file is loaded, and when its tests run."""

        def __init__(self, record, plugins):
            self.watch = Watch(record)
            self.plugins = plugins

        @hook(hookwrapper=True)
        def pytest_make_collect_report(self, collector):
            self.watch.begin_loading(quietly(find_path)(collector))
            plugins = self.plugins.get_plugins()
            yield
            if self.plugins.get_plugins() != plugins:
                self.watch.note_leak()
            self.watch.end()

        @hook(hookwrapper=True)
        def pytest_runtest_protocol(self, item, nextitem):
            path = quietly(find_path)(item)
            self.watch.begin_test(path)
            yield
            if nextitem is None or quietly(find_path)(nextitem) != path:
                self.watch.end(is_last=nextitem is None)

        @hook(hookwrapper=True)
        def pytest_fixture_setup(self, fixturedef):
            outcome = yield
            if fixturedef.scope in ("session", "package") and not outcome.excinfo:
                self.watch.share(outcome.get_result())

    class Lister:
        def __init__(self, record):
            self.record = record
            self.session = None
            self.files = {}
            self.results = {}
            self.tests_done = 0
            self.has_failed = False
            self.was_interrupted = False
            self.was_asked_to_run = False

        @hook(hookwrapper=True, tryfirst=True)
        def pytest_load_initial_conftests(self, early_config):
            self.record.start()
            excinfo = (yield).excinfo
            options = early_config.known_args_namespace
            if excinfo and not (getattr(options, "help", False) or getattr(options, "version", False)):
                self.record.interrupted(excinfo[1])
            # The options are parsed next, and a wrong one ends pytest without another hook.
            self.record.end(listed=False)

        @hook(hookwrapper=True, tryfirst=True)
        def pytest_cmdline_main(self, config):
            self.record.start()
            outcome = yield
            if outcome.excinfo and isinstance(outcome.excinfo[1], SystemExit):
                self.record.interrupted(outcome.excinfo[1])
            elif not outcome.excinfo:
                self.judge_ending(int(outcome.get_result() or 0))
            self.record.end(listed=self.was_asked_to_run)

        @quietly
        def judge_ending(self, status):
            collected = getattr(self.session, "testscollected", 0)
            if self.was_interrupted:
                is_short = self.tests_done < max(collected, 1)
            else:
                is_short = self.was_asked_to_run and collected > 0 and self.tests_done == 0
            if status == 0 and is_short:
                self.record.irregular("ended-early", "pytest ended with 0 before its tests had run.")
            elif is_short and status != NO_TESTS_COLLECTED and not self.has_failed:
                self.record.error("pytest ended with %d before its tests had run." % status)
            elif self.has_failed and self.tests_done < collected:
                self.record.stopped()

        @hook(tryfirst=True)
        def pytest_sessionstart(self, session):
            self.session = session
            config = session.config
            self.root = str(getattr(config, "rootpath", None) or config.rootdir)
            queries = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")
            self.was_asked_to_run = not any(getattr(config.option, name, None) for name in queries)

        def pytest_keyboard_interrupt(self):
            self.was_interrupted = True

        @quietly
        def pytest_itemcollected(self, item):
            # The id of a test outside the root folder does not lead to its file.
            self.files[item.nodeid.split("::")[0]] = find_path(item)

        def file_of(self, nodeid):
            path = nodeid.split("::")[0]
            return self.files.get(path) or os.path.join(self.root, path)

        @quietly
        def pytest_collectreport(self, report):
            if report.failed:
                self.has_failed = True
                self.record.error(message_of(report), self.file_of(report.nodeid))

        @quietly
        def pytest_runtest_logreport(self, report):
            if not self.was_asked_to_run:
                return
            if report.when == "setup" or report.outcome == "rerun":
                self.results.pop(report.nodeid, None)
            outcome, message = self.results.get(report.nodeid, ("skipped", None))
            if report.failed and outcome != "failed":
                outcome, message = "failed", message_of(report)
            elif report.when == "call" and outcome != "failed":
                outcome = "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"
            self.results[report.nodeid] = outcome, message
            # Teardown can still fail. A test whose worker crashed has none of the three phases.
            if report.when not in ("setup", "call") and report.outcome != "rerun":
                self.record_result(report.nodeid)

        def record_result(self, nodeid):
            outcome, message = self.results.pop(nodeid)
            path, _, name = nodeid.partition("::")
            name, bracket, variant = name.partition("[")
            titles = name.split("::") if name else [os.path.basename(path)]
            self.record.test(titles, outcome, self.file_of(nodeid), variant[:-1] if bracket else None, message)
            self.tests_done += 1
            self.has_failed = self.has_failed or outcome == "failed"

    manager = config_module.PytestPluginManager
    create = manager.__init__
    guarded_workers = set()

    @quietly
    def register(plugins):
        record = Record("pytest")
        if not is_nested():
            plugins.register(Lister(record), "ralphproof-list")
        elif "PYTEST_XDIST_WORKER" in os.environ and is_worker_of("pytest") and not guarded_workers:
            guarded_workers.add(plugins)
        else:
            return
        plugins.register(OutcomeGuard(record), "ralphproof-outcomes")
        if WATCHED:
            plugins.register(LeakGuard(record, plugins), "ralphproof-leaks")

    def create_with_plugins(self, *args, **keywords):
        create(self, *args, **keywords)
        register(self)

    manager.__init__ = create_with_plugins
