#include "billing/hours/probe.h"

#include "base/text.h"
#include "billing/attribute/describe.h"
#include "billing/attribute/dimensions.h"
#include "billing/meter/survey.h"

static void add_listing(PromqlInputs *inputs, ListingKind kind)
{
    promql_inputs_add(inputs, arena_printf(&inputs->arena, "%s[%ds]", listing_metric(kind), 2 * LISTING_MARGIN),
                      &(Pairs){0});
}

/* All that usage_describe() may ask for. */
static PromqlInputs listings_of(const HourProbe *probe)
{
    PromqlInputs inputs = {0};
    if (!probe->hour->result.resources)
        return inputs;
    for (ListingKind kind = LISTING_POD_INFO; kind <= LISTING_JOB_OWNER && !text_empty(probe->recipe->mappers.pod);
         kind++)
        add_listing(&inputs, kind);
    ARRAY_FOREACH (dimension, probe->dimensions)
        ARRAY_FOREACH (source, &dimension->sources)
            if (source->kind != SOURCE_VALUE && !(probe->own && source_reads_namespace(source->kind)))
                add_listing(&inputs, listing_of_source(source->kind));
    if (!probe->own && !*probe->recipe->usage.mappers.project)
        add_listing(&inputs, LISTING_NAMESPACE_LABELS);
    return inputs;
}

Digest hour_probe(const HourProbe *probe, const Prom *prom)
{
    AUTO(promql_inputs_done) PromqlInputs inputs = survey_inputs(probe->recipe, false);
    AUTO(promql_inputs_done) PromqlInputs listings = listings_of(probe);
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer answer = {0};
    int64_t hour = probe->hour->id.start;
    buffer_printf(&answer, "%s %d %d\n", recipe_encode(probe->recipe, &arena), probe->from_source, probe->enforced);
    if (!survey_count(prom, &inputs, hour, &answer) ||
        (listings.list.count && !survey_count(prom, &listings, hour + LISTING_MARGIN, &answer)))
        return (Digest){0};
    return digest_of(answer.data, answer.length);
}
