#include "prom/pattern.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "prom/token.h"

enum { DEPTH_LIMIT = 16, GROWTH_LIMIT = 64 };

/* The readers return names that their part of the pattern matches. The caller releases the list. */
typedef struct {
    const char *at;
    Arena arena;
    size_t room; /* bytes of names that may still be made */
    int depth;
    bool open;
} Reader;

/* A class or an escape goes as a whole, so that no | or bracket in it counts. */
static const char *pass_unknown(const char *at)
{
    const char *last = *at == '[' ? strchrnul(at, ']') : at + strspn(at, "\\");
    return last + (*last != '\0');
}

static Strings read_alternatives(Reader *reader);

/* Some characters or a group, with its ? if it has one. */
static Strings read_piece(Reader *reader)
{
    Strings piece = {0};
    size_t length = strspn(reader->at, TOKEN_WORD_CHARACTERS);
    if (length) {
        length -= length > 1 && reader->at[length] == '?';
        *ARRAY_PUSH(&piece) = arena_strndup(&reader->arena, reader->at, length);
        reader->at += length;
    } else if (*reader->at == '(' && reader->depth < DEPTH_LIMIT) {
        reader->at = text_or(text_after(reader->at, "(?:"), reader->at + 1);
        reader->depth++;
        piece = read_alternatives(reader);
        reader->depth--;
        reader->open |= *reader->at != ')';
        reader->at += *reader->at == ')';
    } else {
        reader->at = pass_unknown(reader->at);
        reader->open = true;
    }
    if (*reader->at == '?') {
        reader->at++;
        *ARRAY_PUSH(&piece) = "";
    }
    return piece;
}

static Strings join(Reader *reader, const Strings *heads, const Strings *tails)
{
    Strings joined = {0};
    ARRAY_FOREACH (head, heads) {
        ARRAY_FOREACH (tail, tails) {
            size_t size = strlen(*head) + strlen(*tail) + 1;
            if (size > reader->room) {
                reader->open = true;
                return joined;
            }
            reader->room -= size;
            *ARRAY_PUSH(&joined) = arena_printf(&reader->arena, "%s%s", *head, *tail);
        }
    }
    return joined;
}

static Strings read_sequence(Reader *reader)
{
    Strings names = {0};
    *ARRAY_PUSH(&names) = "";
    while (!strchr("|)", *reader->at)) {
        AUTO(array_done) Strings heads = names;
        AUTO(array_done) Strings tails = read_piece(reader);
        names = join(reader, &heads, &tails);
    }
    return names;
}

static Strings read_alternatives(Reader *reader)
{
    for (Strings names = {0};; reader->at++) {
        AUTO(array_done) Strings more = read_sequence(reader);
        ARRAY_FOREACH (name, &more)
            *ARRAY_PUSH(&names) = *name;
        if (*reader->at != '|')
            return names;
    }
}

PatternNames pattern_names(const char *pattern, Arena *arena)
{
    Reader reader = {pattern, .room = GROWTH_LIMIT * strlen(pattern)};
    AUTO(array_done) Strings found = read_alternatives(&reader);
    AUTO(map_done) Map distinct = {0};
    ARRAY_FOREACH (name, &found)
        map_entry(&distinct, *name);
    arena_done(&reader.arena);

    Strings names = {.items = arena_alloc(arena, map_count(&distinct), sizeof *names.items)};
    MAP_FOREACH (entry, &distinct)
        names.items[names.count++] = arena_strdup(arena, entry->key);
    return (PatternNames){names, reader.open || *reader.at};
}
