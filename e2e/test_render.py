"""`render`: the generated objects and the checks, with no cluster."""

import json

import pytest

from lab import objects
from lab.api import Ref
from lab.objects import billing_item, collection_ref, config_of, cost_model, display_ref, price, rule_ref
from lab.operator import command

ITEM = """\
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: cards
spec:
  methods:
    - name: Use
      item: cardsUse
      divisor: 1
      usage:
        query: cards
        mappers: {name: resource}
"""


def render(*paths, **options):
    return command("render", *(word for path in paths for word in ("-f", path)), **options)


def rendered(*paths):
    return {Ref.of(thing): thing for thing in objects.parse(render(*paths).stdout)}


def test_it_prints_what_the_operator_writes(lab):
    printed = rendered(objects.HAMI_CATALOG, objects.HAMI_COST_MODEL)
    lab.start_operator()
    lab.apply_ready(*objects.load(objects.HAMI_CATALOG))

    assert printed.keys() == {rule_ref("hami"), collection_ref("hami"), display_ref("hami")}
    for ref, thing in printed.items():
        live = lab.api.get(ref)
        assert (thing.get("spec"), thing.get("data")) == (live.get("spec"), live.get("data"))
        assert thing["metadata"]["labels"] == live["metadata"]["labels"]


def test_kubectl_and_prometheus_accept_what_it_prints(lab):
    output = render(objects.HAMI_CATALOG).stdout

    lab.cluster.kubectl("apply", "-f", "-", stdin=output)
    lab.prometheus.use_rules([lab.api.get(rule_ref("hami"))])

    assert config_of(lab.api.get(display_ref("hami")))[0]["name"] == "HAMi"


def test_the_order_of_the_files_does_not_matter(tmp_path):
    files = [objects.dump(tmp_path / f"{name}.yaml", billing_item(name, records={"shared": "raw"})) for name in "ab"]

    assert render(*files).stdout == render(*reversed(files)).stdout
    assert sum(len(objects.records_of(thing)) for thing in rendered(*files).values()) == 1


@pytest.mark.parametrize("text", ["no", "1e3", "010", "null", "a: b # c", " padded ", "two\nlines", "'\"\\", "- 卡"])
def test_text_stays_text_in_slarks_config(tmp_path, text):
    file = tmp_path / "item.json"
    file.write_text(json.dumps(billing_item("cards", displayName={"en": text})))

    (entry,) = config_of(rendered(file)[display_ref("cards")])

    assert entry["displayname"] == {"en": text, "zh": text}


@pytest.mark.parametrize(
    ("sound", "wrong", "line", "cause"),
    [
        ("query: cards", "query: $(metric)", 11, "metric"),
        ("divisor: 1", "divisor: 0", 9, "divisor"),
        ("divisor: 1", "divisor: many", 9, "divisor"),
        ("divisor: 1", "divisr: 1", 9, "divisr"),
        ("divisor: 1", "kind: Pod", 9, "Pod"),
        ("divisor: 1", "meter: {step: 7m}", 9, "hour"),
        ("divisor: 1", "divisor: 1: 2", 9, "not allowed"),
    ],
)
def test_an_error_gives_the_file_the_line_and_the_cause(tmp_path, sound, wrong, line, cause):
    file = tmp_path / "item.yaml"
    file.write_text(ITEM.replace(sound, wrong))

    done = render(file, status=1)

    assert f"{file}:{line}:" in done.stderr
    assert cause in done.stderr.replace(str(file), "")
    assert done.stdout == ""


def test_a_conflict_between_files_is_an_error(tmp_path):
    files = [objects.dump(tmp_path / f"{n}.yaml", billing_item(n, category="Card")) for n in ("first", "second")]

    assert "Card" in render(*files, status=1).stderr


def test_a_cost_model_is_checked_against_the_items_beside_it(tmp_path):
    file = objects.dump(tmp_path / "all.yaml", billing_item("cards"), cost_model(None, price("cards", 1, "Usage")))

    assert "Usage" in render(file, status=1).stderr


def test_a_missing_file_is_named(tmp_path):
    assert "missing.yaml" in render(tmp_path / "missing.yaml", status=1).stderr
