"""Runs a release for some hours, and keeps what it leaves in fixtures/release-VERSION for test_upgrade.py.

    OPERATOR=RELEASED_BINARY python3 e2e/make_release_fixtures.py RELEASED_TREE

Run it once for each release, and never edit what it wrote: that is what upgrades start from.

| file              | holds                                                                            |
|-------------------|----------------------------------------------------------------------------------|
| `ledger.*.sql`    | the ledger, dumped from SQLite and from PostgreSQL                               |
| `namespaces.yaml` | kube-system, for its UID, and the tenants                                        |
| `applied.yaml`    | the catalog and examples as the API server stored them; see `lab.snapshot`       |
| `generated.yaml`  | PrometheusRules, slark's ConfigMaps, the state of its restarts, and Bills        |
| `commands.yaml`   | what each command printed. For `render` that is in generated.yaml already        |
| `proposal.yaml`   | the CostModel that `preview` is given                                            |
| `routes.yaml`     | what the report API answered to each caller                                      |
"""

import argparse
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from lab import answers, hami, history, objects, release, snapshot
from lab.api import Object, Ref
from lab.clock import MINUTE, Clock
from lab.cluster import Cluster
from lab.objects import MODEL, price
from lab.operator import Operator, command
from lab.postgresql import PostgreSQL
from lab.process import run
from lab.release import COMPLETED_LATE, CORRECTED, LEFT_AT, PARTIAL, SETTLING, scaled
from lab.scenario import QUIET, Lab

NAMESPACES = {**hami.PROJECTS, "chat": ""}

COMMANDS = [
    "ledger verify",
    "report",
    "report -o csv",
    "report -o json",
    "report --by day,model,cluster,price,label:modelName",
    "report --month 2025-03 --by hour,item,method,name -o csv",
    "report --from 2025-04-01 --to 2025-04-02 --where project=research --by namespace",
    "report --where model=gpu --where namespace=vision --where namespace=chat --by month,namespace",
    "report --lines --where namespace=vision",
    "report --lines -o csv",
    "report --lines --month 2025-04 -o json",
    "report --revisions",
    "report --revisions -o csv",
    "report --revisions --where method=MemoryAllocation -o json",
    "report --revisions --lines -o csv",
    "report -o focus --issuer 'AI Platform'",
    "preview -f proposal.yaml",
    "preview -f proposal.yaml --month 2025-03 -o markdown",
    "preview -f proposal.yaml --where project=research -o csv",
    "preview -f proposal.yaml --latest -o json",
]

ROUTES = [
    "finance /api/v1/whoami",
    "finance /api/v1/incomplete",
    "finance /api/v1/report",
    "finance /api/v1/report?month=2025-03&by=day,project&format=table",
    "finance /api/v1/report?by=hour,namespace&limit=3&offset=3",
    "finance /api/v1/report?lines=true&where=project%3Dproduct&format=csv",
    "finance /api/v1/report?revisions=true&format=csv",
    "finance /api/v1/report?month=2025-04&where=namespace%3Dchat&format=focus",
    "tenant /api/v1/whoami",
    "tenant /api/v1/incomplete?month=2025-04",
    "tenant /api/v1/report",
    "tenant /api/v1/report?revisions=true&format=csv",
]


class DumpablePostgreSQL(PostgreSQL):
    def dump(self, url: str) -> str:
        """Plain statements, without comments, psql's own commands, or settings that other versions may lack."""
        text = run([self._bin / "pg_dump", "--inserts", "--no-owner", url], environment=self._environment).stdout
        return re.sub(r"^(--.*|\\.*|SET .*|SELECT pg_catalog\.set_config.*|)\n", "", text, flags=re.MULTILINE)


class Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block, and no aliases."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def write(file: Path, *documents: Object) -> None:
    text = yaml.dump_all(
        documents, None, Dumper, default_flow_style=None, allow_unicode=True, sort_keys=False, width=999
    )
    file.write_text(text, encoding="utf-8")


def manifests(tree: Path) -> tuple[list[Object], Object]:
    """The items by name, so that `render` and the cluster agree on who holds a shared record, and the CostModel."""
    files = [*tree.glob("manifests/catalog/*.yaml"), *tree.glob("manifests/examples/*.yaml")]
    things = {Ref.of(thing): thing for file in files for thing in objects.load(file)}
    things[objects.item_ref("kai")]["spec"]["parameters"]["queues"] = "leaf-.*"
    model = things.pop(MODEL)
    spec = model["spec"]
    spec["timeZone"] = release.TIME_ZONE
    spec["prices"][0]["overrides"].append({"projects": ["research"], "price": "0.01"})
    spec["prices"].append(price("hami", "0.001", "ProjectQuota"))
    spec["prices"].append(price("llm-tokens", "0.5", "Input", overrides=[{"namespaces": ["chat"], "price": "0.4"}]))
    return sorted(things.values(), key=lambda item: Ref.of(item).name), model


def wait_hours(lab: Lab, hour: int, phase: str) -> None:
    """For every priced method, as the CostModel shows only the worst."""
    for entry in lab.api.get(MODEL)["spec"]["prices"]:
        lab.wait_method_hour(entry["item"], entry["method"], hour, phase)
    lab.wait_hour(hour, phase)


def bill(lab: Lab, items: list[Object], model: Object, clock: Clock) -> None:
    """Opens every hour at the model's prices, corrects one to half of them, and leaves the spec at double."""
    prices = model["spec"]["prices"]
    delayed = COMPLETED_LATE + 30 * MINUTE
    lab.prometheus.load(*release.usage(), until=delayed)
    operator = release.start_operator(lab, clock)
    lab.api.apply(*(objects.namespace(name, project) for name, project in NAMESPACES.items()))
    lab.apply_ready(*items, model)
    lab.wait_condition(MODEL, "Billing")

    clock.set(SETTLING)
    wait_hours(lab, CORRECTED, "Billed")
    wait_hours(lab, COMPLETED_LATE, "Partial")

    release.load_usage_seen(lab)
    clock.set(LEFT_AT)
    wait_hours(lab, COMPLETED_LATE, "Billed")
    wait_hours(lab, PARTIAL, "Partial")
    wait_hours(lab, SETTLING, "Pending")

    corrections = [history.correction("half-price", CORRECTED)]
    lab.api.patch(MODEL, {"spec": {"prices": scaled(prices, "0.5"), "corrections": corrections}})
    history.wait_correction(lab, "half-price")
    lab.api.patch(MODEL, {"spec": {"prices": scaled(prices, "2")}})
    lab.wait_condition(MODEL, "Billing", False, "Partial")
    operator.stop()


def settle(lab: Lab, items: list[Object], clock: Clock) -> Operator:
    """Starts an operator, and waits until it has nothing left to do."""
    operator = release.start_operator(lab, clock)
    for item in items:
        lab.wait_condition(Ref.of(item), "SlarkReloaded", reason="Reloaded")
    lab.cluster.audit.wait_quiet(QUIET)
    return operator


def generated(lab: Lab) -> list[Object]:
    own = "app.kubernetes.io/managed-by=slark-operator"
    return [*lab.api.find("PrometheusRule"), *lab.api.find("ConfigMap", labels=own), *lab.api.find("Bill")]


def ask(lab: Lab, operator: Operator, tokens: dict[str, str], folder: Path, clock: Clock) -> dict[str, Object]:
    return {
        "commands.yaml": {line: answers.of_command(line, lab.ledger, folder, clock) for line in COMMANDS},
        "routes.yaml": {line: answers.of_route(line, operator, tokens) for line in ROUTES},
    }


def make(lab: Lab, postgresql: DumpablePostgreSQL, tree: Path, folder: Path) -> None:
    crds = [thing for file in tree.glob("crds/*.yaml") for thing in objects.load(file)]
    lab.api.apply(*(thing for thing in crds if thing["kind"] == "CustomResourceDefinition"))
    lab.start_slark()
    items, model = manifests(tree)
    write(
        folder / "proposal.yaml", {**model, "spec": {**model["spec"], "prices": scaled(model["spec"]["prices"], "3")}}
    )
    clock = lab.clock_at(CORRECTED - 10 * MINUTE)
    bill(lab, items, model, clock)
    tokens = release.callers(lab)

    operator = settle(lab, items, clock)
    answered = ask(lab, operator, tokens, folder, clock)
    operator.stop()
    for file, content in answered.items():
        write(folder / file, content)
    namespaces = [lab.api.get(Ref("Namespace", name)) for name in ("kube-system", *NAMESPACES)]
    write(folder / "namespaces.yaml", *map(snapshot.save, namespaces))
    write(folder / "applied.yaml", *map(snapshot.save, [*lab.api.find("BillingItem"), lab.api.get(MODEL)]))
    write(folder / "generated.yaml", *map(snapshot.save, generated(lab)))
    with closing(sqlite3.connect(lab.ledger)) as database:
        (folder / "ledger.sqlite.sql").write_text("".join(f"{line}\n" for line in database.iterdump()), "utf-8")

    left = release.Release(folder)
    assert left.render_again() == left.rendered()

    # One history in both, so that one set of answers holds for both.
    url = postgresql.new_ledger()
    command("ledger", "copy", "--ledger", lab.ledger, url)
    lab.ledger = url  # type: ignore[assignment]
    operator = settle(lab, items, clock)
    assert ask(lab, operator, tokens, folder, clock) == answered
    operator.stop()
    (folder / "ledger.postgresql.sql").write_text(postgresql.dump(url), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path, help="the released source tree")
    tree = parser.parse_args().tree
    folder = release.FIXTURES / f"release-{command('--version').stdout.split()[-1]}"
    if folder.exists():
        parser.error(f"{folder} exists, and a release's fixtures are made once")
    with (
        TemporaryDirectory() as scratch,
        Cluster(Path(scratch)) as cluster,
        DumpablePostgreSQL(Path(scratch, "postgresql.log")) as postgresql,
        Lab(cluster, Path(scratch)) as lab,
    ):
        draft = Path(scratch, folder.name)
        draft.mkdir()
        make(lab, postgresql, tree, draft)
        shutil.move(draft, folder)
    print(f"wrote {folder}")


if __name__ == "__main__":
    main()
