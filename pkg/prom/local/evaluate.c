#include "prom/local/evaluate.h"

#include "base/thread.h"
#include "prom/local/operate.h"
#include "prom/selectors.h"

/* Series that the selectors have together. With more than MOST, they would seldom fit into memory. */
enum { FEWEST = 500, MOST = 500000 };

typedef struct {
    Matrix matrix;
    bool ready;
    size_t users; /* the nodes that have yet to use it */
} Slot;

/* Its functions fail with ERROR_TOO_LARGE or ERROR_INVALID where the server may still answer the whole query. */
typedef struct {
    const Prom *prom;
    PromRange range;
    Texts texts;
    size_t held; /* bytes in the matrices that are ready */
    Slot *slots; /* by the nodes' index */
    size_t count;
} Evaluation;

static void evaluation_done(Evaluation *evaluation)
{
    for (size_t i = 0; i < evaluation->count; i++)
        matrix_done(&evaluation->slots[i].matrix);
    free(evaluation->slots);
    texts_done(&evaluation->texts);
}

static void count_user(Evaluation *evaluation, const Node *node)
{
    if (!node || evaluation->slots[node->index].users++)
        return;
    count_user(evaluation, node->left);
    count_user(evaluation, node->right);
}

static void release(Evaluation *evaluation, const Node *node)
{
    Slot *slot = node ? &evaluation->slots[node->index] : NULL;
    if (!slot || --slot->users)
        return;
    if (slot->ready) {
        evaluation->held -= matrix_size(&slot->matrix);
        matrix_done(&slot->matrix);
    } else {
        release(evaluation, node->left);
        release(evaluation, node->right);
    }
}

static int check_memory(const Evaluation *evaluation, const Matrix *growing, Error *error)
{
    if (evaluation->held + evaluation->texts.size + matrix_size(growing) > LOCAL_MEMORY_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "too many series to hold");
    return 0;
}

typedef struct {
    Evaluation *evaluation;
    Matrix *matrix;
} Fetch;

static int on_series(void *context, const PromSeries *series, Error *error)
{
    const Fetch *fetch = context;
    Evaluation *evaluation = fetch->evaluation;
    if (!matrix_add_series(fetch->matrix, series, evaluation->range.first, evaluation->range.step, &evaluation->texts))
        return error_set(error, ERROR_INVALID, "a series that only the server can work with");
    return check_memory(evaluation, fetch->matrix, error);
}

static int fetch(Evaluation *evaluation, const Node *node, Matrix *matrix, Error *error)
{
    AUTO(buffer_done) Buffer query = {0};
    buffer_append(&query, node->text, node->length);
    PromRange range = evaluation->range;
    range.query = query.data;
    matrix_done(matrix);
    if (prom_query_range(evaluation->prom, range, on_series, &(Fetch){evaluation, matrix}, error) < 0)
        return -1;
    return matrix_settle(matrix) ? 0 : error_set(error, ERROR_INVALID, "two series with the same labels");
}

static const Matrix *evaluate(Evaluation *evaluation, const Node *node, Error *error);

/* Only `or` gives something where its left side has nothing, so otherwise the right one is not even asked for. */
static int compute(Evaluation *evaluation, const Node *node, Matrix *matrix, Error *error)
{
    const Matrix *left = node->left ? evaluate(evaluation, node->left, error) : NULL, *right = NULL;
    if (node->left && !left)
        return -1;
    if (left && !left->rows.count && !(node->kind == NODE_SET && node->op == OP_OR))
        return 0;
    if (node->right && !(right = evaluate(evaluation, node->right, error)))
        return -1;
    if (stop_requested())
        return error_set(error, ERROR_CANCELLED, "stopping");
    bool done = node_operate(node, left, right, &evaluation->texts, matrix);
    if (check_memory(evaluation, matrix, error) < 0)
        return -1;
    return done ? 0 : fetch(evaluation, node, matrix, error);
}

static const Matrix *evaluate(Evaluation *evaluation, const Node *node, Error *error)
{
    Slot *slot = &evaluation->slots[node->index];
    if (slot->ready)
        return &slot->matrix;
    slot->matrix.steps = (size_t)((evaluation->range.last - evaluation->range.first) / evaluation->range.step + 1);
    slot->matrix.limit = LOCAL_MEMORY_LIMIT;
    if (compute(evaluation, node, &slot->matrix, error) < 0)
        return NULL;
    slot->ready = true;
    evaluation->held += matrix_size(&slot->matrix);
    release(evaluation, node->left);
    release(evaluation, node->right);
    return &slot->matrix;
}

static int deliver(const Matrix *matrix, PromRange range, PromVisit *visit, void *context, Error *error)
{
    AUTO(prom_series_done) PromSeries series = {0};
    ARRAY_FOREACH (row, &matrix->rows) {
        AUTO(arena_done) Arena arena = {0};
        matrix_series(matrix, row, range.first, range.step, &arena, &series);
        if (visit(context, &series, error) < 0)
            return -1;
    }
    return 0;
}

static const Node *parse_if_local(const char *query, Arena *arena)
{
    const Node *root = expression_parse(query, arena);
    return root && root->left ? root : NULL;
}

int prom_query_locally(const Prom *prom, PromRange range, PromVisit *visit, void *context, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    const Node *root = parse_if_local(range.query, &arena);
    if (root) {
        AUTO(evaluation_done)
        Evaluation evaluation = {prom, range, .slots = xcalloc(root->index + 1, sizeof(Slot)),
                                 .count = root->index + 1};
        count_user(&evaluation, root);
        const Matrix *matrix = evaluate(&evaluation, root, error);
        if (matrix)
            return deliver(matrix, range, visit, context, error);
        if (error->kind != ERROR_TOO_LARGE && error->kind != ERROR_INVALID)
            return -1;
    }
    return prom_query_range(prom, range, visit, context, error);
}

int prom_locally_pays(const Prom *prom, PromRange range, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings distinct = {0};
    Selectors selectors = parse_if_local(range.query, &arena) ? selectors_of(range.query, &arena) : (Selectors){0};
    ARRAY_FOREACH (selector, &selectors) {
        const char *text = arena_strndup(&arena, range.query + selector->start, selector->end - selector->start);
        strings_add_once(&distinct, text);
    }
    int64_t series = distinct.count ? prom_count_series(prom, distinct.items, distinct.count, range, error) : 0;
    return series < 0 ? -1 : series >= FEWEST && series <= MOST;
}
