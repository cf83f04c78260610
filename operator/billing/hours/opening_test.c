#include "billing/hours/opening.h"

#include <inttypes.h>

#include "billing/plan/testing.h"

#define FROM(hour) "billFrom: '2026-12-01T" #hour ":00:00Z', "
#define DATED(method, price, hour) \
    "{item: gpu, method: " #method ", price: " #price ", from: '2026-12-01T" #hour ":00:00Z'}"

/* A ledger in memory. */
typedef struct {
    Arena arena;
    World worlds[2];
    Opening openings[2];
    size_t passes;
    Hours hours;
} Memory;

static void memory_done(Memory *memory)
{
    for (size_t i = 0; i < memory->passes; i++) {
        opening_done(&memory->openings[i]);
        world_done(&memory->worlds[i]);
    }
    array_done(&memory->hours);
    arena_done(&memory->arena);
}

/* Opens the spec's hours during the hour `now`, and lists them as KEY HOUR@PRICE. */
static const char *open_hours(Memory *memory, const ModelState *stored, const char *spec, int now)
{
    World *world = &memory->worlds[memory->passes];
    Opening *opening = &memory->openings[memory->passes++];
    *world = world_of(testing_model("m", spec), NULL);
    *opening = opening_begin(stored, world->plan.models.items, AT(now) + MINUTE);
    ARRAY_FOREACH (hour, &memory->hours)
        if (hour->id.start >= opening->from && hour->id.start < opening->to)
            opening_note(opening, hour, &opening->renamed);

    AUTO(buffer_done) Buffer list = {0};
    ARRAY_FOREACH (stream, &opening->streams) {
        AUTO(array_done) Assignments missing = opening_take_missing(opening, stream);
        ARRAY_FOREACH (opened, &missing) {
            assert_int_equal(opened->hour.phase, PHASE_PENDING);
            assert_int_equal(opened->hour.next_try, opened->hour.id.start + HOUR);
            *ARRAY_PUSH(&memory->hours) = opened->hour;
            buffer_separate(&list, " ");
            buffer_printf(&list, "%s%" PRId64 "@%s", opened->hour.id.key, (opened->hour.id.start - AT(0)) / HOUR,
                          decimal_format(opened->price->tariff.price).text);
        }
    }
    return arena_strdup(&memory->arena, opening->changed ? buffer_text(&list) : "unchanged");
}

/* The model was created at 09:30, and it is 11:01. */
TEST(a_new_model_opens_every_priced_hour_that_has_begun)
{
    static const struct {
        const char *name, *spec, *opened;
    } cases[] = {
        {"no billFrom", "prices: [" PRICE(A) "]", "a10@1 a11@1"},
        {"billFrom", FROM(09) "prices: [" PRICE(A) ", " PRICE(B) "]", "a9@1 a10@1 a11@1 b9@1 b10@1 b11@1"},
        {"billFrom lies ahead", FROM(12) "prices: [" PRICE(A) "]", ""},
        {"dated prices", FROM(08) "prices: [" DATED(A, 2, 09) ", " DATED(A, 3, 11) "]", "a9@2 a10@2 a11@3"},
        {"a price that does not resolve", "prices: [" PRICE(Typo) ", " PRICE(B) "]", "b10@1 b11@1"},
        {"two clusters with one source",
         "clusters: [{name: east}, {name: west, prometheus: {url: 'http://own/'}}], prices: [" PRICE(A) "]", ""},
        {"told apart by a selector",
         FROM(11) "clusters: [{name: east}, {name: west, prometheus: {url: 'http://own', selector: 'c=`w`'}}], prices: "
                  "[" PRICE(A) "]",
         "a11@1 a11@1"},
        {"another operator's cluster", "clusters: [{name: west}], prices: [" PRICE(A) "]", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(memory_done) Memory memory = {0};
        assert_case(cases[i].name, open_hours(&memory, &(ModelState){0}, cases[i].spec, 11), cases[i].opened);
    }
}

/* Method A has been opened for 10:00 and 11:00. */
TEST(no_hour_is_opened_twice_and_an_edit_holds_from_the_next)
{
    static const struct {
        const char *name, *spec;
        int now;
        bool forgotten; /* the ledger has its hours, but not the model: it has a new name */
        const char *opened;
    } cases[] = {
        {"at rest", FROM(10) "prices: [" PRICE(A) "]", 11, false, "unchanged"},
        {"the clock went back", FROM(10) "prices: [" PRICE(A) "]", 10, false, "unchanged"},
        {"after downtime", FROM(10) "prices: [" PRICE(A) "]", 13, false, "a12@1 a13@1"},
        {"a back-dated price", FROM(10) "prices: [" DATED(A, 5, 00) "]", 12, false, "a12@5"},
        {"a price added later", FROM(10) "prices: [" PRICE(A) ", " PRICE(B) "]", 12, false, "a12@1 b12@1"},
        {"one with a date", FROM(10) "prices: [" PRICE(A) ", " DATED(B, 2, 11) "]", 11, false, "b11@2"},
        {"an earlier billFrom", FROM(08) "prices: [" PRICE(A) "]", 11, false, "a8@1 a9@1"},
        {"a renamed model", FROM(09) "prices: [" DATED(A, 5, 00) "]", 12, true, "a9@5 a12@5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(memory_done) Memory memory = {0};
        const ModelState none = {0};
        assert_string_equal(open_hours(&memory, &none, FROM(10) "prices: [" PRICE(A) "]", 11), "a10@1 a11@1");
        const ModelState *stored = cases[i].forgotten ? &none : &memory.openings[0].state;
        assert_case(cases[i].name, open_hours(&memory, stored, cases[i].spec, cases[i].now), cases[i].opened);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_model_opens_every_priced_hour_that_has_begun),
        cmocka_unit_test(no_hour_is_opened_twice_and_an_edit_holds_from_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
