#include "base/fuzzing.h"
#include "json/split.h"

/* Adds an element as cJSON understands it, so that the space around it does not count. */
static int collect(void *out, char *text, size_t length, Error *error)
{
    REQUIRE(length && !text[length]);
    AUTO(json_freep) cJSON *element = json_parse(text, length, error);
    json_print(element, out);
    buffer_add_char(out, '\n');
    memset(text, '"', length);
    return element ? 0 : -1;
}

/* `out` gets a line for each element, and then the rest. */
static bool split(const char *text, size_t length, bool in_pieces, Buffer *out, Error *error)
{
    AUTO(json_splitter_done) JsonSplitter splitter = {.path = "data.result", .on_element = collect, .context = out};
    for (size_t at = 0, piece; at < length; at += piece) {
        piece = in_pieces ? piece_at(text, at, length) : length;
        if (!succeeded(json_splitter_feed(&splitter, text + at, piece, error), error))
            return false;
    }
    AUTO(json_freep) cJSON *rest = json_splitter_finish(&splitter, error);
    json_print(rest, out);
    return succeeded(rest ? 0 : -1, error);
}

static void split_tree(cJSON *document, Buffer *out)
{
    JSON_FOREACH (data, document) {
        JSON_FOREACH (result, text_equal(data->string, "data") ? data : NULL) {
            while (text_equal(result->string, "result") && cJSON_IsArray(result) && result->child) {
                json_print(result->child, out);
                buffer_add_char(out, '\n');
                cJSON_DeleteItemFromArray(result, 0);
            }
        }
    }
    json_print(document, out);
}

/* cJSON takes any control character for space, and a byte-order mark before any value that it is given. */
static bool is_strict(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' && text[i] != '\n' && text[i] != '\r' && text[i] != '\t')
            return false;
    return !strstr(text, "\xEF\xBB\xBF");
}

static void fuzz(char *text, size_t length)
{
    AUTO(buffer_done) Buffer whole = {0};
    AUTO(buffer_done) Buffer pieces = {0};
    Error error, other;
    bool accepted = split(text, length, false, &whole, &error);
    REQUIRE(split(text, length, true, &pieces, &other) == accepted && same_bytes(&whole, &pieces));
    if (!is_strict(text, length) || (!accepted && strstr(error.message, "nested deeper")))
        return;

    AUTO(json_freep) cJSON *document = json_parse(text, length, &other);
    REQUIRE(accepted == (document != NULL));
    /* The names of the path are matched as they are written, and no server escapes a letter. */
    if (!document || strstr(text, "\\u"))
        return;
    AUTO(buffer_done) Buffer expected = {0};
    split_tree(document, &expected);
    REQUIRE(same_bytes(&whole, &expected));
}
