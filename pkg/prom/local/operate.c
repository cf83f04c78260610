#include "prom/local/operate.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "prom/local/relabel.h"

#define NAME "__name__"
#define EXACT_INTEGERS 0x1p53

/* One operation under way. */
typedef struct {
    const Node *node;
    Texts *texts;
    Matrix *out;
    size_t steps;
    Arena arena;
    Pairs labels;   /* scratch */
    double *points; /* likewise */
} Work;

static void work_done(Work *work)
{
    array_done(&work->labels);
    arena_done(&work->arena);
}

static double *new_points(Work *work)
{
    return arena_alloc(&work->arena, work->steps, sizeof(double));
}

static void fill(const Work *work, double *points, double value)
{
    for (size_t i = 0; i < work->steps; i++)
        points[i] = value;
}

static void take_labels(Work *work, const Pairs *labels, bool with_name)
{
    work->labels.count = 0;
    ARRAY_FOREACH (label, labels)
        if (with_name || strcmp(label->name, NAME) != 0)
            *ARRAY_PUSH(&work->labels) = *label;
}

/* An empty value removes the label. */
static void set_label(Work *work, const char *name, const char *value)
{
    Pairs *labels = &work->labels;
    size_t at = 0;
    while (at < labels->count && strcmp(labels->items[at].name, name) < 0)
        at++;
    bool present = at < labels->count && strcmp(labels->items[at].name, name) == 0;
    if (text_empty(value)) {
        if (present)
            memmove(&labels->items[at], &labels->items[at + 1], (--labels->count - at) * sizeof(Pair));
        return;
    }
    if (!present) {
        ARRAY_PUSH(labels);
        memmove(&labels->items[at + 1], &labels->items[at], (labels->count - 1 - at) * sizeof(Pair));
    }
    labels->items[at] = (Pair){name, value};
}

/* A row, and those of its labels that the node groups or matches by. */
typedef struct {
    Pairs key;
    const Row *row;
} Member;

/* In the order of their keys, so that a group is a stretch of them. */
typedef struct {
    const Matrix *matrix;
    const Member *first, *end;
} Members;

static int compare_members(const void *left, const void *right)
{
    return row_labels_compare(&((const Member *)left)->key, &((const Member *)right)->key);
}

static Members members_of(Work *work, const Matrix *matrix)
{
    const Grouping *grouping = &work->node->grouping;
    Member *members = arena_alloc(&work->arena, matrix->rows.count, sizeof *members), *member = members;
    ARRAY_FOREACH (row, &matrix->rows) {
        size_t most = grouping->without ? row->labels.count : grouping->names.count;
        Pairs key = {.items = arena_alloc(&work->arena, most, sizeof(Pair))};
        ARRAY_FOREACH (label, &row->labels)
            if (strings_contain(&grouping->names, label->name) != grouping->without && strcmp(label->name, NAME) != 0)
                key.items[key.count++] = *label;
        *member++ = (Member){key, row};
    }
    array_sort(members, matrix->rows.count, sizeof *members, compare_members);
    return (Members){matrix, members, member};
}

/* Takes those with the key, and drops any before them. */
static Members take_group(Members *rest, const Pairs *key)
{
    while (rest->first < rest->end && row_labels_compare(&rest->first->key, key) < 0)
        rest->first++;
    Members group = *rest;
    while (rest->first < rest->end && row_labels_compare(&rest->first->key, key) == 0)
        rest->first++;
    group.end = rest->first;
    return group;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is a declared name
#define MEMBERS_FOREACH(member, members) for (const Member *member = (members).first; member < (members).end; member++)

/* Sets `counts` to the members that have a point at each step. */
static void count_points(Work *work, Members group, double *counts)
{
    fill(work, counts, 0);
    MEMBERS_FOREACH (member, group) {
        matrix_points(group.matrix, member->row, work->points);
        for (size_t i = 0; i < work->steps; i++)
            counts[i] += !isnan(work->points[i]);
    }
}

/* Adds the points of `from` at which `others` has a match, or those at which it has none. */
static void add_matching(Work *work, Members from, Members others, bool matched)
{
    double *counts = new_points(work);
    while (from.first < from.end) {
        Members group = take_group(&from, &from.first->key);
        count_points(work, take_group(&others, &group.first->key), counts);
        MEMBERS_FOREACH (member, group) {
            matrix_points(group.matrix, member->row, work->points);
            for (size_t i = 0; i < work->steps; i++)
                work->points[i] = (counts[i] > 0) == matched ? work->points[i] : NAN;
            matrix_add(work->out, &member->row->labels, work->points);
        }
    }
}

static void add_all(Work *work, const Matrix *matrix)
{
    ARRAY_FOREACH (row, &matrix->rows) {
        matrix_points(matrix, row, work->points);
        matrix_add(work->out, &row->labels, work->points);
    }
}

static void combine_sets(Work *work, const Matrix *left, const Matrix *right)
{
    Operator op = work->node->op;
    if (op == OP_OR || (op == OP_UNLESS && !right->rows.count))
        add_all(work, left);
    if (right->rows.count && op == OP_OR)
        add_matching(work, members_of(work, right), members_of(work, left), false);
    else if (right->rows.count)
        add_matching(work, members_of(work, left), members_of(work, right), op == OP_AND);
}

/* Of two points that are there. A comparison gives the left one, or NAN. */
static double calculate(Operator op, double left, double right)
{
    switch (op) {
    case OP_EQUAL:
        return left == right ? left : NAN;
    case OP_UNEQUAL:
        return left != right ? left : NAN;
    case OP_AT_MOST:
        return left <= right ? left : NAN;
    case OP_AT_LEAST:
        return left >= right ? left : NAN;
    case OP_LESS:
        return left < right ? left : NAN;
    case OP_GREATER:
        return left > right ? left : NAN;
    case OP_ADD:
        return left + right;
    case OP_SUBTRACT:
        return left - right;
    case OP_MULTIPLY:
        return left * right;
    case OP_DIVIDE:
        return left / right;
    case OP_MIN:
        return left < right ? left : right;
    case OP_MAX:
        return left > right ? left : right;
    default:
        return 1;
    }
}

static bool apply_number(Work *work, const Matrix *matrix)
{
    bool filters = work->node->kind == NODE_FILTER;
    ARRAY_FOREACH (row, &matrix->rows) {
        matrix_points(matrix, row, work->points);
        for (double *point = work->points; point < work->points + work->steps; point++) {
            if (isnan(*point))
                continue;
            *point = calculate(work->node->op, *point, work->node->number);
            if (!filters && !isfinite(*point))
                return false;
        }
        take_labels(work, &row->labels, filters);
        matrix_add(work->out, &work->labels, work->points);
    }
    return true;
}

/* `others` are the points of `one`. */
static bool join_pair(Work *work, const Matrix *matrix, const Member *many, const Row *one, const double *others)
{
    const Node *node = work->node;
    matrix_points(matrix, many->row, work->points);
    for (size_t i = 0; i < work->steps; i++) {
        double own = work->points[i];
        work->points[i] = node->cardinality == MANY_ON_RIGHT ? calculate(node->op, others[i], own)
                                                             : calculate(node->op, own, others[i]);
        if (!isfinite(work->points[i]) && !isnan(own) && !isnan(others[i]))
            return false;
    }
    take_labels(work, node->cardinality == ONE_TO_ONE ? &many->key : &many->row->labels, false);
    ARRAY_FOREACH (name, &node->words)
        set_label(work, *name, pairs_get(&one->labels, *name));
    matrix_add(work->out, &work->labels, work->points);
    return true;
}

static bool is_one_at_a_time(Work *work, Members members)
{
    double *counts = new_points(work);
    while (members.first < members.end) {
        count_points(work, take_group(&members, &members.first->key), counts);
        for (size_t i = 0; i < work->steps; i++)
            if (counts[i] > 1)
                return false;
    }
    return true;
}

/* Several matches in a join of one to one give rows with the same labels, which matrix_settle() refuses. */
static bool join(Work *work, const Matrix *many_matrix, const Matrix *one_matrix)
{
    Members manies = members_of(work, many_matrix), ones = members_of(work, one_matrix);
    if (!is_one_at_a_time(work, ones))
        return false;
    double *others = new_points(work);
    while (manies.first < manies.end) {
        Members group = take_group(&manies, &manies.first->key), matches = take_group(&ones, &group.first->key);
        MEMBERS_FOREACH (one, matches) {
            matrix_points(one_matrix, one->row, others);
            MEMBERS_FOREACH (many, group)
                if (!join_pair(work, many_matrix, many, one->row, others))
                    return false;
        }
    }
    return true;
}

/* Sets `results` to the members' points, folded by the node's operator. */
static void fold(Work *work, Members group, double *results)
{
    Operator op = work->node->op;
    fill(work, results, NAN);
    MEMBERS_FOREACH (member, group) {
        matrix_points(group.matrix, member->row, work->points);
        for (size_t i = 0; i < work->steps; i++) {
            double point = op == OP_COUNT || op == OP_GROUP ? 1 : work->points[i];
            if (!isnan(work->points[i]))
                results[i] = isnan(results[i]) ? point : calculate(op == OP_COUNT ? OP_ADD : op, results[i], point);
        }
    }
}

/* Servers add in different orders, and some make up for rounding. That cannot show in two terms, or in whole numbers
 * that are small enough never to be rounded. */
static bool adds_up_alike(Work *work, Members group, const double *sums, double *counts)
{
    double terms = (double)(group.end - group.first);
    if (terms == 1)
        return true;
    count_points(work, group, counts);
    MEMBERS_FOREACH (member, group) {
        matrix_points(group.matrix, member->row, work->points);
        for (size_t i = 0; i < work->steps; i++) {
            double point = work->points[i];
            bool whole = isnan(point) || (point == trunc(point) && fabs(point) * terms < EXACT_INTEGERS);
            if (isinf(sums[i]) || (counts[i] > 2 && !whole))
                return false;
        }
    }
    return true;
}

static bool aggregate(Work *work, const Matrix *matrix)
{
    double *results = new_points(work), *counts = new_points(work);
    for (Members rest = members_of(work, matrix); rest.first < rest.end;) {
        Members group = take_group(&rest, &rest.first->key);
        fold(work, group, results);
        if (work->node->op == OP_ADD && !adds_up_alike(work, group, results, counts))
            return false;
        matrix_add(work->out, &group.first->key, results);
    }
    return true;
}

/* Only the server knows how it breaks a tie. */
static bool pick(Work *work, const Matrix *matrix)
{
    double *best = new_points(work), *picked = new_points(work);
    for (Members rest = members_of(work, matrix); rest.first < rest.end;) {
        Members group = take_group(&rest, &rest.first->key);
        fold(work, group, best);
        fill(work, picked, 0);
        MEMBERS_FOREACH (member, group) {
            matrix_points(matrix, member->row, work->points);
            for (size_t i = 0; i < work->steps; i++) {
                if (work->points[i] != best[i])
                    work->points[i] = NAN;
                else if (++picked[i] > 1)
                    return false;
            }
            matrix_add(work->out, &member->row->labels, work->points);
        }
    }
    return true;
}

/* A NULL value leaves the row as it is. */
static void add_labelled(Work *work, const Matrix *matrix, const Row *row, const char *value)
{
    if (value) {
        take_labels(work, &row->labels, true);
        set_label(work, work->node->words.items[0], value);
    }
    matrix_points(matrix, row, work->points);
    matrix_add(work->out, value ? &work->labels : &row->labels, work->points);
}

static bool replace_label(Work *work, const Matrix *matrix)
{
    const char *const *words = work->node->words.items, *previous = NULL, *replaced = NULL;
    AUTO(buffer_done) Buffer text = {0};
    AUTO(relabel_done) Relabel relabel;
    relabel_init(&relabel, words[3], words[1]);
    ARRAY_FOREACH (row, &matrix->rows) {
        const char *value = text_or(pairs_get(&row->labels, words[2]), "");
        if (value != previous) {
            buffer_truncate(&text, 0);
            RelabelOutcome outcome = relabel_apply(&relabel, previous = value, &text);
            if (outcome == RELABEL_UNSURE)
                return false;
            replaced = outcome == RELABEL_MATCH ? texts_keep(work->texts, buffer_text(&text)) : NULL;
        }
        add_labelled(work, matrix, row, replaced);
    }
    return true;
}

static void join_labels(Work *work, const Matrix *matrix)
{
    const Strings *words = &work->node->words;
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (row, &matrix->rows) {
        buffer_truncate(&text, 0);
        for (size_t i = 2; i < words->count; i++) {
            buffer_add(&text, i > 2 ? words->items[1] : "");
            buffer_add(&text, text_or(pairs_get(&row->labels, words->items[i]), ""));
        }
        add_labelled(work, matrix, row, texts_keep(work->texts, buffer_text(&text)));
    }
}

static bool add_rows(Work *work, const Matrix *left, const Matrix *right)
{
    switch (work->node->kind) {
    case NODE_SET:
        combine_sets(work, left, right);
        return true;
    case NODE_JOIN:
        return work->node->cardinality == MANY_ON_RIGHT ? join(work, right, left) : join(work, left, right);
    case NODE_ARITHMETIC:
    case NODE_FILTER:
        return apply_number(work, left);
    case NODE_AGGREGATE:
        return aggregate(work, left);
    case NODE_PICK:
        return pick(work, left);
    case NODE_LABEL_REPLACE:
        return replace_label(work, left);
    case NODE_LABEL_JOIN:
        join_labels(work, left);
        return true;
    default:
        return false;
    }
}

bool node_operate(const Node *node, const Matrix *left, const Matrix *right, Texts *texts, Matrix *out)
{
    AUTO(work_done) Work work = {node, texts, out, .steps = out->steps};
    work.points = new_points(&work);
    return add_rows(&work, left, right) && matrix_settle(out);
}
