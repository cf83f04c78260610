#include "billing/hours/billing.h"

#include "base/text.h"
#include "base/timestamp.h"

int64_t listed_from(int64_t now)
{
    return hour_of(now) - LISTED_HOURS * HOUR;
}

static void forget_aliases(Books *books)
{
    array_done(&books->aliases);
    arena_done(&books->arena);
}

void books_read_aliases(Books *books)
{
    forget_aliases(books);
    books->aliases = ledger_aliases(books->ledger, books->settings->cluster_name, &books->arena);
}

void books_done(Books *books)
{
    forget_aliases(books);
    ledger_closep(&books->ledger);
}

bool books_same_cluster(const Books *books, const char *cluster, const Hour *hour)
{
    return aliases_match(&books->aliases, ALIAS_CLUSTER, cluster, hour->id.cluster, hour->id.start);
}

bool stream_has(const Stream *stream, const Books *books, const Hour *hour)
{
    const PricedMethod *priced = stream->priced;
    return books_same_cluster(books, stream->cluster->name, hour) &&
           (aliases_match(&books->aliases, ALIAS_KEY, priced->method->key, hour->id.key, hour->id.start) ||
            (text_equal(hour->item, priced->item) && text_equal(hour->method, priced->name)));
}

void stream_assign(Stream *stream, const Books *books, const Price *price, Hour *hour)
{
    AUTO(arena_done) Arena arena = {0};
    const Method *method = stream->priced->method;
    if (!stream->recipe) {
        Recipe recipe = recipe_of(method, &books->plan->records, &stream->cluster->prometheus, &arena);
        stream->recipe = ledger_store_document(books->ledger, recipe_encode(&recipe, &arena));
    }
    if (stream->price != price) {
        Terms terms = terms_of(stream->model, price, method);
        stream->terms = ledger_store_document(books->ledger, terms_encode(&terms, &arena));
        stream->price = price;
    }
    hour->meter = books->settings->cluster_name;
    hour->model = stream->model->name;
    hour->item = stream->priced->item;
    hour->method = stream->priced->name;
    hour->terms = stream->terms;
    hour->recipe = stream->recipe;
}
