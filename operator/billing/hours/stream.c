#include "billing/hours/stream.h"

#include "base/timestamp.h"

Likeness stream_likeness(const Stream *stream, const Hour *hour, const Aliases *aliases)
{
    const PricedMethod *priced = stream->priced;
    if (!hour_is_of_cluster(hour, stream->cluster->name, aliases))
        return LIKENESS_NONE;
    return hour_likeness(hour, priced->item, priced->name, priced->method->key, aliases);
}

Assignment stream_new_hour(Stream *stream, const Price *price, int64_t start)
{
    Hour hour = {.id = {start, stream->cluster->name, stream->priced->method->key},
                 .phase = PHASE_PENDING,
                 .message = "",
                 .next_try = start + HOUR};
    return (Assignment){hour, stream, price};
}
