"""A gateway's manners as those of the clouds' managed stores."""

import re

from lab.gateway import Fault, Gateway, fail


def refuse_name_patterns(gateway: Gateway) -> Fault:
    """As Google and Azure do: a metric's name must be given exactly."""
    refusal = {"status": "error", "errorType": "bad_data", "error": "only = may match __name__"}
    return gateway.inject(fail(400, refusal), lambda request: re.search(r"__name__\W*(=~|!~|!=)", request.query))
