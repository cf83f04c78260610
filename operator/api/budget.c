#include "api/budget.h"

#include <pthread.h>
#include <regex.h>
#include <string.h>

#include "api/private.h"
#include "base/invariant.h"
#include "base/text.h"

/* Limits of crds/budgets.yaml. */
enum { HIGHEST_THRESHOLD = 1000, BLOCK_LIMIT = 64, KEY_LENGTH = 317 };

#define DOMAIN "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
#define WORD "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"

/* The API server takes any other qualified name too, and then counts nothing under it. */
static const char QUOTA_KEYS[] =
    "^(pods|persistentvolumeclaims|requests\\.storage"
    "|(requests\\.|limits\\.)?(cpu|memory|ephemeral-storage)"
    "|(requests\\.)?hugepages-[0-9]+[KMG]i"
    "|requests\\." DOMAIN "/" WORD "|count/" DOMAIN "|" DOMAIN "\\.deviceclass\\.resource\\.k8s\\.io/devices"
    "|" DOMAIN "\\.storageclass\\.storage\\.k8s\\.io/(requests\\.storage|persistentvolumeclaims))$";

static regex_t quota_keys;

static void compile_quota_keys(void)
{
    INVARIANT(regcomp(&quota_keys, QUOTA_KEYS, REG_EXTENDED | REG_NOSUB) == 0);
}

/* The API server refuses a whole quota for one key that does not fit, and with it the blocks of other Budgets. */
static bool fits_quota(const char *key)
{
    enum { PREFIX_LENGTH = 253, NAME_LENGTH = 63 };
    const char *slash = strchr(key, '/');
    return slash ? slash - key <= PREFIX_LENGTH && strlen(slash + 1) <= NAME_LENGTH : strlen(key) <= NAME_LENGTH;
}

static bool is_quota_key(const char *key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_quota_keys);
    return fits_quota(key) && regexec(&quota_keys, key, 0, NULL, 0) == 0;
}

static Strings decode_block(Field list)
{
    Strings keys = {0};
    list = field_list(list, 0, BLOCK_LIMIT);
    FIELD_ALLOCATE(&keys, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field)) {
        const char *key = keys.items[field.index] = field_name(field, KEY_LENGTH, "");
        if (is_quota_key(key))
            continue;
        const char *requested = arena_printf(field.scratch, "requests.%s", text_or(text_after(key, "limits."), key));
        field_refuse(field, "a ResourceQuota counts nothing under \"%s\"; write %s", key,
                     is_quota_key(requested) ? requested
                                             : "a key such as requests.nvidia.com/gpu, requests.cpu or pods");
    }
    return keys;
}

static int compare_percentages(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void decode_thresholds(Field list, Budget *budget)
{
    static int usual[] = {80, 100};
    list = field_list(list, 0, THRESHOLD_LIMIT);
    FIELD_ALLOCATE(&budget->thresholds, list);
    int *percentages = budget->thresholds.items;
    for (Field field = field_first(list); field.json; field = field_next(list, field))
        percentages[field.index] = (int)field_integer(field, 1, HIGHEST_THRESHOLD, 0);
    ARRAY_SORT(&budget->thresholds, compare_percentages);
    for (size_t i = 1; i < budget->thresholds.count; i++)
        if (percentages[i] == percentages[i - 1])
            field_refuse(list, "%d is given twice", percentages[i]);
    if (!list.json) {
        budget->thresholds.items = usual;
        budget->thresholds.count = COUNT_OF(usual);
    }
}

static void decode_period(Field spec, const char *zone, Budget *budget)
{
    static const int months[] = {1, 3, 12};
    Field period = field_optional(spec, "period");
    if (!field_optional(spec, "from").json && !field_optional(spec, "to").json) {
        budget->months = months[field_choice(period, NAMES("Month", "Quarter", "Year"))];
        return;
    }
    if (period.json)
        field_refuse(period, "give period, or from and to, but not both");
    budget->from = field_hour(field_required(spec, "from"), zone);
    budget->to = field_hour(field_required(spec, "to"), zone);
    field_require_later(spec, budget->from, budget->to);
}

Budget *budget_decode(const cJSON *object, const char *zone, Arena *arena)
{
    Budget *budget = arena_alloc(arena, 1, sizeof *budget);
    AUTO(arena_done) Arena scratch = {0};
    Field root = {.json = object, .path = "", .problem = &budget->problem, .arena = arena, .scratch = &scratch};
    budget->name = field_metadata(root).name;
    budget->namespace = arena_strdup(arena, json_string(object, "metadata.namespace"));
    budget->model = arena_strdup(arena, json_string(object, "spec.model"));

    Field spec = field_object(field_required(root, "spec"),
                              NAMES("model", "where", "amount", "period", "from", "to", "thresholds", "block"));
    field_object_name(field_required(spec, "model"), RESOURCE_NAME_LIMIT);
    budget->where = field_matches(field_optional(spec, "where"), MAP_LIMIT);
    budget->amount = field_positive(field_required(spec, "amount"));
    decode_period(spec, zone, budget);
    decode_thresholds(field_optional(spec, "thresholds"), budget);
    budget->block = decode_block(field_optional(spec, "block"));
    return budget;
}

YearMonth budget_first_month(const Budget *budget, YearMonth month)
{
    return month - (month_first_day(month).month - 1) % budget->months;
}

bool budget_counts_lines(const Budget *budget)
{
    static const char *const columns[] = {"name", "pod", "node", "device", "workload"};
    ARRAY_FOREACH (match, &budget->where)
        if (text_index(match->name, columns, COUNT_OF(columns)) >= 0)
            return true;
    return false;
}
