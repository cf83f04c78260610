"""Runs `doctor` on a lab, and picks its lines."""

from typing import Any

from lab.clock import MINUTE, now
from lab.operator import command, flag_words
from lab.samples import Series
from lab.scenario import Lab


def doctor(lab: Lab, *arguments: str, **options: Any) -> list[str]:
    """Each line of its output, with single spaces."""
    flags: dict[str, Any] = {
        **lab.default_flags(),
        "settle_delay": None,
        "restart_delay": None,
        "kubeconfig": lab.cluster.kubeconfig,
    }
    done = command("doctor", *flag_words(flags), *arguments, **options)
    return [" ".join(line.split()) for line in (done.stdout + done.stderr).splitlines()]


def line(lines: list[str], start: str) -> str:
    (found,) = (text for text in lines if text.startswith(start))
    return found


def around_now() -> tuple[int, int]:
    minute = now() // MINUTE * MINUTE
    return minute - 2 * MINUTE, minute + 5 * MINUTE


def load_now(lab: Lab, *series: Series) -> None:
    lab.prometheus.load(*(one.between(*around_now()) for one in series))
