"""Someone who follows the guides of docs/guides on a cluster, block by block.

| block                    | what the reader does                                                         |
|--------------------------|------------------------------------------------------------------------------|
| `sh`                     | runs it; if a `text` follows, all but its last command                       |
| `text`                   | repeats that command until it prints each of these lines; `...` is any text  |
| `yaml`, with `# NAME`    | saves the file                                                               |
| `yaml`, with `# In NAME` | sets these fields of the spec of the CostModel in the file                   |

There is no kubelet, so the Deployment's operator and what `kubectl exec` starts are local processes, with its flags.
"""

import re
import shlex
from itertools import pairwise
from pathlib import Path

from lab import objects
from lab.api import Ref
from lab.chart import Pod
from lab.clock import Clock
from lab.history import LAST_YEAR
from lab.kubelet import Kubelet
from lab.objects import OPERATOR_NAMESPACE
from lab.operator import BINARY, Operator
from lab.process import ROOT, run
from lab.scenario import Lab

GUIDES = ROOT / "docs/guides"
PROMETHEUS_URL = "http://prometheus-operated.monitoring:9090"

EXEC = re.compile(rf"kubectl -n {OPERATOR_NAMESPACE} exec (-i )?deploy/slark-operator -- +slark-operator")


def blocks(page: Path) -> list[tuple[str, str]]:
    """The language and text of each, with continued lines joined."""
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, re.sub(r" *\\\n *", " ", text)) for language, text in found]


def shows(output: str, expected: str) -> bool:
    """The widths of columns do not count."""
    lines = [" ".join(line.split()) for line in output.splitlines()]
    patterns = (re.escape(" ".join(line.split())).replace(re.escape("..."), ".*") for line in expected.splitlines())
    return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)


class Reader:
    def __init__(self, lab: Lab, clock: Clock, variables: dict[str, str]) -> None:
        self._lab, self._clock = lab, clock
        self.folder = lab.folder / "reader"
        self.folder.mkdir()
        (self.folder / "manifests").symlink_to(ROOT / "manifests")
        self._variables = {"KUBECONFIG": str(lab.cluster.kubeconfig), "HOME": str(self.folder), **variables}
        self._functions: list[str] = []
        self._operator: Operator | None = None
        self.flags: dict[str, str] = {}
        """Of the operator that runs."""
        lab.callback(Kubelet(lab.api).stop)

    def follow(self, guide: str) -> None:
        steps = [
            (language, text.replace("2026-", f"{LAST_YEAR}-").replace(PROMETHEUS_URL, self._lab.prometheus.url))
            for language, text in blocks(GUIDES / f"{guide}.md")
        ]
        for (language, text), (next_language, expected) in pairwise([*steps, ("", "")]):
            if language == "yaml":
                self._edit(text)
            elif next_language == "text":
                *before, last = text.splitlines()
                self._type(before)
                self._expect(last, expected)
            elif language != "text":
                self._type(text.splitlines())

    def _shell(self, script: str) -> str:
        inherited = {**self._lab.default_flags(), **self.flags}
        settings = {f"SLARK_OPERATOR_{name.upper()}": value for name, value in inherited.items()}
        words = [f"{name}={value}" for name, value in {**settings, **self._clock.environment}.items()]
        whole = "\n".join([f"cd {shlex.quote(str(self.folder))}", *self._functions, script])
        local = EXEC.sub(lambda _: shlex.join(["env", *words, str(BINARY)]), whole)
        return run(["bash", "-euo", "pipefail", "-c", local], environment=self._variables).stdout

    def _type(self, lines: list[str]) -> None:
        self._shell("\n".join(lines))
        self._functions += [line for line in lines if re.match(r"\w+\(\) ", line)]
        if any(line.startswith("helm ") for line in lines):
            self._start_pod()

    def _expect(self, line: str, expected: str) -> None:
        def printed() -> str:
            return self._shell(f"{line} 2>&1 || echo It failed.")

        def as_shown(output: str) -> bool:
            return shows(output, expected) and "It failed." not in output

        self._lab.wait_for(f"`{line}` to print\n{expected}", printed, as_shown)

    def _edit(self, text: str) -> None:
        file = self.folder / text.splitlines()[0].split()[-1]
        if not text.startswith("# In "):
            file.write_text(text)
            return
        things = objects.load(file)
        [model] = (thing for thing in things if thing["kind"] == "CostModel")
        model["spec"].update(objects.parse(text)[0]["spec"])
        objects.dump(file, *things)

    def _start_pod(self) -> None:
        if self._operator:
            self._operator.finish()
        deployment = self._lab.api.get(Ref("Deployment", "slark-operator", OPERATOR_NAMESPACE))
        self.flags = Pod(self._lab, deployment["spec"]["template"]["spec"], {}).operator_flags()
        self._operator = self._lab.start_operator(self._clock.environment, **self.flags)
