#include "base/fuzzing.h"
#include "kube/watch.h"

static void on_change(void *out, cJSON *object, bool deleted)
{
    REQUIRE(*json_string(object, "metadata.name") && *json_string(object, "metadata.resourceVersion"));
    buffer_add_char(out, deleted ? '-' : '+');
    json_print(object, out);
    cJSON_Delete(object);
}

static size_t count_whole_lines(const char *text, size_t length)
{
    size_t count = 0;
    for (const char *end = text + length, *newline; (newline = memchr(text, '\n', (size_t)(end - text)));
         text = newline + 1)
        count += text + strspn(text, " \t\v\f\r") < newline;
    return count;
}

/* `out` gets all that a caller could see. */
static void watch_stream(const char *text, size_t length, bool in_pieces, Buffer *out)
{
    AUTO(kube_watch_done) KubeWatch watch = {.on_change = on_change, .context = out};
    Error error;
    bool going = true;
    for (size_t at = 0, piece; going && at < length; at += piece) {
        piece = in_pieces ? piece_at(text, at, length) : length;
        going = succeeded(kube_watch_feed(&watch, text + at, piece, &error), &error);
    }
    REQUIRE(going == (watch.events == count_whole_lines(text, length)));
    buffer_printf(out, " %zu %s %s", watch.events, buffer_text(&watch.version), going ? "" : error.message);
}

static void fuzz(char *text, size_t length)
{
    AUTO(buffer_done) Buffer whole = {0};
    AUTO(buffer_done) Buffer pieces = {0};
    watch_stream(text, length, false, &whole);
    watch_stream(text, length, true, &pieces);
    REQUIRE(same_bytes(&whole, &pieces));
}
