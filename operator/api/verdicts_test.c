/* Items are written as words: "k" is a method with that key, "-k" a disabled one, "r=x" a record, "@C" the category
 * and "!" a fault. They are named a, b, c and d, oldest first. NULL is an item that does not exist. */
#include "api/verdicts.h"

#include "api/testing.h"
#include "base/text.h"

enum { ITEMS = 4 };

typedef struct {
    BillingItem *items[ITEMS];
    Verdicts verdicts;
} World;

static void world_done(World *world)
{
    verdicts_done(&world->verdicts);
    for (size_t i = 0; i < ITEMS; i++)
        billing_item_freep(&world->items[i]);
}

static void add_method(cJSON *methods, const char *key)
{
    cJSON_AddItemToArray(methods, testing_yaml("{name: '%s', item: '%s', enabled: %s, usage: {query: q, mappers: "
                                               "{name: p}}}",
                                               key, key + (*key == '-'), *key == '-' ? "false" : "true"));
}

static BillingItem *item_of(size_t index, const char *words, const Verdict *last)
{
    AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: %c}}", (char)('a' + index));
    cJSON *methods = json_set(json, "spec.methods", cJSON_CreateArray());
    cJSON *records = json_set(json, "spec.rules.records", cJSON_CreateArray());
    add_method(methods, "-unused");
    AUTO(freep) char *copy = xstrdup(words);
    for (char *rest = copy, *word; (word = strtok_r(NULL, " ", &rest));) {
        if (*word == '@' || *word == '!')
            json_set_string(json, *word == '@' ? "spec.category" : "spec.fault", word + 1);
        else if (word[1] == '=')
            cJSON_AddItemToArray(records, testing_yaml("{record: %c, expr: \"%s\"}", *word, word + 2));
        else
            add_method(methods, word);
    }
    if (last)
        json_set(json, "status.claims", claims_encode(&last->claims));
    return billing_item_decode(json);
}

/* Edits every item, with the last verdicts as their statuses. The items are passed newest first. */
static void apply(World *world, const char *const specs[ITEMS])
{
    World next = {0};
    AUTO(array_done) BillingItems items = {0};
    for (size_t i = ITEMS; i-- > 0;) {
        const Verdict *last = world->items[i] ? verdicts_find(&world->verdicts, world->items[i]->name) : NULL;
        if (specs[i])
            *ARRAY_PUSH(&items) = next.items[i] = item_of(i, specs[i], last);
    }
    next.verdicts = claims_resolve(&items);
    world_done(world);
    *world = next;
}

/* "a+ k r*; b- r": accepted or not, then keys and records, with a star on those that it writes. */
static void describe(const World *world, Buffer *out)
{
    for (size_t i = world->verdicts.verdicts.count; i-- > 0;) {
        const Verdict *verdict = &world->verdicts.verdicts.items[i];
        buffer_separate(out, "; ");
        buffer_printf(out, "%s%c", verdict->item->name, verdict->accepted ? '+' : '-');
        ARRAY_FOREACH (key, &verdict->claims.keys)
            buffer_printf(out, " %s", *key);
        ARRAY_FOREACH (record, &verdict->claims.records)
            buffer_printf(out, " %s%s", record->name, record->written ? "*" : "");
    }
}

TEST(who_gets_what)
{
    static const struct {
        const char *before[ITEMS], *after[ITEMS], *expected;
    } cases[] = {
        /* The oldest newcomer, unless there is a holder. */
        {{0}, {"k", "k"}, "a+ k; b-"},
        {{0}, {"@C j", "@C k"}, "a+ j; b-"},
        {{0}, {"r=x", "r=z"}, "a+ r*; b-"},
        {{"j", "k"}, {"k", "k"}, "a- j; b+ k"},
        {{"j", "k"}, {"k", "k !"}, "a- j; b- k"},
        /* What is given up is free at once, unless the edit that gives it up is refused. */
        {{"j", "k"}, {"k", "j"}, "a+ k; b+ j"},
        {{"j", "k", "l"}, {"k", "l", "l"}, "a- j; b- k; c+ l"},
        {{NULL, NULL, "k"}, {"m", "k", "m"}, "a+ m; b-; c- k"},
        {{NULL, "k"}, {"k m", "m"}, "a-; b+ m"},
        /* The refused block nobody with what they only want. */
        {{NULL, NULL, "k"}, {"k m", "m", "k"}, "a-; b+ m; c+ k"},
        {{0}, {"k", "k m", "m"}, "a+ k; b-; c+ m"},
        {{0}, {"k !", "k"}, "a-; b+ k"},
        {{0}, {"@C -k", "@C k"}, "a+; b+ k"},
        /* Shared records. */
        {{0}, {"r=x", "r=\\tx\\n"}, "a+ r*; b+ r"},
        {{NULL, "r=x"}, {"r=x", "r=x"}, "a+ r; b+ r*"},
        {{"r=x", "r=x"}, {"r=z", "r=z"}, "a+ r*; b+ r"},
        {{"r=x", "r=x"}, {"r=z", "r=x"}, "a- r*; b+ r"},
        {{"r=x", "r=x"}, {"", "r=x"}, "a+; b+ r*"},
        {{"r=x", "r=x"}, {"!", "r=x"}, "a- r*; b+ r"},
        {{"r=x", "r=x", "r=x"}, {NULL, "!", "r=x"}, "b- r; c+ r*"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(world_done) World world = {0};
        AUTO(buffer_done) Buffer outcome = {0};
        apply(&world, cases[i].before);
        apply(&world, cases[i].after);
        describe(&world, &outcome);
        assert_string_equal(outcome.data, cases[i].expected);
    }
}

TEST(a_conflict_names_the_field_and_the_holder)
{
    AUTO(world_done) World world = {0};
    apply(&world, (const char *[ITEMS]){"@C k r=x", "@C j", "l k", "s=x r=z"});
    assert_problem(verdicts_find(&world.verdicts, "a")->conflict, NULL);
    assert_problem(verdicts_find(&world.verdicts, "b")->conflict,
                   "spec.category: category \"C\" is held by BillingItem a");
    assert_problem(verdicts_find(&world.verdicts, "c")->conflict,
                   "spec.methods[2].item: item \"k\" is held by BillingItem a");
    assert_problem(verdicts_find(&world.verdicts, "d")->conflict,
                   "spec.rules.records[1].expr: record \"r\" is held by BillingItem a with another expr");
}

TEST(a_copied_status_leaves_the_name_with_the_older_item)
{
    AUTO(world_done) World world = {0};
    apply(&world, (const char *[ITEMS]){"k"});
    AUTO(billing_item_freep) BillingItem *newer = item_of(0, "k", world.verdicts.verdicts.items);
    AUTO(billing_item_freep) BillingItem *older = item_of(1, "k", world.verdicts.verdicts.items);
    newer->created = 1;
    AUTO(verdicts_done)
    Verdicts verdicts = claims_resolve(&(BillingItems){(const BillingItem *[]){newer, older}, 2, 0});
    assert_true(verdicts_find(&verdicts, "b")->accepted);
    assert_false(verdicts_find(&verdicts, "a")->accepted);
    assert_int_equal(verdicts_find(&verdicts, "a")->claims.keys.count, 0);
}

static void assert_record_agreed(const Verdicts *verdicts, const RecordClaim *record)
{
    int writers = 0;
    ARRAY_FOREACH (verdict, &verdicts->verdicts) {
        ARRAY_FOREACH (other, &verdict->claims.records) {
            if (!text_equal(other->name, record->name))
                continue;
            assert_string_equal(other->digest, record->digest);
            writers += other->written;
        }
    }
    assert_int_equal(writers, 1);
}

static void assert_consistent(const Verdicts *verdicts)
{
    ARRAY_FOREACH (verdict, &verdicts->verdicts) {
        assert_int_equal(verdict->accepted, !verdict->conflict.message && !verdict->item->problem.message);
        ARRAY_FOREACH (record, &verdict->claims.records)
            assert_record_agreed(verdicts, record);
        for (const Verdict *other = verdicts->verdicts.items; other < verdict; other++) {
            assert_false(*other->claims.category && text_equal(other->claims.category, verdict->claims.category));
            ARRAY_FOREACH (key, &verdict->claims.keys)
                assert_false(strings_contain(&other->claims.keys, *key));
        }
    }
}

TEST(random_edits_never_give_a_name_twice_or_unseat_a_holder)
{
    static const char *const choices[] = {NULL,    "j",     "k",     "l",   "j k",     "k l", "@C j",  "@C l",
                                          "j r=x", "k r=z", "l r=x", "r=z", "r=x s=x", "s=z", "k s=z", "j !"};
    AUTO(world_done) World world = {0};
    const char *specs[ITEMS] = {0};
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        bool settled[ITEMS];
        for (size_t i = 0; i < ITEMS; i++) {
            bool edited = testing_random(&seed) % 2;
            settled[i] = !edited && specs[i] && verdicts_find(&world.verdicts, world.items[i]->name)->accepted;
            specs[i] = edited ? choices[testing_random(&seed) % COUNT_OF(choices)] : specs[i];
        }
        apply(&world, specs);
        assert_consistent(&world.verdicts);
        for (size_t i = 0; i < ITEMS; i++)
            assert_true(!settled[i] || verdicts_find(&world.verdicts, world.items[i]->name)->accepted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(who_gets_what),
        cmocka_unit_test(a_conflict_names_the_field_and_the_holder),
        cmocka_unit_test(a_copied_status_leaves_the_name_with_the_older_item),
        cmocka_unit_test(random_edits_never_give_a_name_twice_or_unseat_a_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
