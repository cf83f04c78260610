"""What a release consists of: the image, the installed binary and the source tarball."""

import fcntl
import json
import os
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

from lab import objects
from lab.objects import billing_item, cost_model, price
from lab.process import LOOPBACK, ROOT, Process, find_program, free_address, run
from lab.samples import card

VERSION = (ROOT / "operator/api/version.h").read_text().split('"')[1]
RELEASE = f"slark-operator-{VERSION}"
USER = 65532

# A container runtime would supply the devices. The mounts end with the process.
MOUNT_DEVICES = 'for d in null urandom; do mount --bind /dev/$d "$0/dev/$d" || exit; done; exec "$@"'


def make(*arguments, folder=ROOT):
    """Sees nothing of a `make` that runs the tests, so a sanitizer's flags do not reach a release."""
    command = [find_program("make"), "-C", folder, *arguments]
    done = subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """The image as a runtime sees it: config.json and rootfs."""
    layout, unpacked = tmp_path_factory.mktemp("layout"), tmp_path_factory.mktemp("image") / "bundle"
    with (ROOT / "Makefile").open() as lock:
        # Another of pytest's workers may be making the same files.
        fcntl.flock(lock, fcntl.LOCK_EX)
        make("image")
        run(["tar", "-xf", ROOT / f"build/{RELEASE}.oci.tar", "-C", layout])
    run(["umoci", "unpack", *(["--rootless"] if os.getuid() else []), "--image", f"{layout}:{VERSION}", unpacked])
    return unpacked


def enter(root):
    """The words that run a command in `root` as the image's user: directly, or else through a user namespace."""
    (root / "dev").mkdir()
    for device in ("null", "urandom"):
        (root / "dev" / device).touch()
    ways = [
        ([], [f"--setuid={USER}", f"--setgid={USER}"]),
        (["--map-root-user"], [f"--map-user={USER}", f"--map-group={USER}"]),
    ]
    for outer, inner in ways:
        words = ["unshare", "--mount", *outer, "sh", "-c", MOUNT_DEVICES, root, "unshare", *inner]
        # Tried on the host's root, so that a broken image is a failure and not a skip.
        attempt = run([*words, "--root=/usr/..", "true"], status=None)
        if attempt.returncode == 0:
            return [*words, f"--root={root}"]
    pytest.skip(f"chroot is not permitted here, even in a user namespace: {attempt.stderr.strip()}")


def test_the_image_is_small_and_not_for_root(bundle):
    root = bundle / "rootfs"
    process = json.loads((bundle / "config.json").read_text())["process"]

    assert int(run(["du", "--summarize", "--bytes", root]).stdout.split()[0]) < 40_000_000
    assert (process["user"]["uid"], process["user"]["gid"]) == (USER, USER)
    assert "BEGIN CERTIFICATE" in (root / "etc/ssl/certs/ca-certificates.crt").read_text()
    assert [program.name for program in root.glob("**/*bin/*")] == ["slark-operator"]


def test_the_image_bills_an_hour_as_the_shipped_pod_would(bundle, lab, hour):
    root = Path(shutil.copytree(bundle / "rootfs", lab.folder / "root", symlinks=True))
    inside = enter(root)
    account = root / "var/run/secrets/kubernetes.io/serviceaccount"
    account.mkdir(parents=True)
    (account / "ca.crt").write_text(lab.cluster.authority.certificate.read_text())
    (account / "token").write_text(lab.cluster.kubectl("-n", "slark-operator", "create", "token", "slark-operator"))
    (root / "etc/hosts").write_text(f"{LOOPBACK} prometheus\n")

    [deployment] = (thing for thing in objects.load(ROOT / "manifests/operator.yaml") if thing["kind"] == "Deployment")
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    entrypoint = json.loads((bundle / "config.json").read_text())["process"]["args"][0]
    environment = {
        **{variable["name"]: variable["value"] for variable in container["env"]},
        "KUBERNETES_SERVICE_HOST": LOOPBACK,
        "KUBERNETES_SERVICE_PORT": lab.cluster.url.rpartition(":")[2],
        "SLARK_OPERATOR_PROMETHEUS_URL": lab.prometheus.url.replace(LOOPBACK, "prometheus"),
        "SLARK_OPERATOR_SETTLE_DELAY": "0s",
        "TMPDIR": "/tmp",
    }
    arguments = [word.replace("--listen=:8080", f"--listen={free_address()}") for word in container["args"]]
    lab.prometheus.load(card("a").during(hour, 2))
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", "1.5"), timeZone="Asia/Shanghai"))

    pod = Process([*inside, entrypoint, *arguments], lab.folder / "pod.log", environment)
    lab.callback(pod.kill)
    pod.wait_until("to bill", lambda: lab.status(objects.MODEL).get("billedThrough"))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 3
    lab.wait_present(objects.collection_ref("cards"))
    report = run([*inside, entrypoint, "report", "--by", "name", "-o", "json"], environment=environment).stdout
    assert [(row["name"], Decimal(row["amount"])) for row in json.loads(report)] == [("a", 3)]
    assert pod.stop() == 0


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="`make dist` needs a git checkout")
def test_the_tarball_builds_and_installs_a_binary_that_needs_no_source(tmp_path):
    make("dist", f"BUILD={tmp_path}")
    run(["tar", "-xf", tmp_path / f"{RELEASE}.tar.gz", "-C", tmp_path])
    source, stage = tmp_path / RELEASE, tmp_path / "a stage"
    assert (source / "manifests/chart/definitions/costmodels.yaml").is_file()
    # With the libraries at hand, the build must not turn to the script that may ask for root.
    (source / "scripts/install-packages.sh").unlink()

    make("install", "CFLAGS=-O0", "PREFIX=/opt/slark", f"DESTDIR={stage}", folder=source)
    shutil.rmtree(source)

    binary = stage / "opt/slark/bin/slark-operator"
    assert VERSION in run([binary, "--version"]).stdout
    assert objects.parse(run([binary, "render", "-f", "-"], stdin=objects.HAMI_CATALOG.read_text()).stdout)
