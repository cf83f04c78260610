"""Files as people save them mean to every command what they mean to kubectl."""

import json
import re

import pytest
import yaml

from lab import objects, process
from lab.clock import HOUR, MINUTE
from lab.history import load_ramp, start_at
from lab.objects import billing_item, config_of, cost_model, display_ref, parse, price
from lab.operator import BINARY, command

NAME = "GPU/卡 🚀"
ITEMS = [billing_item("cards", displayName={"en": NAME}), billing_item("disks", records={"held": "a\n/ b\n"})]


def as_yaml(things):
    return yaml.safe_dump_all(things, allow_unicode=True, sort_keys=False)


def as_json(things, **options):
    """With every escape that JSON has and YAML lacks."""
    return "".join(json.dumps(thing, **options) for thing in things).replace("/", r"\/")


def as_list(things):
    return {"apiVersion": "v1", "kind": "List", "items": things}


def windows(text, encoding):
    return f"\ufeff{text}".replace("\n", "\r\n").encode(encoding)


def commented(text):
    return re.sub(r"(?m)^\w+:.*", r"\n# 注释: '\n\g<0> # [", text)


ONE_DOCUMENT = {
    "CRLF": lambda things: as_yaml(things).replace("\n", "\r\n").encode(),
    "byte-order mark": lambda things: windows(as_yaml(things), "utf-8"),
    "UTF-16LE": lambda things: windows(as_yaml(things), "utf-16-le"),
    "UTF-16BE": lambda things: windows(as_yaml(things), "utf-16-be"),
    "comments": lambda things: commented(as_yaml(things)).encode(),
    "JSON": lambda things: as_json(things).encode(),
    "JSON with tabs": lambda things: as_json(things, indent="\t").encode(),
    "JSON with a byte-order mark": lambda things: windows("\n".join(map(json.dumps, things)), "utf-8"),
}
FORMS = {
    **ONE_DOCUMENT,
    "JSON in UTF-16LE": lambda things: windows(as_json(things, indent="\t"), "utf-16-le"),
    "JSON in UTF-16BE": lambda things: windows(as_json(things, ensure_ascii=False), "utf-16-be"),
    "empty documents": lambda things: "".join(f"---\n# no\n--- # yes\n{as_yaml([t])}---\n" for t in things).encode(),
    "joined files": lambda things: b"---\n".join(windows(as_yaml([thing]), "utf-8") for thing in things),
    "List": lambda things: as_yaml([as_list([]), as_list(things)]).encode(),
    "List in JSON": lambda things: as_json([as_list(things)], indent=4).encode(),
    "typed lists": lambda things: as_json(
        {
            "apiVersion": thing["apiVersion"],
            "kind": f"{thing['kind']}List",
            "items": [{key: value for key, value in thing.items() if key not in ("apiVersion", "kind")}],
        }
        for thing in things
    ).encode(),
}


def saved(folder, content, name="saved.yaml"):
    file = folder / name
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def render(path, **options):
    return command("render", "-f", path, **options)


def through_kubectl(lab, path):
    """A file of the objects as the API server would store them."""
    stored = lab.cluster.kubectl("create", "--dry-run=server", "-o", "json", "-f", path)
    return saved(lab.folder, stored, "stored.json")


def test_render_reads_each_form_as_kubectl_does(lab):
    expected = render(objects.dump(lab.folder / "plain.yaml", *ITEMS)).stdout
    (display,) = (thing for thing in parse(expected) if thing["metadata"]["name"] == display_ref("cards").name)
    assert config_of(display)[0]["displayname"]["en"] == NAME

    for form, encode in FORMS.items():
        file = saved(lab.folder, encode(ITEMS))
        assert render(file).stdout == expected, form
        assert render(through_kubectl(lab, file)).stdout == expected, form


def test_import_reads_each_form(tmp_path):
    generated = parse(render(objects.dump(tmp_path / "item.yaml", ITEMS[0])).stdout)
    handwritten = [
        {**thing, "metadata": {**objects.Ref.of(thing).new({label: "true"})["metadata"], "name": "mine"}}
        for thing, label in zip(generated, (objects.COLLECTION_LABEL, objects.DISPLAY_LABEL), strict=True)
    ]
    expected = parse(command("import", "-f", objects.dump(tmp_path / "plain.yaml", *handwritten)).stdout)
    assert expected[0]["spec"]["displayName"]["en"] == NAME

    for form, encode in FORMS.items():
        assert parse(command("import", "-f", saved(tmp_path, encode(handwritten))).stdout) == expected, form


def test_preview_reads_each_form(lab):
    first = load_ramp(lab, 1)
    start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    proposal = [billing_item("cards", objects.method("cards", divisor=2)), cost_model(first, price("cards", 0.1))]

    for form, encode in FORMS.items():
        done = command("preview", "-f", saved(lab.folder, encode(proposal)), "--ledger", lab.ledger, "-o", "json")
        assert json.loads(done.stdout)["totals"][0]["preview"] == "0.05", form


def test_a_kubeconfig_works_in_each_form(lab):
    lab.api.apply(
        objects.handwritten_collection("mine", "diskUse"), objects.handwritten_display("d", "Disk", "diskUse")
    )
    (config,) = objects.load(lab.cluster.kubeconfig)
    merged = f"""\
shared: &lab {{name: lab}}
current-context: lab
contexts: [{{<<: *lab, context: {{cluster: &name lab, user: *name}}}}]
clusters: [{{<<: *lab, cluster: {{<<: {json.dumps(config["clusters"][0]["cluster"])}, insecure-skip-tls-verify: off}}}}]
users: [{{<<: *lab, user: {json.dumps(config["users"][0]["user"])}}}]
"""
    # kubectl reads even a JSON kubeconfig as YAML, which has no escape for a slash.
    forms = {form: encode([config]).replace(rb"\/", b"/") for form, encode in ONE_DOCUMENT.items()}
    forms["anchors"] = merged

    for form, content in forms.items():
        file = saved(lab.folder, content, "config")
        assert "diskUse" in command("import", "--from-cluster", "--kubeconfig", file).stdout, form
        assert "mine" in lab.cluster.kubectl(f"--kubeconfig={file}", "get", "configmaps", "-A"), form


def test_a_token_file_may_be_as_powershell_saves_it(lab):
    token = saved(lab.folder, windows(f"{lab.cluster.person_token}\n", "utf-16-le"), "token")
    config = lab.cluster.write_kubeconfig(lab.folder / "config", {"tokenFile": str(token)})
    lab.api.apply(
        objects.handwritten_collection("mine", "diskUse"), objects.handwritten_display("d", "Disk", "diskUse")
    )

    assert "diskUse" in command("import", "--from-cluster", "--kubeconfig", config).stdout


ITEM = """\
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata: {name: cards}
spec:
  methods:
    - name: Use
      item: cardsUse
      usage: {query: cards, mappers: {name: resource}}
"""

SOUND = {
    "      divisor: 010\n": "divisor: 8",
    "      divisor: 0x400\n": "divisor: 1024",
    "      divisor: 1_000\n": "divisor: 1000",
    "      divisor: 1e3\n": "divisor: 1000",
    "      divisor: ~\n      unit:\n": "divisor: 1",
    "      unit: {en: 'no', zh: !!str 1}\n": 'en: "no"',
    "      unit: {en: 2026-12-01, zh: 1:30}\n": "2026-12-01",
    "      unit: {en: &word cards, zh: *word}\n": "zh: cards",
    "      <<: [{divisor: 2}, {divisor: 3, unit: {en: h}}]\n": "divisor: 2",
    "      <<: {divisor: 2}\n      divisor: 3\n": "divisor: 3",
    "      divisor: 3\n      <<: {divisor: 2}\n": "divisor: 2",
    "      enabled: off\n    - {name: B, item: b, enabled: Yes, usage: {query: b, mappers: {name: b}}}\n": "item: b",
    "      unit:\n        en: |\n          no line break ends this file": "en: |\n",
}


def test_scalars_anchors_and_merge_keys_mean_what_they_do_to_kubectl(lab):
    for ending, words in SOUND.items():
        file = saved(lab.folder, ITEM + ending)
        rendered = render(file).stdout
        assert rendered == render(through_kubectl(lab, file)).stdout, ending
        assert words in rendered.replace("'", '"'), ending


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (ITEM + "      unit: {en: no}\n", 9, "unit.en"),
        (ITEM + "      unit: {en: 1.10}\n", 9, "unit.en"),
        (ITEM + "      divisor: '2'\n", 9, "divisor"),
        (ITEM + "      unit: *word\n", 9, "no anchor"),
        (ITEM + "\tdivisor: 2\n", 9, "a tab indents"),
        (f"```yaml\n{ITEM}```\n", 1, "Markdown code fence"),
        (ITEM.replace("item: ", "item:\u00a0"), 7, "column 12 has a no-break space"),
        (ITEM.replace("\n  methods", "\n\u00a0\u00a0methods"), 5, "column 1 has a no-break space"),
        (ITEM + "---\napiVersion: v1\nkind: List\nitems: {kind: BillingItem}\n", 10, "no list of items"),
        (ITEM + "---\n- kind: BillingItem\n", 10, "not a Kubernetes object"),
        (ITEM.encode("utf-16-le"), 1, "UTF-8"),
    ],
    ids=[
        "no",
        "1.10",
        "quoted number",
        "alias",
        "tab",
        "fence",
        "space",
        "indent",
        "items",
        "array",
        "UTF-16 with no mark",
    ],
)
def test_what_kubectl_refuses_is_refused_with_its_line(lab, content, line, cause):
    file = saved(lab.folder, content)

    lab.cluster.kubectl("create", "--dry-run=server", "-f", file, status=1)
    problem = render(file, status=1).stderr.splitlines()[0]

    assert problem.startswith(f"{file}:{line}: ")
    assert cause in problem.removeprefix(str(file))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ITEM + "      item: other\n", 'duplicate key "item"'),
        (f"{ITEM}      unit: {{en: unités}}\n".encode("cp1252"), "UTF-8"),
        (windows(ITEM, "utf-16-le") + b"#\0\0\xd8", "UTF-8"),
    ],
    ids=["a key twice", "Windows-1252", "half a character"],
)
def test_where_kubectl_would_silently_lose_text_the_file_is_refused(tmp_path, content, cause):
    problem = render(saved(tmp_path, content), status=1).stderr.splitlines()[0]

    assert cause in problem.removeprefix(f"{tmp_path}/saved.yaml:9: ")
    assert problem.startswith(f"{tmp_path}/saved.yaml:9: ")


def test_pasted_characters_that_kubectl_takes_get_a_warning_and_are_kept(tmp_path):
    done = render(saved(tmp_path, ITEM + "      unit: {en: “cards”}\n"))

    assert done.stderr.startswith(f"{tmp_path}/saved.yaml:9: warning: column 18 has a curly quote")
    assert "“cards”" in done.stdout


@pytest.mark.parametrize("form", ["CRLF", "UTF-16LE", "UTF-16BE", "JSON with tabs", "JSON in UTF-16LE", "List"])
def test_an_error_has_the_line_that_an_editor_shows(tmp_path, form):
    content = FORMS[form]([*ITEMS, billing_item("wrong", objects.method("wrong", divisor=0))])
    lines = content.decode("utf-16" if "UTF-16" in form else "utf-8").splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if "divisor" in text)

    assert f"saved.yaml:{line}: BillingItem wrong" in render(saved(tmp_path, content), status=1).stderr


def test_a_folder_gives_the_files_that_kubectl_takes(lab):
    folder = lab.folder / "my items"
    (folder / "below.yaml").mkdir(parents=True)
    for name in ("a.yaml", "b.yml", "c.json", ".d.yaml", "e.YAML", "f.yaml.bak", "g.txt", "below.yaml/h.yaml"):
        saved(folder, json.dumps(billing_item(name.strip(".").rpartition("/")[2][0])), name)
    saved(folder, "", "empty.yaml")
    (folder / "link.yaml").symlink_to(objects.dump(lab.folder / "elsewhere", billing_item("i")))

    rendered = render(folder).stdout

    assert rendered == render(through_kubectl(lab, folder)).stdout
    assert {thing["metadata"]["name"] for thing in parse(rendered)} >= {display_ref(name).name for name in "abcdi"}


@pytest.mark.parametrize("form", ["UTF-16LE", "JSON with tabs"])
def test_standard_input_is_read_like_a_file(tmp_path, form):
    file = saved(tmp_path, FORMS[form](ITEMS))

    piped = process.run(["sh", "-c", 'cat "$1" | "$0" render -f -', BINARY, file])

    assert piped.stdout == render(file).stdout
    assert render("-", stdin=ITEM + "      divisor: 0\n", status=1).stderr.startswith("<stdin>:9: ")
