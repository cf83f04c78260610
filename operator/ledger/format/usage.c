#include "ledger/format/usage.h"

#include <string.h>

#include "base/text.h"

static const char *const PHASE_NAMES[] = {"Pending", "Billed", "Partial", "NoData", "Failed"};

const Attributes NO_ATTRIBUTES = {"", "", "", "", "", ""};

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

void attributes_spell(const Attributes *attributes, Buffer *out)
{
    const char *const fields[] = {attributes->pod,      attributes->device, attributes->node,
                                  attributes->workload, attributes->labels, attributes->sources};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_append(out, fields[i], strlen(fields[i]) + 1);
}

bool account_is_idle(const Account *account)
{
    return text_equal(account->namespace, IDLE) && text_equal(account->project, IDLE);
}

bool account_has_namespace(const Account *account)
{
    return *account->namespace && !text_equal(account->namespace, UNATTRIBUTED) && !account_is_idle(account);
}

int account_compare(const Account *left, const Account *right)
{
    int order = compare_text(left->project, right->project);
    order = order ? order : compare_text(left->namespace, right->namespace);
    order = order ? order : compare_text(left->labels, right->labels);
    return order ? order : compare_text(text_or(left->dimensions, ""), text_or(right->dimensions, ""));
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

Attributes *usage_attributes(Usage *usage, Resource *resource)
{
    if (!resource->attributes) {
        resource->attributes = arena_alloc(&usage->arena, 1, sizeof(Attributes));
        *resource->attributes = NO_ATTRIBUTES;
    }
    return resource->attributes;
}

/* A clause may quote so many bytes of a name, and cut a character. PostgreSQL would refuse the hour for that. */
static const char *with_clause(const char *text, const char *given, Arena *arena)
{
    const size_t size = strlen(given) + sizeof "...";
    AUTO(freep) char *clause = xcalloc(size, 1);
    text_copy(clause, size, given);
    text = text_or(text, "");
    return !*clause || strstr(text, clause) ? text : arena_printf(arena, "%s%s%s", text, *text ? "; " : "", clause);
}

void usage_note(Usage *usage, const char *clause)
{
    usage->note = with_clause(usage->note, clause, &usage->arena);
}

void usage_miss(Usage *usage, const char *clause)
{
    usage->coverage.missing = with_clause(usage->coverage.missing, clause, &usage->arena);
}

void usage_done(Usage *usage)
{
    array_done(&usage->resources);
    arena_done(&usage->arena);
    *usage = (Usage){0};
}
