"""One control plane serves the whole run. Each test gets it clean, with its own Prometheus and ledger."""

import tempfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from lab import newest
from lab.api import Ref
from lab.clock import HOUR, hours_ago, now
from lab.cluster import Cluster
from lab.ledger import BACK_ENDS
from lab.objects import OPERATOR_NAMESPACE
from lab.postgresql import PostgreSQL
from lab.process import ROOT
from lab.scenario import Lab
from lab.wait import wait_for


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--newest", action="store_true", help="fail unless the versions in .tools/newest are in use")


@pytest.fixture(scope="session", autouse=True)
def newest_versions(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> None:
    """With --newest, no test runs until each worker has seen them at work."""
    if request.config.getoption("newest"):
        with Lab(request.getfixturevalue("shared_cluster"), tmp_path_factory.mktemp("newest")) as scenario:
            newest.prove(scenario)


@pytest.fixture(autouse=True)
def within_one_hour() -> None:
    """No test begins just before the hour ends: an operator on the real clock would then find an hour without data."""
    wait_for("the hour to turn", lambda: now() % HOUR < HOUR - 30)


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def lab(shared_cluster: Cluster, tmp_path: Path) -> Iterator[Lab]:
    """Ends in an error if an operator crashed, drew a sanitizer's report, or does not stop cleanly."""
    shared_cluster.reset()
    with Lab(shared_cluster, tmp_path) as scenario:
        yield scenario


@pytest.fixture(scope="session")
def shared_postgresql(tmp_path_factory: pytest.TempPathFactory) -> Iterator[PostgreSQL]:
    with PostgreSQL(tmp_path_factory.mktemp("postgresql") / "log") as server:
        yield server


@pytest.fixture
def postgresql(shared_postgresql: PostgreSQL) -> PostgreSQL:
    shared_postgresql.ensure_running()
    return shared_postgresql


@pytest.fixture(params=BACK_ENDS)
def each_ledger(request: pytest.FixtureRequest, lab: Lab) -> None:
    """Runs a scenario once on each back end."""
    if request.param == "postgresql":
        lab.ledger = request.getfixturevalue("postgresql").new_ledger()


@pytest.fixture
def remote(lab: Lab, postgresql: PostgreSQL) -> Iterator[Lab]:
    """A second cluster with a Prometheus of its own. It shares a ledger with `lab`."""
    folder = lab.folder / "remote"
    folder.mkdir()
    with Cluster(folder) as cluster, Lab(cluster, folder) as other:
        lab.ledger = other.ledger = postgresql.new_ledger()  # type: ignore[assignment]
        yield other


@pytest.fixture
def short_folder() -> Iterator[Path]:
    """For a Unix socket, whose path may be too long in a test's own folder."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def hour() -> int:
    """The start of an hour that is over, as is the one after it."""
    return hours_ago(2)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Adds the end of each operator's log to a failure, and a screenshot if there is a browser."""
    report = (yield).get_result()
    fixtures = getattr(item, "funcargs", {})
    scenario, browser = fixtures.get("lab"), fixtures.get("browser")
    if report.failed and scenario and scenario.operators:
        report.sections.append(("operator logs", scenario.operator_logs()))
    if report.failed and report.when == "call" and browser:
        file = browser.folder / f"{item.name}.png"
        # The browser itself may be what failed.
        with suppress(Exception):
            browser.screenshot(file)
            report.sections.append(("screenshot", str(file)))


@pytest.fixture
def bare(tmp_path: Path) -> Iterator[Cluster]:
    """A cluster with nothing of the operator's, to which a test may leave anything."""
    with Cluster(tmp_path) as cluster:
        cluster.kubectl("delete", "--ignore-not-found", "-f", ROOT / "manifests/operator.yaml")
        cluster.kubectl("delete", "-k", ROOT / "crds")
        yield cluster


@pytest.fixture
def first_day(bare: Cluster, tmp_path: Path) -> Iterator[Lab]:
    """A lab on such a cluster, which lacks the operator's namespace too."""
    with Lab(bare, tmp_path) as lab:
        lab.api.purge(Ref("Namespace", OPERATOR_NAMESPACE))
        yield lab
