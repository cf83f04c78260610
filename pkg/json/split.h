/* Reads a JSON document of any size in flat memory, by handing over the elements of one array as they arrive.
 * What is left, with that array empty, is parsed at the end: a reply's status, warnings or continue token.
 *
 *     AUTO(json_splitter_done) JsonSplitter splitter = {.path = "data.result", .on_element = add, .context = sums};
 */
#pragma once

#include "json/json.h"

enum {
    JSON_SPLIT_LIMIT = 16 * 1024 * 1024, /* bytes of one element, and of all that lies outside the array */
    JSON_SPLIT_DEPTH = 256,
};

typedef struct {
    const char *path; /* dotted member names that lead to the array */
    /* Gets the text of one element, NUL-terminated, unparsed and the callback's to overwrite. -1 ends the reading. */
    int (*on_element)(void *context, char *text, size_t length, Error *error);
    void *context;

    /* Private. */
    Buffer rest, element;
    size_t string_start, matched_length; /* the latest string in `rest`; how much of `path` is entered */
    int depth, matched_depth;
    char opening, closing; /* the brackets of the element */
    bool in_string, escaped, in_array, name_matches, after_comma;
} JsonSplitter;

/* The bytes may be cut anywhere. */
int json_splitter_feed(JsonSplitter *splitter, const char *bytes, size_t length, Error *error);
/* The rest of the document, which the caller frees. Fails if it is cut off or is not JSON. */
cJSON *json_splitter_finish(JsonSplitter *splitter, Error *error);
void json_splitter_done(JsonSplitter *splitter);
