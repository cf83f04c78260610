#include "billing/meter/extras.h"

#include "billing/meter/testing.h"
#include "billing/price/price.h"

enum { CARDS = 3, PODS = 6, STEPS = 4, DIVISOR = 7 };

static void add_series(Tally *tally, const char *labels, const int *values)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer words = {0};
    buffer_add(&words, labels);
    for (int step = 0; step < STEPS; step++)
        buffer_printf(&words, values[step] ? " %d" : " _", values[step]);
    AUTO(prom_series_done) PromSeries series = testing_series(words.data, &arena);
    Error error;
    assert_ok(tally_add_usage(tally, &series, &error), &error);
}

/* Returns the sum. */
static int draw(uint64_t *seed, int most, int *values)
{
    int sum = 0;
    for (int step = 0; step < STEPS; step++)
        sum += values[step] = (int)(testing_random(seed) % (uint64_t)most);
    return sum;
}

TEST(usage_and_idle_add_up_to_the_capacity_of_each_card)
{
    const Recipe recipe = {.usage = {"u", {"pod", "card", "", ""}},
                           .labels = {"", {"pod", "card", "", ""}},
                           .coverage = "",
                           .capacity = {"c", "card"},
                           .mappers = {"", "", ""},
                           .step = HOUR / STEPS};
    const Recipe of_capacity = capacity_recipe(&recipe);
    const Terms terms = {"USD", "UTC", "h", DIVISOR, .idle = true};
    uint64_t seed = 1;
    int oversubscribed = 0, with_room = 0;
    for (int round = 0; round < 300; round++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(tally_freep) Tally *held = tally_new(&recipe, "east", AT(0));
        AUTO(tally_freep) Tally *sizes = tally_new(&of_capacity, "east", AT(0));
        int values[STEPS], size[CARDS];
        for (int card = 0; card < CARDS; card++) {
            size[card] = draw(&seed, 40, values);
            add_series(sizes, arena_printf(&arena, "card=%d", card), values);
        }
        for (int pod = 0; pod < PODS; pod++) {
            draw(&seed, 20, values);
            add_series(held, arena_printf(&arena, "pod=%d card=%d", pod, (int)(testing_random(&seed) % CARDS)), values);
        }

        AUTO(usage_done) Usage usage = {0};
        AUTO(usage_done) Usage capacity = {0};
        AUTO(array_done) Fills fills = {0};
        AUTO(charges_done) Charges charges = {0};
        Error error;
        assert_ok(tally_finish(held, &usage, &fills, &error), &error);
        assert_ok(tally_finish(sizes, &capacity, NULL, &error), &error);
        assert_ok(usage_add_idle(&usage, &fills, &capacity, "card", DIVISOR, &error), &error);
        usage_sort(&usage);
        assert_ok(price_usage(&terms, &usage, &charges, &error), &error);

        DecimalUnits billed[CARDS] = {0}, idle[CARDS] = {0};
        for (size_t i = 0; i < usage.resources.count; i++) {
            const Resource *resource = &usage.resources.items[i];
            if (account_is_idle(&resource->account))
                idle[*resource->name - '0'] += charges.lines.items[i].quantity.units;
            else
                billed[*resource->account.namespace - '0'] += charges.lines.items[i].quantity.units;
        }
        for (int card = 0; card < CARDS; card++) {
            Decimal whole;
            assert_ok(
                plain_quantity(METER_GAUGE, recipe.step, DIVISOR, decimal_from_integer(size[card]), &whole, &error),
                &error);
            bool over = billed[card] > whole.units;
            assert_true(over ? !idle[card] : billed[card] + idle[card] == whole.units);
            oversubscribed += over;
            with_room += idle[card] > 0;
        }
    }
    assert_true(oversubscribed > 100 && with_room > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usage_and_idle_add_up_to_the_capacity_of_each_card),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
