#include "yaml/pasted.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

#define KEY_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./-"

typedef enum { BLANK, QUOTE, DASH, COLON, COMMA } Role;

typedef struct {
    uint32_t first, last;
    Role role;
    const char *name, *fix;
} Impostor;

static const Impostor IMPOSTORS[] = {
    {0x00A0, 0x00A0, BLANK, "a no-break space", "type a plain space"},
    {0x00AD, 0x00AD, BLANK, "a soft hyphen", "delete it"},
    {0x2000, 0x200A, BLANK, "a typographic space", "type a plain space"},
    {0x200B, 0x200D, BLANK, "a zero-width character", "delete it"},
    {0x200E, 0x200F, BLANK, "an invisible direction mark", "delete it"},
    {0x2010, 0x2015, DASH, "a typographic dash", "type -"},
    {0x2018, 0x201F, QUOTE, "a curly quote", "type a straight one"},
    {0x2022, 0x2022, DASH, "a bullet", "type -"},
    {0x202A, 0x202E, BLANK, "an invisible direction mark", "delete it"},
    {0x202F, 0x202F, BLANK, "a no-break space", "type a plain space"},
    {0x2060, 0x2060, BLANK, "a zero-width character", "delete it"},
    {0x2066, 0x2069, BLANK, "an invisible direction mark", "delete it"},
    {0x2212, 0x2212, DASH, "a typographic minus", "type -"},
    {0x3000, 0x3000, BLANK, "a full-width space", "type a plain space"},
    {0xFEFF, 0xFEFF, BLANK, "a zero-width character", "delete it"},
    {0xFF0C, 0xFF0C, COMMA, "a full-width comma", "type a plain comma"},
    {0xFF1A, 0xFF1A, COLON, "a full-width colon", "type a plain colon and a space"},
};

static const Impostor *impostor_of(uint32_t character)
{
    for (size_t i = 0; i < COUNT_OF(IMPOSTORS) && character >= IMPOSTORS[i].first; i++)
        if (character <= IMPOSTORS[i].last)
            return &IMPOSTORS[i];
    return NULL;
}

static bool is_among(uint32_t character, const char *set)
{
    return character && character < 0x80 && strchr(set, (int)character);
}

static bool is_foreign(uint32_t character)
{
    return character >= 0x80 && !impostor_of(character);
}

/* A character's surroundings in its line. */
typedef struct {
    bool in_indent, after_key;
    uint32_t previous, next;
    uint32_t last_shown; /* the last before it that is not a space */
    int open_brackets;
    bool in_quotes, unpaired; /* straight double ones: one is open here, and the line has an odd number */
} Context;

static bool begins_value(const Context *context)
{
    return context->in_indent || is_among(context->last_shown, ":[{") ||
           (context->last_shown == ',' && context->open_brackets > 0);
}

static bool ends_quotes(const Context *context)
{
    return context->in_quotes && context->unpaired && is_among(context->next, " ,]}\r");
}

static bool is_out_of_place(Role role, const Context *context)
{
    switch (role) {
    case BLANK:
        return !is_foreign(context->previous) || !is_foreign(context->next);
    case QUOTE:
        return begins_value(context) || ends_quotes(context) || is_among(context->previous, "=~");
    case DASH:
        return begins_value(context) ||
               (is_among(context->previous, KEY_CHARACTERS) && is_among(context->next, KEY_CHARACTERS));
    case COLON:
        return context->after_key ||
               (context->open_brackets > 0 && !context->in_quotes && is_among(context->previous, KEY_CHARACTERS));
    case COMMA:
        return context->open_brackets > 0 && !context->in_quotes && !is_foreign(context->previous) &&
               !is_foreign(context->next);
    }
    return false;
}

static bool find_character(const char *line, Pasted *found)
{
    const char *key = line + strspn(line, " \t-"), *key_end = key + strspn(key, KEY_CHARACTERS);
    Context context = {.previous = ' '};
    for (const char *at = line; *at; at++)
        context.unpaired ^= *at == '"';
    uint32_t character;
    size_t length, column = 1;
    for (const char *at = line; (length = text_decode(at, &character)); at += length, column++) {
        if (character == '#' && is_among(context.previous, " \t"))
            break;
        context.in_indent = at <= key;
        context.after_key = at == key_end && at > key;
        if (!text_decode(at + length, &context.next))
            context.next = ' ';
        const Impostor *impostor = impostor_of(character);
        if (impostor && is_out_of_place(impostor->role, &context)) {
            found->structural = context.after_key || begins_value(&context) || impostor->role == COMMA ||
                                impostor->role == COLON || ends_quotes(&context) ||
                                is_among(context.last_shown, ",\"']}|>");
            (void)snprintf(found->message, sizeof found->message, "column %zu has %s (U+%04X): %s", column,
                           impostor->name, character, impostor->fix);
            return true;
        }
        context.open_brackets += is_among(character, "[{") - is_among(character, "]}");
        context.in_quotes ^= character == '"';
        context.previous = character;
        context.last_shown = character == ' ' ? context.last_shown : character;
    }
    return false;
}

static void find_in_line(const char *line, int number, PastedList *list)
{
    const char *start = line + strspn(line, " ");
    if (text_after(start, "```") || text_after(start, "~~~"))
        *ARRAY_PUSH(list) = (Pasted){number, true, start > line,
                                     "this is a Markdown code fence: delete it, its partner and any text outside them"};
    if (line[strspn(line, " -")] == '\t')
        *ARRAY_PUSH(list) = (Pasted){number, true, true, "a tab indents this line: YAML is indented with spaces"};
    Pasted found = {.line = number};
    if (find_character(line, &found))
        *ARRAY_PUSH(list) = found;
}

PastedList pasted_find(const char *text, size_t length)
{
    PastedList list = {0};
    AUTO(buffer_done) Buffer copy = {0};
    buffer_append(&copy, text, length);
    char *rest = copy.data + (text_after(copy.data, "\xEF\xBB\xBF") ? 3 : 0);
    for (int number = 1; rest && list.count < PASTED_LIMIT; number++)
        find_in_line(strsep(&rest, "\n"), number, &list);
    return list;
}

void pasted_explain(const char *text, size_t length, bool stopped, int *line, Error *error)
{
    AUTO(array_done) PastedList list = pasted_find(text, length);
    ARRAY_FOREACH (found, &list) {
        if (!found->structural || (found->only_if_stop ? !stopped || found->line != *line : found->line > *line))
            continue;
        const Error parser = *error;
        if (stopped && found->line == *line)
            error_fill(error, parser.kind, "%s", found->message);
        else
            error_fill(error, parser.kind, "%s (at line %d, %s)", found->message, *line, parser.message);
        *line = found->line;
        return;
    }
}
