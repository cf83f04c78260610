#include "json/split.h"

#include <string.h>

enum { BLOCK = 32 };

/* Follows strings. Returns whether the byte belongs to one, its quotes included. */
static bool track_string(JsonSplitter *splitter, char byte)
{
    if (!splitter->in_string)
        return splitter->in_string = byte == '"';
    if (splitter->escaped)
        splitter->escaped = false;
    else if (byte == '\\')
        splitter->escaped = true;
    else if (byte == '"')
        splitter->in_string = false;
    return true;
}

static int check_limits(const JsonSplitter *splitter, Error *error)
{
    if (splitter->depth > JSON_SPLIT_DEPTH)
        return error_set(error, ERROR_INVALID, "JSON nested deeper than %d levels", JSON_SPLIT_DEPTH);
    if (splitter->element.length > JSON_SPLIT_LIMIT || splitter->rest.length > JSON_SPLIT_LIMIT)
        return error_set(error, ERROR_INVALID, "a JSON value is larger than %d MiB", JSON_SPLIT_LIMIT >> 20);
    return 0;
}

static int end_element(JsonSplitter *splitter, char terminator, Error *error)
{
    Buffer *element = &splitter->element;
    bool required = splitter->after_comma || terminator == ',';
    splitter->after_comma = terminator == ',';
    buffer_trim(element);
    if (terminator == '}' || (required && !element->length))
        return error_set(error, ERROR_INVALID, "not valid JSON: unexpected '%c'", terminator);
    int result = element->length ? splitter->on_element(splitter->context, element->data, element->length, error) : 0;
    buffer_truncate(element, 0);
    return result;
}

/* Passes over blocks that change nothing but whether a string is open. Most bytes of a reply go this way, in a loop
 * that compilers turn into vector instructions. */
static const char *pass_plain_blocks(JsonSplitter *splitter, const char *at, const char *end)
{
    const char opening = splitter->opening, closing = splitter->closing;
    for (; end - at >= BLOCK; at += BLOCK) {
        unsigned char special = 0, quotes = 0;
        for (int i = 0; i < BLOCK; i++) {
            special |= (at[i] == opening) | (at[i] == closing) | (at[i] == '\\');
            quotes ^= at[i] == '"';
        }
        if (special)
            break;
        splitter->in_string ^= quotes;
    }
    return at;
}

/* Returns the position of the comma or bracket that ends the element, or `end`. Within a pair of brackets only those
 * of the same kind are counted: whoever parses the element checks the others. */
static const char *pass_element(JsonSplitter *splitter, const char *at, const char *end)
{
    const int base = splitter->matched_depth + 1;
    for (const char *retry_at = at; at < end && splitter->depth <= JSON_SPLIT_DEPTH; at++) {
        if (at >= retry_at && splitter->depth > base && !splitter->escaped) {
            at = pass_plain_blocks(splitter, at, end);
            if (at == end)
                break;
            retry_at = end - at > BLOCK ? at + BLOCK : end;
        }
        if (track_string(splitter, *at))
            continue;
        if (splitter->depth > base) {
            splitter->depth += (*at == splitter->opening) - (*at == splitter->closing);
        } else if (*at == '{' || *at == '[') {
            splitter->opening = *at;
            splitter->closing = *at == '{' ? '}' : ']';
            splitter->depth++;
        } else if (*at == ',' || *at == '}' || *at == ']') {
            break;
        }
    }
    return at;
}

/* Reads within the array, to the end of one element or of the bytes. Returns how many it took, or -1. */
static ptrdiff_t feed_element(JsonSplitter *splitter, const char *bytes, size_t length, Error *error)
{
    size_t used = (size_t)(pass_element(splitter, bytes, bytes + length) - bytes);
    buffer_append(&splitter->element, bytes, used);
    if (check_limits(splitter, error) < 0 || (used < length && end_element(splitter, bytes[used], error) < 0))
        return -1;
    if (used == length)
        return (ptrdiff_t)used;
    splitter->in_array = bytes[used] == ',';
    return (ptrdiff_t)used + splitter->in_array; /* the closing bracket belongs to the rest */
}

/* At a colon: is the member's name the next one in the path? */
static bool names_next_step(const JsonSplitter *splitter)
{
    const char *step = splitter->path + splitter->matched_length;
    const char *name = splitter->rest.data + splitter->string_start;
    size_t length = strcspn(step, ".");
    return splitter->depth == splitter->matched_depth + 1 && strncmp(name, step, length) == 0 && name[length] == '"';
}

static void enter(JsonSplitter *splitter, char bracket)
{
    const char *dot = strchr(splitter->path + splitter->matched_length, '.');
    splitter->depth++;
    if (!splitter->name_matches || bracket != (dot ? '{' : '['))
        return;
    splitter->matched_depth++;
    splitter->in_array = !dot;
    if (dot)
        splitter->matched_length = (size_t)(dot + 1 - splitter->path);
}

static void leave(JsonSplitter *splitter, char bracket)
{
    if (--splitter->depth != splitter->matched_depth || splitter->matched_depth == 0)
        return;
    splitter->matched_depth--;
    if (bracket == '}' && splitter->matched_length)
        do
            splitter->matched_length--;
        while (splitter->matched_length && splitter->path[splitter->matched_length - 1] != '.');
}

static void feed_rest(JsonSplitter *splitter, char byte)
{
    buffer_add_char(&splitter->rest, byte);
    if (byte == '"' && !splitter->in_string)
        splitter->string_start = splitter->rest.length;
    if (track_string(splitter, byte) || (unsigned char)byte <= ' ')
        return;
    if (byte == '{' || byte == '[')
        enter(splitter, byte);
    else if (byte == '}' || byte == ']')
        leave(splitter, byte);
    splitter->name_matches = byte == ':' && names_next_step(splitter);
}

int json_splitter_feed(JsonSplitter *splitter, const char *bytes, size_t length, Error *error)
{
    for (const char *end = bytes + length; bytes < end;) {
        if (splitter->in_array) {
            ptrdiff_t used = feed_element(splitter, bytes, (size_t)(end - bytes), error);
            if (used < 0)
                return -1;
            bytes += used;
        } else {
            feed_rest(splitter, *bytes++);
            if (check_limits(splitter, error) < 0)
                return -1;
        }
    }
    return 0;
}

cJSON *json_splitter_finish(JsonSplitter *splitter, Error *error)
{
    const char *text = buffer_text(&splitter->rest);
    if (splitter->depth > 0 && text[strspn(text, " \t\r\n")] == '{') {
        error_fill(error, ERROR_INVALID, "the JSON is cut off");
        return NULL;
    }
    return json_parse(text, splitter->rest.length, error);
}

void json_splitter_done(JsonSplitter *splitter)
{
    buffer_done(&splitter->rest);
    buffer_done(&splitter->element);
}
