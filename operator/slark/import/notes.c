#include "slark/import/notes.h"

#include "base/text.h"

Place place_at(Place place, const cJSON *node)
{
    place.node = node;
    return place;
}

const char *place_describe(Place place, const char *path, Arena *arena)
{
    int line = place.document ? yaml_line(place.document, place.node, path) : 0;
    const char *object = place.object;
    if (place.file)
        object = arena_printf(arena, "%s:%d: %s", place.file, place.in_config ? place.config_line : line, object);
    return place.in_config ? arena_printf(arena, "%s: data.config, line %d", object, line) : object;
}

/* YAML has line breaks beyond ASCII's, and refuses some characters even in a comment. */
static bool is_printable(uint32_t character)
{
    return character >= ' ' && (character < 0x7F || character > 0x9F) && character != 0x2028 && character != 0x2029 &&
           character != 0xFEFF && character != 0xFFFE && character != 0xFFFF;
}

static const char *one_line(const char *text, Arena *arena)
{
    AUTO(buffer_done) Buffer line = {0};
    while (*text) {
        uint32_t character = 0;
        size_t length = text_decode(text, &character);
        if (length && is_printable(character))
            buffer_append(&line, text, length);
        else
            buffer_add_char(&line, '?');
        text += length ? length : 1;
    }
    return arena_strdup(arena, buffer_text(&line));
}

PRINTF(4, 0) static void add(Notes *notes, const char *where, const char *grade, const char *format, va_list arguments)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s: %s: ", where, grade);
    buffer_vprintf(&text, format, arguments);
    *ARRAY_PUSH(&notes->lines) = one_line(text.data, &notes->arena);
}

void notes_loss(Notes *notes, Place place, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(notes, place_describe(place, path, &notes->arena), "not carried over", format, arguments);
    va_end(arguments);
    notes->losses++;
}

void notes_remark(Notes *notes, Place place, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(notes, place_describe(place, path, &notes->arena), "note", format, arguments);
    va_end(arguments);
}

void notes_done(Notes *notes)
{
    array_done(&notes->lines);
    arena_done(&notes->arena);
}
