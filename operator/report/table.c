#include "report/table.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

enum { ROWS_HELD = 5000, GAP = 3 };

/* Chinese takes two cells a character. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    uint32_t character;
    for (size_t length; (length = text_decode(text, &character)); text += length) {
        int cells = wcwidth((wchar_t)character);
        width += cells < 0 ? 1 : (size_t)cells;
    }
    return width;
}

/* No name may move the cursor or break the line. */
static const char *printable(const char *text, Arena *arena)
{
    AUTO(buffer_done) Buffer shown = {0};
    while (*text) {
        uint32_t character = 0;
        size_t length = text_decode(text, &character);
        if (character < ' ' || (character >= 0x7F && character <= 0x9F))
            buffer_printf(&shown, "\\x%02x", length ? character : (unsigned char)*text);
        else
            buffer_append(&shown, text, length);
        text += length ? length : 1;
    }
    return arena_strdup(arena, text_or(shown.data, "-"));
}

size_t decimals_of(const char *figure)
{
    const char *point = strchr(figure, '.');
    return point ? strlen(point + 1) : 0;
}

const char *padded_figure(const char *figure, size_t decimals, Arena *arena)
{
    size_t missing = decimals - decimals_of(figure);
    if (!missing || text_equal(figure, "-"))
        return figure;
    return arena_printf(arena, "%s%s%0*d", figure, strchr(figure, '.') ? "" : ".", (int)missing, 0);
}

static void shape_column(Table *table, size_t column)
{
    ColumnShape *shape = &table->shapes[column];
    const Heading *heading = &table->headings->items[column];
    const char **cells = table->cells.items;
    for (size_t i = column; heading->figure && i < table->cells.count; i += table->headings->count)
        shape->decimals = decimals_of(cells[i]) > shape->decimals ? decimals_of(cells[i]) : shape->decimals;
    shape->width = shape->width ? shape->width : width_of(heading->name);
    for (size_t i = column; i < table->cells.count; i += table->headings->count) {
        cells[i] = heading->figure ? padded_figure(cells[i], shape->decimals, &table->arena) : cells[i];
        shape->width = width_of(cells[i]) > shape->width ? width_of(cells[i]) : shape->width;
    }
}

static void print_cell(const Table *table, size_t column, const char *text, Buffer *out)
{
    int padding = (int)(table->shapes[column].width - width_of(text));
    bool last = column + 1 == table->headings->count, right = table->headings->items[column].figure;
    buffer_printf(out, "%*s%s%*s%s", right ? padding : 0, "", text, last ? 0 : (right ? 0 : padding) + GAP, "",
                  last ? "\n" : "");
}

/* As kubectl has them, but a label's name keeps its case. */
static const char *title_of(const Heading *heading, Arena *arena)
{
    AUTO(buffer_done) Buffer title = {0};
    const char *at = heading->name;
    for (; *at && *at != ':'; at++)
        buffer_printf(&title, "%s%c", isupper((unsigned char)*at) ? "-" : "", toupper((unsigned char)*at));
    return arena_printf(arena, "%s%s", buffer_text(&title), at);
}

void table_print(Table *table, Buffer *out)
{
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), previous = uselocale(unicode);
    size_t columns = table->headings->count;
    bool first = !table->shapes;
    if (first)
        table->shapes = xcalloc(columns, sizeof *table->shapes);
    for (size_t column = 0; column < columns; column++)
        shape_column(table, column);
    for (size_t column = 0; first && column < columns; column++)
        print_cell(table, column, title_of(&table->headings->items[column], &table->arena), out);
    for (size_t i = 0; columns && i < table->cells.count; i++)
        print_cell(table, i % columns, table->cells.items[i], out);
    table->cells.count = 0;
    arena_done(&table->arena);
    uselocale(previous);
    if (unicode)
        freelocale(unicode);
}

void table_add(Table *table, const char *const cells[], Buffer *out)
{
    for (size_t i = 0; i < table->headings->count; i++)
        *ARRAY_PUSH(&table->cells) = printable(cells[i], &table->arena);
    if (table->cells.count >= ROWS_HELD * table->headings->count)
        table_print(table, out);
}

void table_done(Table *table)
{
    free(table->shapes);
    array_done(&table->cells);
    arena_done(&table->arena);
}
