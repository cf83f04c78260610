#include "ledger/format/document.h"

#include <inttypes.h>
#include <string.h>

cJSON *document_new(int64_t version)
{
    cJSON *document = cJSON_CreateObject();
    json_set_integer(document, "version", version);
    return document;
}

cJSON *document_parse(const char *text, int64_t newest, Error *error)
{
    AUTO(json_freep) cJSON *document = json_parse(text, strlen(text), error);
    int64_t version = json_integer(document, "version", 1);
    if (!document)
        error_prefix(error, "a stored document is malformed");
    else if (version > newest)
        error_fill(error, ERROR_INVALID,
                   "a stored document is of version %" PRId64 ", newer than the %" PRId64
                   " that this release knows: upgrade slark-operator",
                   version, newest);
    else
        return TAKE(document);
    return NULL;
}
