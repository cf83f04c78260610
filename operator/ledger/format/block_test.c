#include "ledger/format/block.h"

#include "base/testing.h"

static PackedBlock pack(void)
{
    static const struct {
        int64_t account;
        const char *name, *pod;
    } lines[] = {{3, "GPU-1/Chat-x", "Chat-x"}, {3, "视觉_", ""}, {7, "", "train"}, {9, "chat", "we[CHAT]"}};
    AUTO(block_writer_done) BlockWriter writer = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_false(
            block_writer_add(&writer, lines[i].account,
                             (const char *[CELL_KINDS]){[CELL_NAME] = lines[i].name, [CELL_POD] = lines[i].pod}));
    return block_writer_take(&writer);
}

TEST(cells_come_back_in_any_order)
{
    PackedBlock block = pack();
    AUTO(block_reader_done) BlockReader reader = {0};
    block_open(&reader, &block);
    assert_true(block.first_account == 3 && block.last_account == 9 && reader.runs.count == 3);
    assert_true(reader.runs.items[1].account == 7 && reader.runs.items[1].first == 2 && reader.runs.items[1].end == 3);
    assert_string_equal(block_cell(&reader, CELL_NAME, 3), "chat");
    assert_string_equal(block_cell(&reader, CELL_NAME, 1), "视觉_");
    assert_string_equal(block_cell(&reader, CELL_AMOUNT, 3), "");
    assert_string_equal(block_cell(&reader, CELL_SOURCES, 3), "");
    assert_int_equal(reader.damage.kind, ERROR_NONE);
    buffer_done(&block.body);
}

TEST(a_line_passes_if_it_passes_every_test)
{
    enum { NAME = 1 << CELL_NAME, POD = 1 << CELL_POD, NODE = 1 << CELL_NODE };
    static const struct {
        unsigned cells;
        const char *value, *part, *and_pod_part, *passing;
    } cases[] = {
        {NAME, NULL, "chat", NULL, "1001"}, {NAME, NULL, "", NULL, "1111"},        {NAME, NULL, "觉_", NULL, "0100"},
        {NAME, NULL, "x视", NULL, "0000"},  {NAME, "chat", NULL, NULL, "0001"},    {NAME, "Chat", NULL, NULL, "0000"},
        {NAME, "", "gpu", NULL, "1010"},    {NAME | POD, NULL, "a", NULL, "1011"}, {POD, NULL, "{chat}", NULL, "0000"},
        {NAME, NULL, "chat", "[", "0001"},  {NODE, "", NULL, NULL, "1111"},        {NODE, NULL, "n", NULL, "0000"},
    };
    PackedBlock block = pack();
    AUTO(block_reader_done) BlockReader reader = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *value = cases[i].value, *part = cases[i].part, *pod_part = cases[i].and_pod_part;
        LineTest tests[] = {{cases[i].cells, {&value, .count = value != NULL}, {&part, .count = part != NULL}},
                            {POD, .parts = {&pod_part, .count = 1}}};
        block_open(&reader, &block);
        const char *marks = block_sift(&reader, &(LineTests){tests, .count = pod_part ? 2 : 1});
        char passing[5] = "";
        for (size_t line = 0; line < 4; line++)
            passing[line] = (char)('0' + marks[line]);
        assert_case(part ? part : value, passing, cases[i].passing);
    }
    buffer_done(&block.body);
}

TEST(any_value_passes_a_whole_cell_and_none_its_end)
{
    PackedBlock block = pack();
    AUTO(block_reader_done) BlockReader reader = {0};
    const char *values[] = {"absent", "x", "chat"};
    LineTest test = {1 << CELL_NAME, {values, .count = COUNT_OF(values)}, {0}};
    block_open(&reader, &block);
    assert_memory_equal(block_sift(&reader, &(LineTests){&test, .count = 1}), "\0\0\0\1", 4);
    buffer_done(&block.body);
}

TEST(no_changed_byte_gives_another_cell_unnoticed)
{
    PackedBlock block = pack();
    for (size_t at = 0; at < block.body.length; at++) {
        AUTO(block_reader_done) BlockReader reader = {0};
        block.body.data[at] ^= 1;
        block_open(&reader, &block);
        const bool same = strcmp(block_cell(&reader, CELL_POD, 3), "we[CHAT]") == 0 &&
                          strcmp(block_cell(&reader, CELL_NAME, 0), "GPU-1/Chat-x") == 0;
        assert_true(same || reader.damage.kind);
        block.body.data[at] ^= 1;
    }
    buffer_done(&block.body);
}

TEST(a_search_notices_a_column_without_one_cell_for_each_line)
{
    static const char *const columns[] = {"a,b", "a,", "", "a,c,b,", "a,c,b"}; /* of two lines, with commas for NULs */
    static char runs[] = {'1', 0, '2', 0};
    AUTO(framer_done) Framer framer = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        AUTO(buffer_done) Buffer names = {0};
        for (const char *at = columns[i]; *at; at++)
            buffer_append(&names, *at == ',' ? "" : at, 1);
        PackedBlock block = {.lines = 2};
        frame_pack(&framer, &(Buffer){runs, sizeof runs, sizeof runs}, &block.body);
        frame_pack(&framer, &names, &block.body);
        AUTO(block_reader_done) BlockReader reader = {0};
        const char *value = "b";
        LineTest test = {1 << CELL_NAME, {&value, .count = 1}, {&value, .count = 1}};
        block_open(&reader, &block);
        block_sift(&reader, &(LineTests){&test, .count = 1});
        assert_case(columns[i], reader.damage.message,
                    "stored lines are damaged (a column does not fit its lines); restore a backup");
        buffer_done(&block.body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_come_back_in_any_order),
        cmocka_unit_test(a_line_passes_if_it_passes_every_test),
        cmocka_unit_test(any_value_passes_a_whole_cell_and_none_its_end),
        cmocka_unit_test(no_changed_byte_gives_another_cell_unnoticed),
        cmocka_unit_test(a_search_notices_a_column_without_one_cell_for_each_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
