#include "kube/list.h"

#include "json/split.h"
#include "kube/request.h"

enum { PAGE_TIMEOUT = 70 }; /* seconds; the server gives up after 60 */

typedef struct {
    const KubeSelection *selection;
    int (*on_object)(void *context, cJSON *, Error *);
    void *context;
} Listing;

static int on_element(void *context, char *text, size_t length, Error *error)
{
    const Listing *listing = context;
    AUTO(json_freep) cJSON *object = json_parse(text, length, error);
    if (!object)
        return error_set(error, ERROR_FAILED, "the API server listed something that is not an object: %s",
                         error->message);
    if (!*json_string(object, "metadata.name"))
        return error_set(error, ERROR_FAILED, "the API server listed something that is not an object");
    /* Items of built-in lists lack what the same object has in a watch. */
    if (!json_member(object, "kind")) {
        json_set_string(object, "apiVersion", listing->selection->collection.resource->api_version);
        json_set_string(object, "kind", listing->selection->collection.resource->kind);
    }
    return listing->on_object(listing->context, object, error);
}

static int on_data(void *splitter, const char *bytes, size_t length, Error *error)
{
    return json_splitter_feed(splitter, bytes, length, error);
}

/* Returns the page without its items. */
static cJSON *read_page(KubeClient *client, Listing *listing, const char *token, Error *error)
{
    const KubeSelection *selection = listing->selection;
    AUTO(json_splitter_done) JsonSplitter splitter = {.path = "items", .on_element = on_element, .context = listing};
    KubeRequest request = {
        .target = {selection->collection.resource, selection->collection.namespace, NULL},
        .query = {{"limit", "500"},
                  {"continue", token},
                  {"labelSelector", selection->label_selector},
                  {"fieldSelector", selection->field_selector}},
        .accept = selection->metadata_only ? KUBE_ACCEPT_METADATA_LIST : NULL,
        .timeout = PAGE_TIMEOUT,
        .on_data = on_data,
        .context = &splitter,
    };
    return kube_request_send(client, &request, NULL, error) < 0 ? NULL : json_splitter_finish(&splitter, error);
}

int kube_list_versioned(KubeClient *client, const KubeSelection *selection,
                        int (*on_object)(void *context, cJSON *, Error *), void *context, Buffer *version, Error *error)
{
    Listing listing = {selection, on_object, context};
    AUTO(json_freep) cJSON *page = NULL;
    do {
        AUTO(json_freep) cJSON *previous = page;
        page = read_page(client, &listing, json_string(previous, "metadata.continue"), error);
        if (!page)
            return -1;
        /* Whatever else answers in the server's place must not pass for an empty collection. */
        if (!*json_string(page, "metadata.resourceVersion"))
            return error_set(error, ERROR_FAILED, "the API server's reply is not a list");
    } while (*json_string(page, "metadata.continue"));

    buffer_truncate(version, 0);
    buffer_add(version, json_string(page, "metadata.resourceVersion"));
    return 0;
}

int kube_list(KubeClient *client, const KubeSelection *selection, int (*on_object)(void *context, cJSON *, Error *),
              void *context, Error *error)
{
    AUTO(buffer_done) Buffer version = {0};
    return kube_list_versioned(client, selection, on_object, context, &version, error);
}
