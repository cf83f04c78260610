"""The Helm chart, rendered, and its pod's containers as local processes."""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lab import objects
from lab.api import Object
from lab.objects import OPERATOR_NAMESPACE
from lab.operator import Operator
from lab.process import ROOT, Environment, run
from lab.scenario import Lab

CHART = ROOT / "manifests/chart"
RELEASE: list[str | Path] = ["slark-operator", CHART, f"--namespace={OPERATOR_NAMESPACE}"]

Secrets = Mapping[str, Mapping[str, str]]
"""The keys and values of each Secret, by its name."""


def template(status: int = 0, **values: Any) -> subprocess.CompletedProcess[str]:
    return run(["helm", "template", *RELEASE, "--values=-"], stdin=json.dumps(values), status=status)


def chart(**values: Any) -> list[Object]:
    return objects.parse(template(**values).stdout)


def only(kind: str, things: list[Object]) -> Object:
    [thing] = (thing for thing in things if thing["kind"] == kind)
    return thing


def pod_of(things: list[Object]) -> Object:
    return dict(only("Deployment", things)["spec"]["template"]["spec"])


class Pod:
    """Each volume is a folder. A container's flags reach only those that it mounts."""

    def __init__(self, lab: Lab, spec: Object, secrets: Secrets) -> None:
        self._lab, self._secrets = lab, secrets
        self._containers = {container["name"]: container for container in spec["containers"]}
        # A test's own folder may be too long for the path of a socket.
        self._volumes = Path(lab.enter_context(tempfile.TemporaryDirectory()))
        for volume in spec["volumes"]:
            folder, secret = self._volumes / volume["name"], volume.get("secret", {})
            folder.mkdir()
            for item in secret.get("items", []):
                (folder / item["path"]).write_text(secrets[secret["secretName"]][item["key"]])

    def arguments(self, container: str, addresses: Mapping[str, str]) -> list[str]:
        """`addresses` maps those of the pod to the lab's."""
        mounts = self._containers[container]["volumeMounts"]
        folders = {f"{mount['mountPath']}/": f"{self._volumes / mount['name']}/" for mount in mounts}

        def local(word: str) -> str:
            for inside, outside in {**folders, **addresses}.items():
                if inside in word:
                    return word.replace(inside, outside)
            return word

        return [local(word) for word in self._containers[container]["args"]]

    def secret_variables(self, container: str) -> Environment:
        found = {
            v["name"]: v["valueFrom"]["secretKeyRef"] for v in self._containers[container]["env"] if "valueFrom" in v
        }
        return {name: self._secrets[source["name"]][source["key"]] for name, source in found.items()}

    def operator_flags(self) -> dict[str, str]:
        words = (word.removeprefix("--").partition("=") for word in self.arguments("operator", {})[1:])
        return {name.replace("-", "_"): value or "true" for name, _, value in words if name != "listen"}

    def spawn_operator(self) -> Operator:
        """On the lab's ledger and Prometheus. Returns at once."""
        return self._lab.spawn_operator(None, **self.operator_flags())
