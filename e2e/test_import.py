"""`import` turns hand-written configuration into BillingItems that mean the same, and names what it cannot."""

import pytest

from lab import objects
from lab.api import Ref
from lab.objects import COLLECTION_LABEL, DISPLAY_LABEL, billing_item, config_of, parse, records_of
from lab.operator import command

HANDWRITTEN = """\
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: boards, namespace: kube-system, labels: {prometheus: kube-prometheus}}
spec:
  groups:
    - name: boards
      interval: 1m
      rules:
        - record: board:leases
          expr: >
            max by (board, tenant)
            (fpga_lease{tenant!~"ops$(.*)"})
        - {record: board:slots, expr: "board:leases * 4"}
        - {record: board:spare, expr: count(fpga_idle)}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: collect, namespace: cpaas-system, labels: {cpaas.io/slark.collection.config: "true"}}
data:
  config: >
    - kind: FPGA
      category: Board
      item: boardSlots
      period: Hourly
      usage:
        query: board:slots
        step: 7m
        mappers: {name: board, namespace: tenant, cluster: "", project: ""}
      labels:
        query: board:leases{}
        mappers: {name: board, namespace: "", cluster: "", project: ""}
    - kind: Project
      category: Bitstream Store
      item: bitstreamQuota
      period: Daily
      usage:
        query: store_quota_bytes and on () board:leases
        step: 5m
        mappers: {name: team, namespace: "", cluster: site, project: team}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: show, namespace: kube-public, labels: {cpaas.io/slark.display.config: "true"}}
data:
  config: |
    - name: Board
      displayname: {en: FPGA board, zh: 板卡}
      methods:
        - {name: Slots, displayname: {en: Slots, zh: Slots}, item: boardSlots, divisor: 1, unit: {en: h, zh: 时}}
    - name: Bitstream Store
      displayname: {en: "No", zh: "1.0"}
      methods:
        - name: Quota
          displayname: {en: Quota, zh: 配额}
          item: bitstreamQuota
          divisor: 1099511627776
          unit: {en: TiB-hours, zh: TiB-hours}
"""


def meaning(things):
    def entries(label, key):
        maps = (thing for thing in things if label in thing["metadata"]["labels"])
        return sorted((entry for config_map in maps for entry in config_of(config_map)), key=lambda entry: entry[key])

    records = sorted(record for thing in things for record in records_of(thing))
    return entries(COLLECTION_LABEL, "item"), entries(DISPLAY_LABEL, "name"), records


def rendered(items):
    return parse(command("render", "-f", "-", stdin=items).stdout)


def rule(name, records, labels=None):
    rules = [{"record": record, "expr": expr} for record, expr in records.items()]
    group = {"name": name, "interval": "1m", "rules": rules}
    return Ref("PrometheusRule", name, "kube-system").new(labels, spec={"groups": [group]})


def from_cluster(lab, status=0, token=None):
    kubeconfig = lab.cluster.write_kubeconfig(lab.folder / "kubeconfig", {"token": token or lab.cluster.person_token})
    return command("import", "--from-cluster", "--kubeconfig", kubeconfig, status=status)


def test_the_items_render_to_what_was_imported_and_the_api_server_takes_them(lab):
    done = command("import", "-f", "-", stdin=HANDWRITTEN)

    assert meaning(rendered(done.stdout)) == meaning(parse(HANDWRITTEN))
    lab.api.apply(*parse(done.stdout))
    assert [item["metadata"]["name"] for item in lab.api.find("BillingItem")] == ["bitstream-store", "board"]
    assert "no method uses record board:spare" in done.stderr
    assert "step 7m does not divide an hour" in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("record: board:spare", "alert: Idle", ":14: PrometheusRule kube-system/boards", "alert Idle"),
        ("count(fpga_idle)", "x, labels: {a: b}", ":14: PrometheusRule kube-system/boards", "sets labels"),
        ("kind: FPGA", "kind: Pod", ":20: ConfigMap cpaas-system/collect: data.config, line 1", "Pod is reserved"),
        ("period: Daily", "peroid: Daily", ":20: ConfigMap cpaas-system/collect: data.config, line 15", "peroid"),
        ("1099511627776", "0.5", ":45: ConfigMap kube-public/show: data.config, line 11", "divisor"),
    ],
    ids=["alert", "rule labels", "kind Pod", "unknown field", "fractional divisor"],
)
def test_a_loss_is_named_twice_and_fails_but_the_rest_is_printed(tmp_path, old, new, place, cause):
    file = tmp_path / "old.yaml"
    file.write_text(HANDWRITTEN.replace(old, new), encoding="utf-8")

    done = command("import", "-f", file, status=1)

    [loss] = (line for line in done.stderr.splitlines() if line.startswith(f"{file}{place}: not carried over: "))
    assert cause in loss
    assert f"# {loss}\n" in done.stdout
    assert rendered(done.stdout)


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "cause"),
    [
        ([], "", 2, "--from-cluster"),
        (["-f", "-", "--from-cluster"], "", 2, "not both"),
        (["-f", "-"], "", 1, "found no hand-written"),
        (["-f", "-"], HANDWRITTEN + "---\nkind: 'open", 1, "<stdin>:"),
    ],
    ids=["no source", "two sources", "empty", "not YAML"],
)
def test_nothing_is_printed_without_usable_input(arguments, stdin, status, cause):
    done = command("import", *arguments, stdin=stdin, status=status)

    assert cause in done.stderr
    assert done.stdout == ""


def test_a_cluster_gives_its_handwritten_config_and_only_the_rules_that_it_uses(lab):
    source = rule("source", {"fpga_lease": "fpga_raw"}, {"prometheus": "kube-prometheus"})
    platform = rule("platform", {"store_quota_bytes": "raw", "other": "raw"}, {"app.kubernetes.io/managed-by": "Helm"})
    lab.api.apply(*parse(HANDWRITTEN), source, platform, rule("unrelated", {"node:load": "avg(load)"}))
    operator = lab.start_operator()
    lab.apply_ready(billing_item("cards", records={"fpga_raw": "raw"}))
    lab.wait_present(objects.collection_ref("cards"))
    operator.stop()
    lab.cluster.audit.clear()

    done = from_cluster(lab)

    assert meaning(rendered(done.stdout)) == meaning([*parse(HANDWRITTEN), source])
    assert "kube-system/platform: note: skipped: Helm manages it" in done.stderr
    assert "unrelated" not in done.stderr
    assert not [write for write in lab.cluster.audit.writes() if write.resource in ("configmaps", "prometheusrules")]


def test_a_cluster_that_cannot_be_read_is_not_taken_for_an_empty_one(lab):
    done = from_cluster(lab, status=1, token="expired")

    assert "listing ConfigMaps in cpaas-system" in done.stderr
    assert done.stdout == ""


def test_a_pattern_of_names_that_may_hide_a_rule_gets_a_note(lab):
    config = objects.handwritten_collection("collect", "disks", '{__name__=~"vgpu_.*"}')
    lab.api.apply(config, rule("hidden", {"vgpu_cores": "raw"}))

    assert 'note: item disks reads {__name__=~"vgpu_.*"}' in from_cluster(lab, status=1).stderr
