/* Private to pkg/prom: follows a query's tokens, to tell the operands that can matter only if an earlier one has
 * series. Every binary operator but `or` gives nothing when its left side is empty, whatever their precedence. Pure. */
#pragma once

#include "base/array.h"
#include "prom/token.h"

/* What an expression gives when its leading selectors have no sample. From best to worst. */
typedef enum { YIELD_UNKNOWN, YIELD_NOTHING, YIELD_ANYTHING } Yield;

/* The inside of a pair of parentheses, or the whole query. */
typedef struct {
    Yield before;  /* of the arguments and the sides of `or` that have ended */
    Yield present; /* of the first operand since */
    bool after_or;
    bool follows; /* it lies in an operand that does */
} OperandGroup;

/* The zero value is at the start of a query. */
typedef struct {
    OperandGroup inner;
    ARRAY(OperandGroup) outer;
} Operands;

/* Takes a token that is no part of a selector. */
void operands_pass(Operands *operands, Token token);
/* Takes an operand: a selector, or the name of a function that needs no series to give one. */
void operands_add(Operands *operands, Yield yield);
/* Does the next operand follow one that gives nothing? Otherwise it leads. */
bool operands_follow(const Operands *operands);
/* Of the whole query, at its end. */
Yield operands_yield(const Operands *operands);
void operands_done(Operands *operands);
