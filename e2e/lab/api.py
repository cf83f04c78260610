"""Requests to a Kubernetes API server, on objects as plain dictionaries."""

import json
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from lab.wait import PATIENCE
from lab.web import Reply, exchange, fetch

Object = dict[str, Any]

KINDS = {
    "CostModel": ("cost.slark.io/v1alpha1", "costmodels"),
    "BillingItem": ("cost.slark.io/v1alpha1", "billingitems"),
    "Bill": ("cost.slark.io/v1alpha1", "bills"),
    "Contract": ("cost.slark.io/v1alpha1", "contracts"),
    "Invoice": ("cost.slark.io/v1alpha1", "invoices"),
    "Budget": ("cost.slark.io/v1alpha1", "budgets"),
    "ResourceQuota": ("v1", "resourcequotas"),
    "PrometheusRule": ("monitoring.coreos.com/v1", "prometheusrules"),
    "Deployment": ("apps/v1", "deployments"),
    "ReplicaSet": ("apps/v1", "replicasets"),
    "Pod": ("v1", "pods"),
    "PodDisruptionBudget": ("policy/v1", "poddisruptionbudgets"),
    "ConfigMap": ("v1", "configmaps"),
    "Secret": ("v1", "secrets"),
    "ServiceAccount": ("v1", "serviceaccounts"),
    "Lease": ("coordination.k8s.io/v1", "leases"),
    "Role": ("rbac.authorization.k8s.io/v1", "roles"),
    "RoleBinding": ("rbac.authorization.k8s.io/v1", "rolebindings"),
    "ClusterRole": ("rbac.authorization.k8s.io/v1", "clusterroles"),
    "ClusterRoleBinding": ("rbac.authorization.k8s.io/v1", "clusterrolebindings"),
    "Event": ("v1", "events"),
    "Namespace": ("v1", "namespaces"),
    "CustomResourceDefinition": ("apiextensions.k8s.io/v1", "customresourcedefinitions"),
}
"""The apiVersion and plural of every kind that a scenario may create. Clean-up goes in this order: owners first."""


def _collection_path(kind: str, namespace: str | None) -> str:
    version, plural = KINDS[kind]
    root = f"/apis/{version}" if "/" in version else f"/api/{version}"
    return f"{root}/namespaces/{namespace}/{plural}" if namespace else f"{root}/{plural}"


@dataclass(frozen=True)
class Ref:
    """Names an object."""

    kind: str
    name: str
    namespace: str | None = None

    @staticmethod
    def of(thing: Object) -> "Ref":
        return Ref(thing["kind"], thing["metadata"]["name"], thing["metadata"].get("namespace"))

    @property
    def path(self) -> str:
        return f"{_collection_path(self.kind, self.namespace)}/{self.name}"

    def new(self, labels: dict[str, str] | None = None, **body: Any) -> Object:
        """An object of this name, with `body` beside its metadata."""
        stated = {"name": self.name, "namespace": self.namespace, "labels": labels}
        metadata = {key: value for key, value in stated.items() if value}
        return {"apiVersion": KINDS[self.kind][0], "kind": self.kind, "metadata": metadata, **body}

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


class Api:
    def __init__(self, url: str, authority: Path, token: str) -> None:
        self.url = url
        self._tls = ssl.create_default_context(cafile=authority)
        self._token = token
        self._connection: HTTPSConnection | None = None

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Requests share a connection meanwhile, as a handshake costs more than most of them. For one thread alone."""
        self._connection = HTTPSConnection(urlsplit(self.url).netloc, timeout=PATIENCE, context=self._tls)
        try:
            with closing(self._connection):
                yield
        finally:
            self._connection = None

    def request(
        self, method: str, path: str, body: Object | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json", **(headers or {})}
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        if self._connection:
            return exchange(self._connection, self.url + path, method, content, headers)
        return fetch(self.url + path, method, content, headers, self._tls)

    def get(self, ref: Ref) -> Object:
        """Empty when there is no such object."""
        reply = self.request("GET", ref.path)
        return {} if reply.status == 404 else dict(reply.json())

    def find(self, kind: str, namespace: str | None = None, *, labels: str = "", fields: str = "") -> list[Object]:
        """The objects that match the selectors; none when the kind is not installed."""
        query = urlencode({"labelSelector": labels, "fieldSelector": fields})
        reply = self.request("GET", f"{_collection_path(kind, namespace)}?{query}")
        return [] if reply.status == 404 else [{**item, "kind": kind} for item in reply.json()["items"]]

    def metadata(self, kind: str) -> list[Object]:
        """Of every object of the kind. Much cheaper than `find`."""
        accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
        reply = self.request("GET", _collection_path(kind, None), headers={"Accept": accept})
        return [] if reply.status == 404 else [item["metadata"] for item in reply.json()["items"] or []]

    def try_apply(self, thing: Object) -> Reply:
        path = f"{Ref.of(thing).path}?fieldManager=lab&force=true&fieldValidation=Strict"
        return self.request("PATCH", path, thing, {"Content-Type": "application/apply-patch+yaml"})

    def apply(self, *things: Object) -> None:
        for thing in things:
            self.try_apply(thing).check()

    def try_patch(self, ref: Ref, changes: Object, subresource: str = "") -> Reply:
        path = f"{ref.path}/{subresource}".rstrip("/")
        return self.request("PATCH", path, changes, {"Content-Type": "application/merge-patch+json"})

    def patch(self, ref: Ref, changes: Object) -> None:
        self.try_patch(ref, changes).check()

    def delete(self, ref: Ref) -> None:
        self.request("DELETE", ref.path).check()

    def purge(self, ref: Ref) -> None:
        """Removes the object, if there is one, without waiting for whoever holds its finalizers."""
        reply = self.request("DELETE", ref.path, {"gracePeriodSeconds": 0})
        if ref.kind == "Namespace":
            if namespace := self.get(ref):
                self.request("PUT", f"{ref.path}/finalize", {**namespace, "spec": {}})
        elif ref.kind != "CustomResourceDefinition" and '"finalizers"' in reply.text:
            self.try_patch(ref, {"metadata": {"finalizers": None}})
