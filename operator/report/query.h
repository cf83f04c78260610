/* What a report is asked for, parsed from the words of the command line. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "report/sheet.h"

typedef enum {
    /* Those of an hour. */
    COLUMN_MONTH,
    COLUMN_DAY,
    COLUMN_HOUR,
    COLUMN_MODEL,
    COLUMN_CLUSTER,
    COLUMN_ITEM,
    COLUMN_METHOD,
    /* Those of a subtotal. */
    COLUMN_PROJECT,
    COLUMN_NAMESPACE,
    COLUMN_PRICE,
    COLUMN_LABEL,
    COLUMN_DIMENSION,
    /* Those of a line. */
    COLUMN_NAME,
    /* Those of its attributes. */
    COLUMN_POD,
    COLUMN_NODE,
    COLUMN_DEVICE,
    COLUMN_WORKLOAD,
} ColumnKind;

typedef struct {
    ColumnKind kind;
    const char *title; /* "namespace", "label:modelName" */
} Column;

/* A column must have one of the values, or contain one of the parts. */
typedef struct {
    Column column;
    Strings values;
    Strings parts; /* in lower case; that of the column's ASCII letters is ignored */
    bool searches; /* its column is the name, and the pod or the workload will do as well */
} Condition;

bool condition_admits(const Condition *condition, const char *value);

/* One end of the range. The zero value is open. */
typedef struct {
    int64_t moment;
    bool local; /* a bare date, given as its midnight in UTC: it begins in the zone of each hour's model */
} Bound;

/* What the asker may see. The zero value is everything. */
typedef struct {
    const char *cluster;   /* only this one, which its operator meters, under its present and former names */
    const Map *namespaces; /* only these, each a Resident of that cluster, and not what their predecessors owed */
    const Map *rights;     /* besides, on every cluster, the charges that bear one of these names (rights.h) */
} Scope;

/* The zero value is everything, in one row. */
typedef struct {
    Arena arena;
    Bound from, to;
    ARRAY(Column) by;
    ARRAY(Condition) where;
    bool lines, revisions, efficiency;
    Order order;
    SheetFormat format;
    bool focus;         /* FinOps FOCUS, whose format is SHEET_CSV */
    const char *issuer; /* of a FOCUS export */

    /* These are not parsed: whoever runs the query sets them. */
    Scope scope;
    Page page;
    size_t group_limit;               /* past this many rows at once it fails with ERROR_TOO_LARGE; 0 for no limit */
    bool (*cancelled)(void *context); /* optional; asked at each hour */
    void *cancel_context;
} ReportQuery;

/* The words as they were typed. Absent is NULL or "". */
typedef struct {
    const char *month, *from, *to, *by, *format, *issuer, *search, *sort;
    Strings where; /* COLUMN=VALUE or COLUMN~TEXT */
    bool lines, revisions, efficiency;
    bool flags; /* they are flags, so an error says --from and not from */
} ReportWords;

#define DEFAULT_ISSUER "Kubernetes platform"

#define COLUMN_LIST                                                                                                  \
    "month, day, hour, model, cluster, project, namespace, item, method, name, price, pod, node, device, workload, " \
    "label:KEY and dim:NAME"

enum { QUERY_COLUMN_LIMIT = 32 };

/* The query keeps no reference to the words. Call report_query_done() whether or not it succeeds. */
int report_query_parse(const ReportWords *words, ReportQuery *query, Error *error);
/* Adds what `--where TITLE=VALUE` would. */
int report_query_select(ReportQuery *query, const char *title, const char *value, Error *error);
bool report_query_groups_by(const ReportQuery *query, ColumnKind kind);
/* Does it sum by, or have a condition on, a column of this kind or a later one? */
bool report_query_sums_from(const ReportQuery *query, ColumnKind kind);
bool report_query_selects_from(const ReportQuery *query, ColumnKind kind);
/* Do its rows, or what it selects, depend on single lines? */
bool report_query_needs_lines(const ReportQuery *query);
const Condition *report_query_condition(const ReportQuery *query, ColumnKind kind);
/* Is the value among those of its condition on a column of this kind, if it has one? */
bool report_query_admits(const ReportQuery *query, ColumnKind kind, const char *value);
void report_query_done(ReportQuery *query);

/* For a page. Leaves `count` alone if the text is absent. `name` is what an error calls it. */
int count_parse(const char *name, const char *text, int64_t least, int64_t most, int64_t *count, Error *error);
/* False if there is no column of this title, which `column` refers to. */
bool column_find(const char *title, Column *column);
/* The name of the label or dimension, for those kinds. */
const char *column_key(const Column *column);
