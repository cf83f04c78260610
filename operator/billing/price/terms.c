#include "billing/price/terms.h"

#include "base/text.h"

Terms terms_of(const CostModel *model, const Price *price, const Method *method, const char *cluster)
{
    bool asked = false;
    ARRAY_FOREACH (override, &price->tariff.overrides)
        asked |= override->clusters.count > 0;
    return (Terms){.currency = model->currency,
                   .time_zone = model->time_zone,
                   .unit = method->unit.en,
                   .divisor = method->divisor,
                   .minimum_duration = method->meter.minimum_duration,
                   .tariff = price->tariff,
                   .cluster = asked ? cluster : "",
                   .dimensions = model->dimensions,
                   .service_category = method->service_category,
                   .idle = price->idle,
                   .efficiency = price->efficiency};
}

const Price *price_at(const CostModel *model, const char *item, const char *method, int64_t hour)
{
    const Price *latest = NULL;
    ARRAY_FOREACH (price, &model->prices)
        if (price->from <= hour && (!latest || price->from > latest->from) && text_equal(price->item, item) &&
            text_equal(price->method, method))
            latest = price;
    return latest;
}

bool terms_count_in(const Terms *terms, const char *unit, int64_t divisor)
{
    return terms->divisor == divisor && text_equal(terms->unit, unit);
}
