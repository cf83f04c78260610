"""Stands in for slark: Deployments whose pods carry its labels, and a count of their evictions."""

from collections import Counter

from lab.api import Object, Ref
from lab.cluster import Cluster
from lab.kubelet import Kubelet, is_ready
from lab.objects import SLARK_NAMESPACE
from lab.wait import wait_equal

AGENT = "slark-agent"
SERVER = "slark-server"

POD_SPEC = {"containers": [{"name": "main", "image": "stand-in"}]}


def deployment(service: str, replicas: int) -> Object:
    labels = {"service_name": service}
    template = {"metadata": {"labels": labels}, "spec": POD_SPEC}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return Ref("Deployment", service, SLARK_NAMESPACE).new(spec=spec)


class Slark:
    def __init__(self, cluster: Cluster, replicas: dict[str, int]) -> None:
        """`replicas` maps the label `service_name` of each Deployment, which is also its name, to its size."""
        self._cluster = cluster
        self._replicas = replicas
        cluster.api.apply(*(deployment(service, count) for service, count in replicas.items()))
        self.kubelet = Kubelet(cluster.api)

    def ready_pods(self, service: str) -> set[str]:
        """The names of the Deployment's ready pods."""
        pods = self._cluster.api.find("Pod", SLARK_NAMESPACE, labels=f"service_name={service},pod-template-hash")
        return {pod["metadata"]["name"] for pod in pods if is_ready(pod)}

    def wait_ready(self) -> None:
        wait_equal("slark's ready pods", lambda: {s: len(self.ready_pods(s)) for s in self._replicas}, self._replicas)

    def evictions(self) -> dict[str, int]:
        """How many pods of each Deployment were evicted since the audit log was cleared; zeros are left out."""
        granted = (r for r in self._cluster.audit.requests() if r.resource == "pods/eviction" and r.status < 300)
        return dict(Counter(request.name.rsplit("-", 2)[0] for request in granted))
