#include "base/fuzzing.h"
#include "prom/local/operate.h"
#include "prom/promql.h"

/* A node may be sent to the server, so its text must be an expression by itself, and the same one. */
static void check_node(const Node *node, bool *seen)
{
    if (!node || seen[node->index])
        return;
    seen[node->index] = true;
    AUTO(arena_done) Arena arena = {0};
    const Node *alone = expression_parse(arena_strndup(&arena, node->text, node->length), &arena);
    REQUIRE(text_after(node->text, "count(") ||
            (alone && alone->kind == node->kind && alone->op == node->op && alone->length == node->length));
    REQUIRE((node->kind == NODE_REMOTE || node->kind == NODE_NUMBER) == !node->left);
    REQUIRE((node->kind == NODE_SET || node->kind == NODE_JOIN) == (node->right != NULL));
    REQUIRE((!node->left || node->left->index < node->index) && (!node->right || node->right->index < node->index));

    AUTO(texts_done) Texts texts = {0};
    AUTO(matrix_done) Matrix operand = {.steps = 1};
    AUTO(matrix_done) Matrix result = {.steps = 1};
    matrix_add(&operand, &(Pairs){.items = &(Pair){"a", "x[1]"}, .count = 1}, &(double){1});
    REQUIRE(!node_operate(node, &operand, &operand, &texts, &result) || result.rows.count <= 1);
    check_node(node->left, seen);
    check_node(node->right, seen);
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(arena_done) Arena arena = {0};
    const Node *root = expression_parse(text, &arena);
    REQUIRE(!root || (root->index < EXPRESSION_NODE_LIMIT && promql_check(text, &(Error){0}) == 0));
    check_node(root, (bool[EXPRESSION_NODE_LIMIT]){0});
}
