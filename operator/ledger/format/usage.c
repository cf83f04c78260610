#include "ledger/format/usage.h"

#include <string.h>

#include "base/text.h"

static const char *const PHASE_NAMES[] = {"Pending", "Billed", "Partial", "NoData", "Failed"};

const char *phase_name(Phase phase)
{
    return PHASE_NAMES[phase];
}

Phase phase_named(const char *name)
{
    int index = text_index(name, PHASE_NAMES, COUNT_OF(PHASE_NAMES));
    return index < 0 ? PHASE_PENDING : (Phase)index;
}

static int compare_text(const char *left, const char *right)
{
    return left == right ? 0 : strcmp(left, right);
}

int account_compare(const Account *left, const Account *right)
{
    int order = compare_text(left->project, right->project);
    order = order ? order : compare_text(left->namespace, right->namespace);
    return order ? order : compare_text(left->labels, right->labels);
}

static int compare_resources(const void *left_pointer, const void *right_pointer)
{
    const Resource *left = left_pointer, *right = right_pointer;
    int order = account_compare(&left->account, &right->account);
    return order ? order : strcmp(left->name, right->name);
}

void usage_sort(Usage *usage)
{
    ARRAY_SORT(&usage->resources, compare_resources);
}

void usage_done(Usage *usage)
{
    array_done(&usage->resources);
    arena_done(&usage->arena);
    *usage = (Usage){0};
}
