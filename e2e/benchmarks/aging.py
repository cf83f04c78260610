"""Makes a young ledger old, by copying the hours that an operator has billed to earlier times and other clusters."""

from lab.clock import HOUR

_HOUR = "meter, model, item, method, terms, recipe, phase, message"
_TRIES = "correction, remeasure, first_try, tries, next_try, version, heir, lines_dropped"
_RESULT = "number, created, reason, correction, terms, recipe, phase, steps, checked, unlabelled, note, currency"
_SUMS = "resources, quantity, amount, delta, digest, digest_version, missing, undescribed"


def copies(sources: str, targets: str) -> str:
    """SQL for either back end. `sources` is a condition on the hours to copy. `targets` is a query that gives, for each
    copy of them, the seconds to add and the cluster."""
    return f"""
        CREATE TEMPORARY TABLE copies AS
            WITH targets (shift, place) AS ({targets})
            SELECT (SELECT MAX(id) FROM revisions) + ROW_NUMBER() OVER (ORDER BY start + shift, place, item_key) AS id,
                   start + shift AS moved, place, item_key AS key, start AS origin, cluster AS home, revision AS source
            FROM hours, targets WHERE revision > 0 AND {sources};
        INSERT INTO hours SELECT moved, place, key, {_HOUR}, id, {_TRIES}
            FROM copies JOIN hours ON (start, cluster, item_key) = (origin, home, key);
        INSERT INTO revisions SELECT c.id, moved, place, key, {_RESULT}, {_SUMS}
            FROM copies c JOIN revisions r ON r.id = source;
        UPDATE meters SET sequence = sequence + (SELECT COUNT(*) FROM copies) WHERE name = 'local';
        INSERT INTO subtotals SELECT id, account, override, price, resources, quantity, amount, used, held, wasted
            FROM copies CROSS JOIN subtotals WHERE revision = source;
        INSERT INTO line_blocks SELECT id, number, first_account, last_account, lines, body
            FROM copies CROSS JOIN line_blocks WHERE revision = source;
        DROP TABLE copies;
    """


def hourly_shifts(hour: int, start: int, end: int, clusters: str = "SELECT 'local'") -> str:
    """The targets that take `hour` to every hour from `start` to `end`, on each of the clusters."""
    return f"""
        WITH RECURSIVE shifts (shift) AS (
            SELECT {start - hour} UNION ALL SELECT shift + {HOUR} FROM shifts WHERE shift + {HOUR} < {end - hour}
        ), clusters (name) AS ({clusters})
        SELECT shift, name FROM shifts, clusters
    """
