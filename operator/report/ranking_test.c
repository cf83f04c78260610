#include "report/ranking.h"

#include "base/buffer.h"
#include "base/testing.h"

TEST(rows_come_by_their_column_and_equal_ones_as_they_came)
{
    static const char *const rows[][2] = {{"a", "10"}, {"b", ""},    {"c", "9"},  {"d", "-1"},
                                          {"e", "10"}, {"f", "0.5"}, {"g", "100"}};
    static const struct {
        bool of_figures, descending;
        size_t kept;
        const char *order;
    } cases[] = {
        {true, false, 0, "dfcaegb"}, {true, true, 0, "gaecfdb"}, {false, false, 0, "bdfaegc"},
        {false, true, 0, "cgaefdb"}, {true, true, 2, "ga"},      {true, false, 1, "d"},
        {true, false, 4, "dfca"},    {true, true, 9, "gaecfdb"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(ranking_done) Ranking ranking = {2, 1, cases[i].of_figures, cases[i].descending, .kept = cases[i].kept};
        AUTO(buffer_done) Buffer order = {0};
        for (size_t row = 0; row < COUNT_OF(rows); row++)
            ranking_add(&ranking, rows[row]);
        ranking_sort(&ranking);
        ARRAY_FOREACH (row, &ranking.rows)
            buffer_add(&order, (*row)->cells);
        assert_string_equal(order.data, cases[i].order);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_come_by_their_column_and_equal_ones_as_they_came)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
