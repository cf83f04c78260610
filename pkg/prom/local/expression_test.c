#include "prom/local/expression.h"

#include "base/buffer.h"
#include "base/testing.h"

/* What the server is asked for stands in angle brackets, and what is done here in round ones. */
static void spell(const Node *node, Buffer *out)
{
    if (!node->left) {
        buffer_printf(out, "<%.*s>", (int)node->length, node->text);
        return;
    }
    buffer_add_char(out, '(');
    spell(node->left, out);
    if (node->right)
        spell(node->right, out);
    buffer_add_char(out, ')');
}

TEST(the_server_keeps_what_is_not_known_here)
{
    static const char *const cases[][2] = {
        {"a or b unless c and d", "(<a>((<b><c>)<d>))"},
        {"(a OR b) unless on (x) c # d", "((<a><b>)<c>)"},
        {"a + on () b * ignoring (x) group_left c", "(<a>(<b><c>))"},
        {"a unless on () (b and on () c) and on () count(d)", "((<a>(<count(b)><count(c)>))<count(d)>)"},
        {"a and on () ((b or c) unless on () d)", "(<a>((<b><c>)<count(d)>))"},
        {"a * on (x) group_left (y) (b)", "(<a><b>)"},
        {"a * b or -c ^ 2 * 3", "(<a * b>(<-c ^ 2>))"},
        {"a{x=\")\"} offset -5m or (b or c)[5m:] @ 10", "(<a{x=\")\"} offset -5m><(b or c)[5m:] @ 10>)"},
        {"a == 1 or (b or c) >= 0", "(<a == 1>((<b><c>)))"},
        {"(a or b) > bool 0", "<(a or b) > bool 0>"},
        {"a > on () b", "<a > on () b>"},
        {"a / on () scalar(b)", "<a / on () scalar(b)>"},
        {"(1 / 3) * ignoring () a", "<(1 / 3) * ignoring () a>"},
        {"a or time() * 2", "<a or time() * 2>"},
        {"a / on () vector(scalar(b))", "(<a><vector(scalar(b))>)"},
        {"2 * a", "<2 * a>"},
        {"count(a) or sum by (x) (b) or max(c) without (x,)", "((<count(a)>(<b>))(<c>))"},
        {"avg by (x) (a or b) or rate(c[5m])", "(<avg by (x) (a or b)><rate(c[5m])>)"},
        {"sum by (__name__) (a) or sum by (\"x.y\") (b)", "(<sum by (__name__) (a)><sum by (\"x.y\") (b)>)"},
        {"topk(1, a) or topk(2, a)", "((<a>)<topk(2, a)>)"},
        {"label_replace(a, 'x', '$1', `y`, \"(.+)\")", "(<a>)"},
        {"label_replace(a, 'x', '$1', 'y', '(\\\\d)')", "<label_replace(a, 'x', '$1', 'y', '(\\\\d)')>"},
        {"label_join(a, '__name__', '', 'y')", "<label_join(a, '__name__', '', 'y')>"},
        {"a * 010", ""},
        {"a default 0", ""},
        {"a @ end() or b", ""},
        {"a or", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(buffer_done) Buffer text = {0};
        const Node *root = expression_parse(cases[i][0], &arena);
        if (root)
            spell(root, &text);
        assert_case(cases[i][0], buffer_text(&text), cases[i][1]);
    }
}

TEST(repeated_text_is_one_node)
{
    AUTO(arena_done) Arena arena = {0};
    const Node *root = expression_parse("(a or b) * on (x) c or ((a or b))", &arena);
    assert_ptr_equal(root->left->left, root->right);
}

TEST(too_many_nodes_are_left_to_the_server)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer query = {0};
    for (int i = 0; i <= EXPRESSION_NODE_LIMIT; i++)
        buffer_add(&query, i ? " or a" : "a");
    assert_null(expression_parse(query.data, &arena));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_server_keeps_what_is_not_known_here),
        cmocka_unit_test(repeated_text_is_one_node),
        cmocka_unit_test(too_many_nodes_are_left_to_the_server),
    };
    return cmocka_run_group_tests_name("prom/local/expression", tests, NULL, NULL);
}
