"""Runs `doctor` on a lab, and picks its lines."""

from lab.clock import MINUTE, now
from lab.operator import command, flag_words
from lab.scenario import Lab


def doctor(lab: Lab, *arguments: str, status: int | None = 0) -> list[str]:
    """Each line of its output, with single spaces."""
    flags = {**lab.default_flags(), "settle_delay": None, "restart_delay": None, "kubeconfig": lab.cluster.kubeconfig}
    done = command("doctor", *flag_words(flags), *arguments, status=status)
    return [" ".join(line.split()) for line in (done.stdout + done.stderr).splitlines()]


def line(lines: list[str], start: str) -> str:
    (found,) = (text for text in lines if text.startswith(start))
    return found


def around_now() -> tuple[int, int]:
    minute = now() // MINUTE * MINUTE
    return minute - 2 * MINUTE, minute + 5 * MINUTE
