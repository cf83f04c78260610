"""What a release consists of: the image, the installed binary and the source tarball."""

import fcntl
import json
import os
import shlex
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

from lab import hami, objects
from lab.api import Ref
from lab.chart import only
from lab.clock import hours_ago
from lab.kubelet import Kubelet
from lab.objects import billing_item, cost_model, price
from lab.operator import TUNING
from lab.process import LOOPBACK, ROOT, Process, find_program, free_address, run
from lab.reader import EXEC, PROMETHEUS_URL, blocks, shows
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


def enter(root, *apart):
    """The words that run a command in `root` as the image's user: directly, or else through a user namespace. `apart`
    are further flags of unshare."""
    (root / "dev").mkdir()
    for device in ("null", "urandom"):
        (root / "dev" / device).touch()
    ways = [
        ([], [f"--setuid={USER}", f"--setgid={USER}"]),
        (["--map-root-user"], [f"--map-user={USER}", f"--map-group={USER}"]),
    ]
    for outer, inner in ways:
        words = ["unshare", "--mount", *outer, *apart, "sh", "-c", MOUNT_DEVICES, root, "unshare", *inner]
        # Tried on the host's root, so that a broken image is a failure and not a skip.
        attempt = run([*words, "--root=/usr/..", "true"], status=None)
        if attempt.returncode == 0:
            return [*words, f"--root={root}"]
    pytest.skip(f"chroot is not permitted here, even in a user namespace: {attempt.stderr.strip()}")


def process_of(bundle):
    return json.loads((bundle / "config.json").read_text())["process"]


def environment_of(bundle):
    return dict(variable.split("=", 1) for variable in process_of(bundle)["env"])


def test_the_image_is_small_and_not_for_root(bundle):
    root, user = bundle / "rootfs", process_of(bundle)["user"]

    assert int(run(["du", "--summarize", "--bytes", root]).stdout.split()[0]) < 40_000_000
    assert (user["uid"], user["gid"]) == (USER, USER)
    assert TUNING.items() <= environment_of(bundle).items()
    assert "BEGIN CERTIFICATE" in (root / "etc/ssl/certs/ca-certificates.crt").read_text()
    assert [program.name for program in root.glob("**/*bin/*")] == ["slark-operator"]


class Container:
    """The Deployment's one container, in a copy of the image, with the token of its ServiceAccount."""

    def __init__(self, bundle, lab, deployment):
        self.root = Path(shutil.copytree(bundle / "rootfs", lab.folder / "root", symlinks=True))
        pod = deployment["spec"]["template"]["spec"]
        [container] = pod["containers"]
        account = self.root / "var/run/secrets/kubernetes.io/serviceaccount"
        account.mkdir(parents=True)
        (account / "ca.crt").write_text(lab.cluster.authority.certificate.read_text())
        token = lab.cluster.kubectl("-n", objects.OPERATOR_NAMESPACE, "create", "token", pod["serviceAccountName"])
        (account / "token").write_text(token)
        (self.root / "etc/hosts").write_text(f"{LOOPBACK} prometheus\n")
        self.entrypoint = process_of(bundle)["args"][0]
        self.arguments = [word.replace("--listen=:8080", f"--listen={free_address()}") for word in container["args"]]
        self.environment = {
            **environment_of(bundle),
            **{variable["name"]: variable["value"] for variable in container["env"]},
            "KUBERNETES_SERVICE_HOST": LOOPBACK,
            "KUBERNETES_SERVICE_PORT": lab.cluster.url.rpartition(":")[2],
            "SLARK_OPERATOR_SETTLE_DELAY": "0s",
            "TMPDIR": "/tmp",
        }

    def start(self, lab, inside):
        pod = Process([*inside, self.entrypoint, *self.arguments], lab.folder / "pod.log", self.environment)
        lab.callback(pod.kill)
        return pod


def test_the_image_bills_an_hour_as_the_shipped_pod_would(bundle, lab, hour):
    container = Container(bundle, lab, only("Deployment", objects.load(ROOT / "manifests/operator.yaml")))
    container.environment["SLARK_OPERATOR_PROMETHEUS_URL"] = lab.prometheus.url.replace(LOOPBACK, "prometheus")
    inside = enter(container.root)
    lab.prometheus.load(card("a").during(hour, 2))
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", "1.5"), timeZone="Asia/Shanghai"))

    pod = container.start(lab, inside)
    pod.wait_until("to bill", lambda: lab.status(objects.MODEL).get("billedThrough"))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 3
    lab.wait_present(objects.collection_ref("cards"))
    words = [*inside, container.entrypoint, "report", "--by", "name", "-o", "json"]
    report = run(words, environment=container.environment).stdout
    assert [(row["name"], Decimal(row["amount"])) for row in json.loads(report)] == [("a", 3)]
    assert pod.stop() == 0


@pytest.mark.skipif(os.getuid() != 0, reason="only root can enter a container as another user")
def test_the_readmes_steps_lead_to_a_bill_with_the_chart_and_the_image(bundle, first_day):
    lab, start = first_day, hours_ago(3)
    jobs = [hami.Job("vision", "chat", hami.A100, 40, start, 120)]
    lab.prometheus.load(*hami.exported(jobs, start, hours_ago(0)))
    lab.callback(Kubelet(lab.api).stop)
    (lab.folder / "manifests").symlink_to(ROOT / "manifests")
    _, setup, use = (text for language, text in blocks(ROOT / "README.md") if language == "sh")
    _, install, init = setup.split("\n\n")

    def shell(script):
        variables = {"KUBECONFIG": str(lab.cluster.kubeconfig), "HOME": str(lab.folder)}
        return run(["bash", "-euc", f"cd ~\n{script}"], environment=variables).stdout

    shell(install.replace(PROMETHEUS_URL, lab.prometheus.url))
    container = Container(bundle, lab, lab.api.get(Ref("Deployment", "slark-operator", objects.OPERATOR_NAMESPACE)))
    (container.root / "proc").mkdir()
    pod = container.start(lab, enter(container.root, "--pid", "--kill-child", f"--mount-proc={container.root}/proc"))
    pod.wait_until("to start", lambda: "listening" in pod.log())
    first = Path(f"/proc/{pod.pid}/task/{pod.pid}/children").read_text().strip()
    variables = (f"{name}={value}" for name, value in container.environment.items())
    entering = ["nsenter", f"--target={first}", "--pid", "--mount", "--root", "--wd", f"-S{USER}", f"-G{USER}"]
    function, first_file = EXEC.sub(shlex.join(["env", *variables, *entering, "slark-operator"]), init).splitlines()

    shell(f"{function}\n{first_file}")
    model, item = objects.load(lab.folder / "billing.yaml")
    model["spec"]["prices"] = [price("hami", "0.05", "MemoryAllocation")]
    objects.dump(lab.folder / "billing.yaml", model, item)

    lab.wait_for("the bill", lambda: shell(f"{function}\n{use}"), lambda output: shows(output, "vision hami 4 USD"))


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
