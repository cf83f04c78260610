/* PromQL's joins, aggregations and relabelling, a whole series at a time, with the result that Prometheus gives at each
 * step. Pure. */
#pragma once

#include "prom/local/expression.h"
#include "prom/local/matrix.h"

/* Fills the empty `out` from the matrices of the node's operands, with new text in `texts`. Returns false where only
 * the server can say: where it would fail, where a result is not finite, and where one depends on the order of
 * series. */
bool node_operate(const Node *node, const Matrix *left, const Matrix *right, Texts *texts, Matrix *out);
