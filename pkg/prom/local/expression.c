#include "prom/local/expression.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "prom/local/relabel.h"
#include "prom/promql.h"
#include "prom/token.h"

typedef struct {
    Arena *arena;
    Token token;       /* the next one */
    const char *taken; /* the end of the one before it */
    ARRAY(const Node *) nodes;
    int depth;
    bool failed; /* from then on there are no more tokens */
} Parser;

static void fail(Parser *parser)
{
    parser->failed = true;
    parser->token = token_scan(parser->taken + strlen(parser->taken));
}

static Token take(Parser *parser)
{
    Token token = parser->token;
    parser->taken = token.end;
    parser->token = token_scan(token.end);
    return token;
}

static bool accept(Parser *parser, const char *symbols)
{
    return token_is_symbol(parser->token, symbols) && take(parser).kind;
}

static bool accept_word(Parser *parser, const char *word)
{
    return token_is_word(parser->token, word) && take(parser).kind;
}

static void expect(Parser *parser, const char *symbol)
{
    if (!accept(parser, symbol))
        fail(parser);
}

/* Up to the bracket that closes the one just taken. */
static void pass_brackets(Parser *parser)
{
    for (int depth = 1; depth && parser->token.kind != TOKEN_END;) {
        Token token = take(parser);
        depth += token_is_symbol(token, "([{") - token_is_symbol(token, ")]}");
    }
}

/* The one node for that text. */
static const Node *intern(Parser *parser, const char *text, size_t length, Node node)
{
    ARRAY_FOREACH (known, &parser->nodes)
        if ((*known)->length == length && memcmp((*known)->text, text, length) == 0)
            return *known;
    node.text = text;
    node.length = length;
    node.index = parser->nodes.count;
    if (node.index == EXPRESSION_NODE_LIMIT)
        fail(parser);
    return *ARRAY_PUSH(&parser->nodes) = memcpy(arena_alloc(parser->arena, 1, sizeof node), &node, sizeof node);
}

/* The node for the text from `start` up to here. */
static const Node *finish(Parser *parser, const char *start, Node node)
{
    return intern(parser, start, parser->taken > start ? (size_t)(parser->taken - start) : 0, node);
}

static const Node *finish_remote(Parser *parser, const char *start)
{
    return finish(parser, start, (Node){.kind = NODE_REMOTE});
}

/* Labels or strings, with commas between them, and the closing parenthesis. Clears `known` if one is neither a plain
 * label nor a string without escapes. */
static Strings parse_words(Parser *parser, TokenKind kind, bool *known)
{
    AUTO(array_done) Strings words = {0};
    while (parser->token.kind == TOKEN_WORD || parser->token.kind == TOKEN_STRING) {
        Token token = take(parser);
        const char *word = token_unquoted(token, parser->arena);
        *known &= token.kind == kind && (kind == TOKEN_STRING ? !strchr(word, '\\') : token_is_label(word));
        *ARRAY_PUSH(&words) = word;
        if (!accept(parser, ","))
            break;
    }
    expect(parser, ")");
    Strings kept;
    ARRAY_COPY(&kept, &words, parser->arena);
    return kept;
}

static bool parse_grouping(Parser *parser, const char *with, const char *without, Grouping *grouping, bool *known)
{
    bool leaves_out = accept_word(parser, without);
    if (!leaves_out && !accept_word(parser, with))
        return false;
    expect(parser, "(");
    *grouping = (Grouping){parse_words(parser, TOKEN_WORD, known), leaves_out};
    return true;
}

static const Node *parse_expression(Parser *parser, int precedence);

static const struct {
    const char *name;
    NodeKind kind;
    Operator op;
} CALLS[] = {
    {"sum", NODE_AGGREGATE, OP_ADD},
    {"min", NODE_AGGREGATE, OP_MIN},
    {"max", NODE_AGGREGATE, OP_MAX},
    {"count", NODE_AGGREGATE, OP_COUNT},
    {"group", NODE_AGGREGATE, OP_GROUP},
    {"topk", NODE_PICK, OP_MAX},
    {"bottomk", NODE_PICK, OP_MIN},
    {"clamp_max", NODE_ARITHMETIC, OP_MIN},
    {"label_replace", NODE_LABEL_REPLACE, OP_OTHER},
    {"label_join", NODE_LABEL_JOIN, OP_OTHER},
};

static bool are_known_strings(const Node *node)
{
    const char *const *words = node->words.items;
    size_t count = node->words.count;
    if (node->kind == NODE_LABEL_REPLACE)
        return count == 4 && token_is_label(words[0]) && (!*words[2] || token_is_label(words[2])) &&
               relabel_is_known(words[3], words[1]);
    for (size_t i = 0; i < count; i++)
        if (i != 1 && !token_is_label(words[i]))
            return false;
    return count > 2;
}

static bool parse_number(Parser *parser, Node *node)
{
    const Node *number = parse_expression(parser, 0);
    node->number = number->number;
    return number->kind == NODE_NUMBER;
}

/* From within the parenthesis to its end. Returns whether they are known. */
static bool parse_arguments(Parser *parser, Node *node)
{
    bool known = true;
    if (node->kind == NODE_PICK) {
        known = parse_number(parser, node) && node->number == 1;
        expect(parser, ",");
    }
    node->left = parse_expression(parser, 0);
    if (node->kind == NODE_LABEL_REPLACE || node->kind == NODE_LABEL_JOIN) {
        expect(parser, ",");
        node->words = parse_words(parser, TOKEN_STRING, &known);
        return known && are_known_strings(node);
    }
    if (node->kind == NODE_ARITHMETIC) {
        expect(parser, ",");
        known = parse_number(parser, node);
    }
    expect(parser, ")");
    return known;
}

/* Over what the server evaluates anyway, it may as well do what leaves much less to send. */
static bool is_better_remote(const Node *node)
{
    bool total = node->kind == NODE_AGGREGATE && !node->grouping.without && !node->grouping.names.count;
    return node->left->kind == NODE_REMOTE && (total || node->kind == NODE_FILTER);
}

/* The server sends a scalar as a series without labels, but does not match it as one, even after on (). */
static bool is_vector(const Node *node)
{
    if (node->left)
        return true;
    AUTO(buffer_done) Buffer text = {0};
    buffer_append(&text, node->text, node->length);
    return !promql_is_scalar(buffer_text(&text));
}

static const Node *finish_operation(Parser *parser, const char *start, const Node *node, bool known)
{
    known &= node->left && is_vector(node->left) && (!node->right || is_vector(node->right));
    return known && !is_better_remote(node) ? finish(parser, start, *node) : finish_remote(parser, start);
}

/* A metric, a function or an aggregation. */
static const Node *parse_named(Parser *parser)
{
    Token name = take(parser);
    size_t length = (size_t)(name.end - name.start);
    Node node = {.kind = NODE_REMOTE};
    for (size_t i = 0; i < COUNT_OF(CALLS); i++)
        if (strlen(CALLS[i].name) == length && memcmp(CALLS[i].name, name.start, length) == 0)
            node = (Node){CALLS[i].kind, .op = CALLS[i].op};

    bool known = true, grouped = parse_grouping(parser, "by", "without", &node.grouping, &known);
    if (!accept(parser, "(")) {
        if (accept(parser, "{"))
            pass_brackets(parser);
        return finish_remote(parser, name.start);
    }
    if (node.kind == NODE_REMOTE)
        pass_brackets(parser);
    else
        known &= parse_arguments(parser, &node);
    grouped = grouped || parse_grouping(parser, "by", "without", &node.grouping, &known);
    return finish_operation(parser, name.start, &node,
                            known && (!grouped || node.kind == NODE_AGGREGATE || node.kind == NODE_PICK));
}

/* Only decimal numbers: 010 is 8, and 1e-3 is three tokens. */
static const Node *parse_literal(Parser *parser)
{
    Token token = take(parser);
    char *end = NULL;
    double number = strtod(token.start, &end);
    if (end != token.end || !isfinite(number) ||
        (*token.start == '0' && end > token.start + 1 && token.start[1] != '.'))
        fail(parser);
    return finish(parser, token.start, (Node){NODE_NUMBER, .number = number});
}

/* A range, an offset or an @. */
static bool pass_modifier(Parser *parser)
{
    if (accept(parser, "[")) {
        pass_brackets(parser);
        return true;
    }
    if (!accept_word(parser, "offset") && !accept(parser, "@"))
        return false;
    accept(parser, "-");
    if (take(parser).kind != TOKEN_NUMBER)
        fail(parser);
    return true;
}

enum { POWER = 6 };

static const Node *parse_operand(Parser *parser)
{
    const char *start = parser->token.start;
    const Node *node = NULL;
    if (accept(parser, "+-")) {
        parse_expression(parser, POWER);
    } else if (accept(parser, "(")) {
        node = parse_expression(parser, 0);
        expect(parser, ")");
    } else if (accept(parser, "{")) {
        pass_brackets(parser);
    } else if (parser->token.kind == TOKEN_NUMBER) {
        node = parse_literal(parser);
    } else if (parser->token.kind == TOKEN_WORD && !token_is_keyword(parser->token)) {
        node = parse_named(parser);
    } else {
        fail(parser);
    }
    while (pass_modifier(parser))
        node = NULL;
    return node ? node : finish_remote(parser, start);
}

typedef struct {
    const char *text;
    int precedence;
    NodeKind kind;
    Operator op;
} Infix;

static const Infix INFIXES[] = {
    {"or", 1, NODE_SET, OP_OR},
    {"and", 2, NODE_SET, OP_AND},
    {"unless", 2, NODE_SET, OP_UNLESS},
    {"==", 3, NODE_FILTER, OP_EQUAL},
    {"!=", 3, NODE_FILTER, OP_UNEQUAL},
    {"<=", 3, NODE_FILTER, OP_AT_MOST},
    {">=", 3, NODE_FILTER, OP_AT_LEAST},
    {"<", 3, NODE_FILTER, OP_LESS},
    {">", 3, NODE_FILTER, OP_GREATER},
    {"+", 4, NODE_ARITHMETIC, OP_ADD},
    {"-", 4, NODE_ARITHMETIC, OP_SUBTRACT},
    {"*", 5, NODE_ARITHMETIC, OP_MULTIPLY},
    {"/", 5, NODE_ARITHMETIC, OP_DIVIDE},
    {"%", 5, NODE_REMOTE, OP_OTHER},
    {"atan2", 5, NODE_REMOTE, OP_OTHER},
    {"^", POWER, NODE_REMOTE, OP_OTHER},
};

/* Takes the next operator, unless it binds more loosely. */
static const Infix *accept_infix(Parser *parser, int precedence)
{
    Token token = parser->token;
    for (const Infix *infix = INFIXES; infix < INFIXES + COUNT_OF(INFIXES); infix++) {
        if (token.kind == TOKEN_SYMBOL ? !text_after(token.start, infix->text) : !token_is_word(token, infix->text))
            continue;
        if (infix->precedence < precedence)
            break;
        parser->token.end = token.start + strlen(infix->text);
        take(parser);
        return infix;
    }
    return NULL;
}

static bool tests_presence(const Node *node)
{
    return node->kind == NODE_SET && node->op != OP_OR && !node->grouping.without && !node->grouping.names.count;
}

/* Its count, where the server can then send one series in place of all; otherwise the node itself. */
static const Node *presence_of(Parser *parser, const Node *node)
{
    if (parser->failed || (node->kind != NODE_REMOTE && !tests_presence(node)) || text_after(node->text, "count("))
        return node;
    Node counted = *node;
    if (node->left && (counted.left = presence_of(parser, node->left)) == node->left)
        return node;
    const char *text = arena_printf(parser->arena, "count(%.*s)", (int)node->length, node->text);
    return intern(parser, text, strlen(text), counted);
}

/* What follows an operator. Servers differ on arithmetic between vectors that has neither on nor ignoring. */
static const Node *parse_operation(Parser *parser, const char *start, const Node *left, const Infix *infix)
{
    Node node = {infix->kind, infix->op, .left = left, .grouping.without = true};
    bool known = !accept_word(parser, "bool") && infix->kind != NODE_REMOTE;
    bool matched = parse_grouping(parser, "on", "ignoring", &node.grouping, &known);
    if (matched && accept_word(parser, "group_left"))
        node.cardinality = MANY_ON_LEFT;
    else if (matched && accept_word(parser, "group_right"))
        node.cardinality = MANY_ON_RIGHT;
    if (node.cardinality != ONE_TO_ONE && accept(parser, "("))
        node.words = parse_words(parser, TOKEN_WORD, &known);
    ARRAY_FOREACH (copied, &node.words)
        known &= node.grouping.without || !strings_contain(&node.grouping.names, *copied);

    const Node *right = parse_expression(parser, infix->precedence + (infix->precedence < POWER));
    if (node.kind == NODE_SET) {
        node.right = tests_presence(&node) ? presence_of(parser, right) : right;
        known &= node.cardinality == ONE_TO_ONE;
    } else if (node.kind == NODE_ARITHMETIC && matched) {
        node.right = right;
        node.kind = NODE_JOIN;
    } else {
        node.number = right->number;
        known &= right->kind == NODE_NUMBER && !matched;
    }
    return finish_operation(parser, start, &node, known);
}

static const Node *parse_expression(Parser *parser, int precedence)
{
    if (++parser->depth > PROMQL_DEPTH_LIMIT)
        fail(parser);
    const char *start = parser->token.start;
    const Node *node = parse_operand(parser);
    for (const Infix *infix; (infix = accept_infix(parser, precedence));)
        node = parse_operation(parser, start, node, infix);
    parser->depth--;
    return node;
}

const Node *expression_parse(const char *query, Arena *arena)
{
    if (promql_check(query, &(Error){0}) < 0)
        return NULL;
    Parser parser = {arena, token_scan(query), .taken = query};
    const Node *root = parse_expression(&parser, 0);
    array_done(&parser.nodes);
    return parser.failed || parser.token.kind != TOKEN_END ? NULL : root;
}
