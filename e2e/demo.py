"""From `slark-operator init` to a bill, on a real control plane and a real Prometheus on this machine.

Run it with `make demo`. The metrics are made up, and slark and the kubelet are stand-ins. `make demo DAYS=60`
bills a longer history, which fills the dashboard and takes some minutes.
"""

import os
import re
import shlex
import signal
import sys
import tempfile
import textwrap
import time
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import NoReturn

from lab import hami, objects, sample_month
from lab.api import Object, Ref
from lab.budgets import budget, budget_ref
from lab.clock import DAY, HOUR, MINUTE, hours_ago, now, rfc3339
from lab.cluster import Cluster
from lab.operator import BINARY, command
from lab.process import ROOT, find_program
from lab.scenario import Lab
from lab.slark import AGENT, POD_SPEC, SERVER, Slark
from lab.wait import PATIENCE, wait_for
from lab.web import fetch

DAYS = int(os.environ.get("DAYS") or 2)
HISTORY = DAYS * DAY
LONGEST_STAY = 7 * DAY
FEED_INTERVAL = 10
FEED_BATCH = 7 * DAY
LEAD = 30 * MINUTE
POD_MARGIN = 2 * MINUTE
TENANT = "vision"

ITEM = objects.item_ref("hami")
MODEL = Ref("CostModel", "main")
CARD_PRICES = {hami.A100.model: "0.05", hami.T4.model: "0.02", hami.ASCEND.model: "0.03"}
TEAM = {
    "name": "team",
    "sources": [{"namespaces": [hami.IDLE], "value": "platform"}, {"podLabel": "team"}, {"value": "unassigned"}],
}


def heading(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n== {text}", flush=True)


def show(words: list[str], output: str) -> None:
    print(f"$ {shlex.join(words)}\n{textwrap.indent(output.rstrip(), '  ')}", flush=True)


def varied(job: hami.Job) -> hami.Job:
    """Batch jobs run for longer on some days than on others, and briefly at weekends. `speech` has grown of late."""
    day = job.start // DAY
    if not job.workload.startswith("CronJob/") or job.minutes < 60:
        return job
    percent = 25 if time.gmtime(job.start).tm_wday >= 5 else 70 + day * len(job.workload) * 7 % 71
    if job.namespace == "speech" and job.start < sample_month.month_start(0):
        percent //= 2
    return replace(job, minutes=job.minutes * percent // 100)


class Demo:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.end = hours_ago(0)
        self.start = self.end - HISTORY
        self.jobs = [varied(job) for job in hami.daily_jobs(self.start, self.end + LONGEST_STAY)]
        scraped = self.jobs, self.start - LEAD, self.end + LONGEST_STAY
        self.spans = [*hami.exported(*scraped), *hami.listed(*scraped), *hami.monitored(self.jobs)]
        self.fed_until = self.start - LEAD
        self.rules: list[Object] = []
        self.pods: set[Ref] = set()

    def run(self) -> None:
        heading(f"Loading {DAYS} days of sample metrics, and starting a stand-in for slark and the operator")
        self.lab.api.apply(*(objects.namespace(name, project) for name, project in hami.PROJECTS.items()))
        self.feed_prometheus()
        slark = self.lab.start_slark()
        self.lab.start_operator(restart_delay="2s", retry_interval="10s")
        self.kubectl("get", "pods", "-n", objects.SLARK_NAMESPACE, "-o", "name")

        model, *items = self.init()
        self.apply_items(items)
        self.show_restart(slark)
        self.apply_model(model)
        self.show_bills(Ref.of(model))
        self.check_bill(self.show_reports(), model)
        self.show_doctor()
        self.close_month()
        self.set_budgets()
        self.show_dashboard()

    def kubectl(self, *arguments: str) -> None:
        show(["kubectl", *arguments], self.lab.cluster.kubectl(*arguments))

    def report(self, *arguments: str) -> str:
        words = ["report", "--ledger", str(self.lab.ledger), *arguments]
        output = command(*words).stdout
        show([BINARY.name, *words], output)
        return output

    def feed_prometheus(self) -> None:
        """Does the jobs of the scraper and of prometheus-operator, up to the present."""
        for until in [*range(self.fed_until + FEED_BATCH, now(), FEED_BATCH), now()]:
            self.lab.prometheus.load(*self.spans, after=self.fed_until, until=until)
            self.fed_until = until
        if (rules := self.lab.api.find("PrometheusRule")) != self.rules:
            self.lab.prometheus.use_rules(rules)
            self.rules = rules

    def run_pods(self) -> None:
        """Gives each job a pod that outlasts its series. Without one, `doctor` finds a stale allocation."""
        running = (job for job in self.jobs if job.start - POD_MARGIN <= now() < job.end + POD_MARGIN)
        pods = {Ref("Pod", job.pod, job.namespace) for job in running}
        self.lab.api.apply(*(pod.new(spec=POD_SPEC) for pod in pods - self.pods))
        for pod in self.pods - pods:
            self.lab.api.purge(pod)
        self.pods = pods

    def connection(self) -> list[str]:
        return [f"--kubeconfig={self.lab.cluster.kubeconfig}", f"--prometheus-url={self.lab.prometheus.url}"]

    def init(self) -> list[Object]:
        heading("init looks at what Prometheus holds, and prints a CostModel and the BillingItems that have data")
        words = ["init", *self.connection()]
        printed = command(*words).stdout
        things = objects.parse(printed)
        names = ", ".join(item["metadata"]["name"] for item in things[1:])
        show([BINARY.name, *words], f"{printed.partition('---')[0]}---\n[and the BillingItems {names}]")
        return things

    def apply_items(self, items: list[Object]) -> None:
        heading("A BillingItem says what to measure. The operator writes the rules and slark's configuration")
        self.kubectl("apply", "-f", str(objects.dump(self.lab.folder / "items.yaml", *items)))
        for item in items:
            self.lab.wait_condition(Ref.of(item), "Ready")
        self.feed_prometheus()
        self.kubectl("get", "prometheusrules", "-A")
        for ref in (objects.collection_ref(ITEM.name), objects.display_ref(ITEM.name)):
            self.kubectl("get", "configmap", "-n", str(ref.namespace), ref.name, "-o", "jsonpath={.data.config}")

    def show_restart(self, slark: Slark) -> None:
        heading("slark reads its configuration only at start, so its pods are replaced, one at a time")
        self.lab.wait_equal("evictions", slark.evictions, {AGENT: 2, SERVER: 1})
        self.lab.wait_condition(ITEM, "SlarkReloaded")
        self.kubectl("get", "pods", "-n", objects.SLARK_NAMESPACE, "-o", "name")

    def apply_model(self, model: Object) -> None:
        heading("A CostModel says what it costs and who pays. This is init's, with prices, teams and idle cards")
        spec = model["spec"]
        cards, cores, _memory = spec["prices"]
        for override in cards["overrides"]:
            override["price"] = CARD_PRICES[override["labels"]["modelName"][0]]
        cards["overrides"].insert(0, {"namespaces": [hami.IDLE], "price": "0.005"})
        spec["prices"] = [{**cards, "price": "0.03", "idle": True, "efficiency": True}, {**cores, "price": "0.04"}]
        spec["dimensions"] = [TEAM]
        spec["invoicing"] = {"shares": [{"name": "idle", "namespaces": [hami.IDLE]}]}
        file = objects.dump(self.lab.folder / "costmodel.yaml", model)
        show(["cat", str(file)], file.read_text())
        self.kubectl("apply", "-f", str(file))

    def show_bills(self, model: Ref) -> None:
        heading("This history is from before the rules existed, so it is billed from the exporter's own series")
        wait_for(
            "the history to be billed",
            lambda: str(self.lab.status(model).get("billedThrough", "")) >= rfc3339(self.end),
            patience=PATIENCE * DAYS,
        )
        self.kubectl("get", "costmodels")
        self.lab.wait_for("the items to find their rules", self.rules_are_found)
        self.kubectl("get", "billingitems")
        last_hours = r'jsonpath={range .status.hours[:6]}{.start} {.phase} {.amount}{"\n"}{end}'
        self.kubectl("get", "costmodel", model.name, "-o", last_hours)
        self.lab.wait_for("the Bills to add up to the ledger", self.bills_are_current)
        self.kubectl("get", "bills", "-A")

    def show_reports(self) -> str:
        """Returns the bill by namespace and card model, as printed."""
        span = ("--from", rfc3339(self.start), "--to", rfc3339(self.end))
        heading("What does each team owe? Teams are pods' labels here, and the platform pays for idle cards")
        self.report(*span, "--by", "dim:team,item")
        heading("Which of a team's workloads cost the most?")
        self.report(*span, "--where", "dim:team=serving", "--by", "namespace,workload")
        heading("How much of the cards' memory did they use?")
        self.report(*span, "--where", "item=hami", "--by", "workload,method", "--efficiency")
        heading(f"Who held which cards? {hami.IDLE} is the memory that nobody held")
        return self.report(*span, "--where", "item=hami", "--by", "namespace,label:modelName,method")

    def rules_are_found(self) -> bool:
        conditions = (one for item in self.lab.api.find("BillingItem") for one in item["status"]["conditions"])
        return all(one["status"] != "False" for one in conditions if one["type"] == "RulesLoaded")

    def bills_are_current(self) -> bool:
        totals = (Decimal(bill.get("status", {}).get("amount", 0)) for bill in self.lab.api.find("Bill"))
        return sum(totals) == sum(self.lab.amounts("namespace").values())

    def expected_teams(self, cards: Object, cores: Object) -> dict[str, Decimal]:
        """By team and item."""
        period = self.start, self.end
        owed = {"platform/hami": sum(hami.expected_idle(self.jobs, cards, *period).values(), Decimal())}
        for label in {job.team for job in self.jobs}:
            jobs, team = [job for job in self.jobs if job.team == label], label or "unassigned"
            owed[f"{team}/hami"] = sum(hami.expected_bill(jobs, cards, *period).values(), Decimal())
            owed[f"{team}/cpu"] = hami.expected_cpu(jobs, cores, *period)
        return owed

    def check_bill(self, printed: str, model: Object) -> None:
        cards, cores = model["spec"]["prices"]
        period = self.start, self.end
        expected = hami.expected_bill(self.jobs, cards, *period) | hami.expected_idle(self.jobs, cards, *period)
        teams = self.expected_teams(cards, cores)
        stored = self.lab.amounts("dim:team,item", self.start, HISTORY // HOUR)
        if stored != teams:
            raise AssertionError(f"the ledger holds\n{stored}\nbut the sample jobs come to\n{teams}")
        for (namespace, card), amount in expected.items():
            row = next((line for line in printed.splitlines() if namespace in line and card in line), "")
            if amount not in map(Decimal, re.findall(r"(?<!\S)\d+(?:\.\d+)?(?!\S)", row)):
                raise AssertionError(f"the printed bill should charge {namespace} {amount} for {card}")
        total = f"{sum(teams.values())} {model['spec']['currency']}"
        print(f"\nEvery amount equals the demo's own arithmetic on the sample jobs: {total} in all.")

    def show_doctor(self) -> None:
        heading("doctor checks each link from the exporter to slark's console")
        self.run_pods()
        self.feed_prometheus()
        words = ["doctor", ITEM.name, *self.connection()]
        show([BINARY.name, *words], command(*words).stdout)

    def close_month(self) -> None:
        heading(
            "Last month, on a second cluster: a Contract gives one payer its deal, and closeThrough closes the month"
        )
        item, model, contract = sample_month.resources(self.lab.prometheus.url)
        month = model["spec"]["invoicing"]["closeThrough"]
        self.lab.prometheus.load(*sample_month.spans())
        file = objects.dump(self.lab.folder / "month.yaml", model, contract)
        show(["cat", str(file)], file.read_text())
        self.lab.apply_ready(item)
        self.kubectl("apply", "-f", str(file))

        def issued() -> list[str]:
            statuses = (invoice.get("status", {}) for invoice in self.lab.api.find("Invoice"))
            return sorted(status["payer"] for status in statuses if "number" in status)

        self.lab.wait_equal("the invoices", issued, ["speech", "vision"])
        self.kubectl("get", "invoices", "-l", f"cost.slark.io/month={month}")
        words = ["invoice", "--ledger", str(self.lab.ledger), "--month", month, "--payer", "vision"]
        show([BINARY.name, *words], command(*words).stdout)

    def set_budgets(self) -> None:
        heading("Budgets hold a month's charges against an amount, and forecast when it runs out")
        days = min(DAYS + 1, 31)
        budgets = [
            budget(budget_ref("research"), 47 * days, where={"project": ["research"]}),
            budget(budget_ref("serving"), 17 * days, where={"dim:team": ["serving"]}),
            budget(budget_ref("experiments", TENANT), 21 * days),
        ]
        for each in budgets:
            each["spec"]["model"] = MODEL.name
            self.lab.api.apply(each)
            self.lab.wait_condition(Ref.of(each), "Ready")
        self.kubectl("get", "budgets", "-A")

    def show_dashboard(self) -> None:
        heading("The dashboard takes a Kubernetes token. Whoever may view a namespace sees its charges")
        self.kubectl("create", "serviceaccount", "tenant", "-n", TENANT)
        binding = ("rolebinding", "tenant", "--clusterrole=view", f"--serviceaccount={TENANT}:tenant")
        self.kubectl("create", *binding, "-n", TENANT)
        token = self.lab.cluster.kubectl(
            "create", "token", "tenant", "-n", TENANT, f"--duration={LONGEST_STAY}s"
        ).strip()
        url, as_tenant = self.lab.operators[0].url, {"Authorization": f"Bearer {token}"}

        def visible() -> list[str]:
            return list(fetch(f"{url}/api/v1/whoami", headers=as_tenant).json()["namespaces"])

        self.lab.wait_equal("the tenant's namespaces", visible, [TENANT])
        print(f"\nDashboard: {url}/")
        print(f"Token that sees everything: {self.lab.cluster.person_token}")
        print(f"Token that sees only {TENANT}: {token}", flush=True)

    def stay(self) -> None:
        heading("The cluster stays up, and the sample jobs go on. In another terminal:")
        kubectl = [find_program("kubectl"), f"--kubeconfig={self.lab.cluster.kubeconfig}"]
        print(f"  {shlex.join(kubectl)} get bills -A")
        binary, ledger = shlex.quote(str(BINARY)), shlex.quote(str(self.lab.ledger))
        model = shlex.quote(str(self.lab.folder / "costmodel.yaml"))
        page = shlex.quote(str(self.lab.folder / "invoices.html"))
        print(f"  {binary} report --ledger {ledger} --by month,cluster,namespace")
        print(f"  {binary} invoice --ledger {ledger} -o html > {page}")
        print(f"  sed s/0.05/0.06/ {model} | {binary} preview --ledger {ledger} -f -")
        print(f"  sed s/0.05/0.06/ {model} | {shlex.join(kubectl)} apply -f -")
        print(f"  {binary} doctor {shlex.join(self.connection())}")
        print(f"Prometheus is at {self.lab.prometheus.url}, and the logs are in {self.lab.folder}.")
        print("Ctrl-C stops everything and removes it.", flush=True)
        while now() < self.end + LONGEST_STAY:
            time.sleep(FEED_INTERVAL)
            self.lab.operators[0].check_alive()
            try:
                self.run_pods()
                self.feed_prometheus()
            except AssertionError as refusal:
                print(f"The sample jobs' pods, samples or rules were refused: {refusal}", file=sys.stderr)


def leave(number: int, _frame: object) -> NoReturn:
    """Unwinds, which stops the servers. A second signal must not cut that short."""
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    os.chdir(ROOT)
    heading("Starting etcd, kube-apiserver and kube-controller-manager on loopback")
    with (
        tempfile.TemporaryDirectory(prefix="slark-demo-") as folder,
        Cluster(Path(folder), controllers="*") as cluster,
        Lab(cluster, Path(folder)) as lab,
    ):
        demo = Demo(lab)
        try:
            demo.run()
        except AssertionError as failure:
            print(f"\nThe demo failed: {failure}\n{lab.operator_logs()}", file=sys.stderr)
            return 1
        if sys.stdin.isatty() and sys.stdout.isatty():
            with suppress(SystemExit):
                demo.stay()
        else:
            print("\nThis is not a terminal, so the cluster and the dashboard stop now.")
    with suppress(OSError):  # the terminal may have been closed
        print("\nEverything is stopped and removed.", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
