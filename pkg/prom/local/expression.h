/* A query as a graph of the operations that can be done here, on top of those that are left to the server. Text that
 * occurs several times is one node. Pure. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

enum { EXPRESSION_NODE_LIMIT = 1000 };

typedef enum {
    NODE_REMOTE, /* a selector, a function, or anything else that only the server evaluates */
    NODE_NUMBER,
    NODE_SET,        /* and, or, unless */
    NODE_JOIN,       /* + - * / between vectors, with on or ignoring */
    NODE_ARITHMETIC, /* + - * / and clamp_max, with a number on the right */
    NODE_FILTER,     /* a comparison, with a number on the right */
    NODE_AGGREGATE,  /* sum, min, max, count, group */
    NODE_PICK,       /* topk and bottomk of 1 */
    NODE_LABEL_REPLACE,
    NODE_LABEL_JOIN,
} NodeKind;

typedef enum {
    OP_OR,
    OP_AND,
    OP_UNLESS,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_LESS,
    OP_GREATER,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
    OP_COUNT,
    OP_GROUP,
    OP_OTHER,
} Operator;

/* by (...) and on (...), or without (...) and ignoring (...). */
typedef struct {
    Strings names;
    bool without;
} Grouping;

typedef struct Node {
    NodeKind kind;
    Operator op;
    const char *text; /* not terminated; it may lie within the query */
    size_t length, index;
    const struct Node *left, *right; /* the operands that are vectors */
    double number;
    Grouping grouping;
    enum { ONE_TO_ONE, MANY_ON_LEFT, MANY_ON_RIGHT } cardinality;
    Strings words; /* the labels of group_left or group_right; the strings that a function is given */
} Node;

/* The root, in the arena, with an `index` above those of its operands and below the limit. NULL if the query has syntax
 * that is not known here, or too many nodes. */
const Node *expression_parse(const char *query, Arena *arena);
