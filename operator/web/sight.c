#include "web/sight.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "billing/attribute/namespaces.h"
#include "report/rights.h"
#include "report/roster.h"

/* Results that are stored while the reviews are under way may bring new names. */
enum { MOST_PASSES = 3 };
/* How far before an incomplete hour of another cluster to look for whose charges it may lack. */
enum { GAP_LOOK_BACK = 31 * DAY };

typedef struct {
    Visitor *visitor;
    Ledger *ledger;
    const ReportQuery *query;
    Roster roster;
    Map by_bills; /* namespaces whose Bills show them all the roster's own hours */
    Buffer scratch;
} Search;

static void search_done(Search *search)
{
    roster_done(&search->roster);
    map_done(&search->by_bills);
    buffer_done(&search->scratch);
}

static const char *cluster_of(const Visitor *visitor)
{
    return visitor->gate->environment->settings->cluster_name;
}

static int find_those_by_bills(Search *search, Error *error)
{
    const Map *namespaces = &search->visitor->namespaces;
    ledger_begin(search->ledger, LEDGER_READ);
    AUTO(namespace_histories_done)
    NamespaceHistories histories = ledger_namespace_histories(search->ledger, search->roster.cluster, namespaces);
    map_done(&search->by_bills);
    MAP_FOREACH (namespace, namespaces) {
        const NamespaceHistory *history = namespace_history(&histories, namespace->key);
        bool shows = true;
        ARRAY_FOREACH (hour, &search->roster.own_hours)
            shows = shows && history_shows(history, *hour, namespace->value);
        if (shows)
            map_entry(&search->by_bills, namespace->key);
    }
    return ledger_end(search->ledger, error);
}

static int ask_bills(Search *search, const Map *namespaces, Error *error)
{
    return visitor_ask_namespaces(search->visitor, namespaces, error) < 0 ? -1 : find_those_by_bills(search, error);
}

/* Asks about the values that the condition names. Returns 1 if they may see all that it selects, 0 if not, or -1. */
static int ask_condition(Search *search, const Condition *condition, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(map_done) Map namespaces = {0};
    AUTO(map_done) Map names = {0};
    bool of_namespaces = condition->column.kind == COLUMN_NAMESPACE, whole = true;
    ARRAY_FOREACH (value, &condition->values)
        if (of_namespaces)
            map_entry(&namespaces, *value);
    if (of_namespaces && ask_bills(search, &namespaces, error) < 0)
        return -1;
    ARRAY_FOREACH (value, &condition->values) {
        const char *name = right_name(condition->column.title, *value, &arena);
        whole &= name != NULL;
        if (name && !(of_namespaces && !search->roster.has_foreign_hours && map_has(&search->by_bills, *value)))
            map_entry(&names, name);
    }
    if (visitor_ask_rights(search->visitor, &names, error) < 0)
        return -1;
    MAP_FOREACH (name, &names)
        whole &= map_has(&search->visitor->rights, name->key);
    return whole;
}

static bool is_granted(const Visitor *visitor, const Charged *charged, Buffer *scratch)
{
    return rights_cover(&visitor->rights, &charged->account, &charged->dimensions, scratch);
}

/* What has yet to be asked about the accounts that they cannot see yet. */
typedef struct {
    Arena arena;
    Map bills;     /* namespaces */
    Map by_column; /* a Map of names for each */
} Unasked;

static void unasked_done(Unasked *unasked)
{
    MAP_FOREACH (column, &unasked->by_column)
        map_done(column->value);
    map_done_values(&unasked->by_column);
    map_done(&unasked->bills);
    arena_done(&unasked->arena);
}

static void add_unasked(Unasked *unasked, const Visitor *visitor, const Charged *charged)
{
    const char *namespace = charged->account.namespace;
    if (charged->own && !map_has(&visitor->asked_namespaces, namespace))
        map_entry(&unasked->bills, namespace);
    AUTO(array_done) Strings names = {0};
    rights_of_account(&charged->account, &charged->dimensions, &unasked->arena, &names);
    ARRAY_FOREACH (name, &names) {
        if (map_has(&visitor->asked_rights, *name))
            continue;
        const char *column = arena_strndup(&unasked->arena, *name, strcspn(*name, "="));
        map_entry(map_value(&unasked->by_column, column, sizeof(Map)), *name);
    }
}

/* Asks the smallest set of questions that is left, as each yes spares others. Returns 1, 0 if none is left, or -1. */
static int ask_round(Search *search, Error *error)
{
    Visitor *visitor = search->visitor;
    AUTO(unasked_done) Unasked unasked = {0};
    MAP_FOREACH (entry, &search->roster.accounts) {
        const Charged *charged = entry->value;
        if ((charged->foreign || !map_has(&search->by_bills, charged->account.namespace)) &&
            !is_granted(visitor, charged, &search->scratch))
            add_unasked(&unasked, visitor, charged);
    }
    const Map *fewest = NULL;
    MAP_FOREACH (column, &unasked.by_column)
        fewest = !fewest || map_count(column->value) < map_count(fewest) ? column->value : fewest;
    /* Where their rules can be listed, names cost next to nothing. */
    bool names_are_cheap = visitor->token && visitor->rules != RULES_UNKNOWN;
    size_t bills = map_count(&unasked.bills);
    if (bills && (!fewest || (!names_are_cheap && bills <= map_count(fewest))))
        return ask_bills(search, &unasked.bills, error) < 0 ? -1 : 1;
    return !fewest ? 0 : visitor_ask_rights(visitor, fewest, error) < 0 ? -1 : 1;
}

static int ask_about_hours(Search *search, Error *error)
{
    int outcome = search->roster.only_foreign && !search->roster.has_foreign_hours;
    ARRAY_FOREACH (condition, &search->query->where)
        if (!outcome && condition_names_rights(condition))
            outcome = ask_condition(search, condition, error);
    if (outcome)
        return outcome < 0 ? -1 : 0;
    if (roster_take_accounts(&search->roster, search->ledger, search->query, error) < 0 ||
        find_those_by_bills(search, error) < 0)
        return -1;
    do
        outcome = ask_round(search, error);
    while (outcome > 0);
    return outcome;
}

static int run_search(Search *search, Error *error)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        int news = roster_take_hours(&search->roster, search->ledger, search->query, clock_now(), error);
        if (news <= 0)
            return news;
        if (ask_about_hours(search, error) < 0)
            return -1;
    }
    return 0;
}

/* Other clusters' hours count only for someone who has a right there. But an hour that could not be billed names
 * nobody, and whoever's charges it lacks must still be told. */
static int search_before_gap(Visitor *visitor, Ledger *ledger, const ReportQuery *query, int64_t gap, Error *error)
{
    AUTO(report_query_done) ReportQuery before = {.from.moment = gap - GAP_LOOK_BACK, .to.moment = gap};
    ARRAY_FOREACH (condition, &query->where)
        ARRAY_FOREACH (value, &condition->values)
            if (condition_names_rights(condition) &&
                report_query_select(&before, condition->column.title, *value, error) < 0)
                return -1;
    AUTO(search_done) Search search = {visitor, ledger, &before, .roster = {cluster_of(visitor), .only_foreign = true}};
    return run_search(&search, error);
}

int sight_find_for_query(Visitor *visitor, Ledger *ledger, const ReportQuery *query, Error *error)
{
    if (visitor->sight == SEES_EVERYTHING)
        return 0;
    AUTO(search_done)
    Search search = {visitor, ledger, query,
                     .roster = {cluster_of(visitor), .only_foreign = visitor->sight == SEES_CLUSTER}};
    if (run_search(&search, error) < 0)
        return -1;
    int64_t gap = search.roster.first_foreign_gap;
    return gap && !map_count(&visitor->rights) ? search_before_gap(visitor, ledger, query, gap, error) : 0;
}

static void add_names(const Charged *charged, Map *names)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings own = {0};
    rights_of_account(&charged->account, &charged->dimensions, &arena, &own);
    ARRAY_FOREACH (name, &own)
        map_entry(names, *name);
}

/* Leaves among `hopes` the names that some account bears, each with the first such account that is not granted, or
 * else NULL. */
static void find_obstacles(const Visitor *visitor, const Roster *roster, Map *hopes)
{
    AUTO(buffer_done) Buffer scratch = {0};
    Map found = {0};
    MAP_FOREACH (entry, &roster->accounts) {
        AUTO(map_done) Map names = {0};
        add_names(entry->value, &names);
        MAP_FOREACH (name, &names) {
            MapEntry *hope = map_has(hopes, name->key) ? map_entry(&found, name->key) : NULL;
            if (hope && !hope->value && !is_granted(visitor, entry->value, &scratch))
                hope->value = entry->value;
        }
    }
    map_done(hopes);
    *hopes = found;
}

/* One account that they may not see settles a name, so one is tried for each before all the others are. */
static int keep_those_granted_in_parts(Visitor *visitor, const Roster *roster, Map *hopes, Error *error)
{
    AUTO(buffer_done) Buffer scratch = {0};
    AUTO(map_done) Map names = {0};
    find_obstacles(visitor, roster, hopes);
    MAP_FOREACH (hope, hopes)
        if (hope->value)
            add_names(hope->value, &names);
    if (visitor_ask_rights(visitor, &names, error) < 0)
        return -1;
    for (MapEntry *hope = map_first(hopes), *next; hope; hope = next) {
        next = map_next(hope);
        if (hope->value && !is_granted(visitor, hope->value, &scratch))
            map_remove(hopes, hope->key);
    }
    MAP_FOREACH (entry, &roster->accounts) {
        const Charged *charged = entry->value;
        if (rights_cover(hopes, &charged->account, &charged->dimensions, &scratch) &&
            !is_granted(visitor, charged, &scratch))
            add_names(charged, &names);
    }
    if (visitor_ask_rights(visitor, &names, error) < 0)
        return -1;
    find_obstacles(visitor, roster, hopes);
    return 0;
}

int sight_find_wholes(Visitor *visitor, Ledger *ledger, const Map *names, Map *wholes, Error *error)
{
    AUTO(map_done) Map hopes = {0};
    AUTO(roster_done) Roster roster = {0};
    if (visitor_ask_rights(visitor, names, error) < 0)
        return -1;
    MAP_FOREACH (name, names)
        map_entry(map_has(&visitor->rights, name->key) ? wholes : &hopes, name->key);
    if (map_count(&hopes) && (roster_take_all(&roster, ledger, error) < 0 ||
                              keep_those_granted_in_parts(visitor, &roster, &hopes, error) < 0))
        return -1;
    MAP_FOREACH (hope, &hopes)
        if (!hope->value)
            map_entry(wholes, hope->key);
    return 0;
}

int sight_find_all_namespaces(Visitor *visitor, Error *error)
{
    AUTO(kube_objects_done) KubeObjects namespaces = kube_informer_list(visitor->gate->environment->namespaces);
    AUTO(map_done) Map names = {0};
    ARRAY_FOREACH (namespace, &namespaces)
        map_entry(&names, (*namespace)->name);
    return visitor_ask_namespaces(visitor, &names, error);
}

int sight_find_all_rights(Visitor *visitor, Ledger *ledger, Error *error)
{
    const Environment *environment = visitor->gate->environment;
    AUTO(kube_objects_done) KubeObjects namespaces = kube_informer_list(environment->namespaces);
    AUTO(roster_done) Roster roster = {0};
    AUTO(map_done) Map names = {0};
    if (roster_take_all(&roster, ledger, error) < 0)
        return -1;
    MAP_FOREACH (entry, &roster.accounts)
        add_names(entry->value, &names);
    ARRAY_FOREACH (namespace, &namespaces) {
        const Resident resident = resident_of(*namespace, environment->settings);
        add_names(&(Charged){.account.project = resident.project}, &names);
    }
    return visitor_ask_rights(visitor, &names, error);
}

static bool sees_any(const Visitor *visitor)
{
    return visitor->sight != SEES_NAMESPACES || map_count(&visitor->namespaces) || map_count(&visitor->rights);
}

int sight_find_any(Visitor *visitor, Ledger *ledger, Error *error)
{
    if (!sees_any(visitor) && sight_find_all_namespaces(visitor, error) < 0)
        return -1;
    if (!sees_any(visitor) && sight_find_all_rights(visitor, ledger, error) < 0)
        return -1;
    return sees_any(visitor);
}
