"""The cluster's own monitoring: prometheus-operator's work on a ServiceMonitor, and a real Alertmanager."""

import base64
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab import objects
from lab.api import Api, Object, Ref
from lab.process import LOOPBACK, Process, Service, free_address
from lab.wait import wait_for
from lab.web import fetch


def scrape_configs(api: Api, monitor: Object, pods: list[str], hosts: dict[str, str]) -> list[Object]:
    """A job for each endpoint, at a test's pace. `pods` are addresses, and `hosts` stands in for the cluster's DNS."""
    name, namespace = monitor["metadata"]["name"], monitor["metadata"]["namespace"]

    def secret(name: str, key: str) -> str:
        ref = Ref("Secret", name, namespace)
        encoded = wait_for(f"{key} in {ref}", lambda: str(api.get(ref).get("data", {}).get(key, "")))
        return base64.b64decode(encoded).decode()

    def job(number: int, endpoint: Object) -> Object:
        common = {"job": name, "service": name, "namespace": namespace, "container": "operator"}
        relabelings = [
            {re.sub("([A-Z])", r"_\1", field).lower(): value for field, value in relabeling.items()}
            for relabeling in endpoint.get("relabelings", [])
        ]
        resolving = [
            {"source_labels": ["__address__"], "regex": host, "target_label": "__address__", "replacement": address}
            for host, address in hosts.items()
        ]
        config = {
            "job_name": f"serviceMonitor/{namespace}/{name}/{number}",
            "scheme": endpoint["scheme"],
            "metrics_path": endpoint["path"],
            "honor_labels": endpoint.get("honorLabels", False),
            "scrape_interval": "2s",
            "static_configs": [
                {"targets": [address], "labels": {**common, "endpoint": endpoint["port"], "pod": f"{name}-{n}"}}
                for n, address in enumerate(pods)
            ],
            "relabel_configs": relabelings + resolving,
        }
        if "authorization" in endpoint:
            config["authorization"] = {"credentials": secret(**endpoint["authorization"]["credentials"])}
        return config

    return [job(number, endpoint) for number, endpoint in enumerate(monitor["spec"]["endpoints"])]


class Alertmanager(Service):
    """It stands alone, and sends every alert at once to a webhook, which keeps them in `delivered`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self.address = free_address()
        self.delivered: list[Object] = []

    def _start(self) -> None:
        self._folder.mkdir()
        config = {
            "route": {"receiver": "lab", "group_by": ["..."], "group_wait": "0s"},
            "receivers": [{"name": "lab", "webhook_configs": [{"url": self._start_webhook()}]}],
        }
        arguments = [
            "prometheus-alertmanager",
            f"--config.file={objects.dump(self._folder / 'config.yaml', config)}",
            f"--storage.path={self._folder}/data",
            f"--web.listen-address={self.address}",
            "--cluster.listen-address=",
        ]
        process = Process(arguments, self._folder / "alertmanager.log")
        self.callback(process.kill)
        process.wait_until("to be ready", lambda: fetch(f"http://{self.address}/-/ready").ok)

    def _start_webhook(self) -> str:
        delivered = self.delivered

        class Webhook(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                delivered.extend(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["alerts"])
                self.send_response(204)
                self.end_headers()

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        server = self.enter_context(ThreadingHTTPServer((LOOPBACK, 0), Webhook))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.callback(server.shutdown)
        return f"http://{LOOPBACK}:{server.server_port}/"
