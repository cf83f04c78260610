#include "kube/watch.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "kube/request.h"

enum { DEADLINE_SLACK = 10 }; /* seconds */

static int read_event(KubeWatch *watch, const Buffer *line, Error *error)
{
    static const char *const changes[] = {"ADDED", "MODIFIED", "DELETED"};
    AUTO(json_freep) cJSON *event = json_parse(line->data, line->length, error);
    if (!event)
        return error_set(error, ERROR_FAILED, "the API server sent something that is not a watch event: %s",
                         error->message);
    cJSON *object = json_member(event, "object");
    const char *type = json_string(event, "type");
    if (text_equal(type, "ERROR"))
        return kube_request_failure((int)json_integer(object, "code", 500), 0, object, error);

    const char *version = json_string(object, "metadata.resourceVersion");
    bool is_change = text_index(type, changes, COUNT_OF(changes)) >= 0 && *json_string(object, "metadata.name");
    if (!*version || !(is_change || text_equal(type, "BOOKMARK")))
        return error_set(error, ERROR_FAILED, "the API server sent something that is not a watch event");
    buffer_truncate(&watch->version, 0);
    buffer_add(&watch->version, version);
    watch->events++;
    if (is_change)
        watch->on_change(watch->context, cJSON_DetachItemViaPointer(event, object), text_equal(type, "DELETED"));
    return 0;
}

int kube_watch_feed(KubeWatch *watch, const char *bytes, size_t length, Error *error)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t piece = (size_t)((newline ? newline : end) - bytes);
        if (watch->line.length + piece > KUBE_WATCH_LINE_LIMIT)
            return error_set(error, ERROR_TOO_LARGE, "an event is larger than %d MiB", KUBE_WATCH_LINE_LIMIT >> 20);
        buffer_append(&watch->line, bytes, piece);
        if (!newline)
            break;
        buffer_trim(&watch->line);
        if (watch->line.length && read_event(watch, &watch->line, error) < 0)
            return -1;
        buffer_done(&watch->line);
        bytes = newline + 1;
    }
    return 0;
}

static int on_data(void *watch, const char *bytes, size_t length, Error *error)
{
    return kube_watch_feed(watch, bytes, length, error);
}

int kube_watch_run(KubeClient *client, const KubeSelection *selection, int seconds, KubeWatch *watch, Error *error)
{
    char timeout[16];
    (void)snprintf(timeout, sizeof timeout, "%d", seconds);
    AUTO(freep) char *version = xstrdup(buffer_text(&watch->version));
    KubeRequest request = {
        .target = {selection->collection.resource, selection->collection.namespace, NULL},
        .query = {{"watch", "true"},
                  {"resourceVersion", version},
                  {"allowWatchBookmarks", "true"},
                  {"timeoutSeconds", timeout},
                  {"labelSelector", selection->label_selector},
                  {"fieldSelector", selection->field_selector}},
        .accept = selection->metadata_only ? KUBE_ACCEPT_METADATA : NULL,
        .timeout = seconds + DEADLINE_SLACK,
        .on_data = on_data,
        .context = watch,
    };
    watch->events = 0;
    int result = kube_request_send(client, &request, NULL, error);
    /* An unfinished line has not moved the version, so the next run delivers it whole. */
    buffer_done(&watch->line);
    return result;
}

void kube_watch_done(KubeWatch *watch)
{
    buffer_done(&watch->version);
    buffer_done(&watch->line);
}
