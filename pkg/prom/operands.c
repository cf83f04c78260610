#include "prom/operands.h"

/* In MetricsQL, a number that stands beside `or` is a series. */
static Yield yield_of(const OperandGroup *group, bool beside_or)
{
    Yield last = beside_or && group->present == YIELD_UNKNOWN ? YIELD_ANYTHING : group->present;
    return last > group->before ? last : group->before;
}

void operands_pass(Operands *operands, Token token)
{
    OperandGroup *group = &operands->inner;
    bool is_or = token_is_word(token, "or");
    if (is_or || token_is_symbol(token, ",")) {
        *group = (OperandGroup){yield_of(group, is_or || group->after_or), YIELD_UNKNOWN, is_or, group->follows};
    } else if (token_is_symbol(token, "(")) {
        *ARRAY_PUSH(&operands->outer) = *group;
        *group = (OperandGroup){.follows = operands_follow(operands)};
    } else if (token_is_symbol(token, ")") && operands->outer.count) {
        Yield yield = yield_of(group, group->after_or);
        *group = operands->outer.items[--operands->outer.count];
        operands_add(operands, yield);
    }
}

void operands_add(Operands *operands, Yield yield)
{
    if (operands->inner.present == YIELD_UNKNOWN)
        operands->inner.present = yield;
}

bool operands_follow(const Operands *operands)
{
    return operands->inner.follows || operands->inner.present == YIELD_NOTHING;
}

Yield operands_yield(const Operands *operands)
{
    return yield_of(&operands->inner, true);
}

void operands_done(Operands *operands)
{
    array_done(&operands->outer);
}
