#include "health/doctor/cards.h"

#include "base/text.h"
#include "health/doctor/holdings.h"

/* MIG has only the second. A card at rest shows a trace of activity. The last is the first's old name. */
#define BUSY "DCGM_FI_DEV_GPU_UTIL >= 5 or DCGM_FI_PROF_GR_ENGINE_ACTIVE >= 0.05 or dcgm_gpu_utilization >= 5"
/* A time-sliced card may name its pods on only some of them. */
static const char *const GAUGES[] = {"DCGM_FI_DEV_SM_CLOCK", "DCGM_FI_DEV_GPU_UTIL",          "DCGM_FI_DEV_FB_USED",
                                     "DCGM_FI_DEV_FB_FREE",  "DCGM_FI_PROF_GR_ENGINE_ACTIVE", "dcgm_gpu_utilization"};
#define EXPORTER_PODS ".*dcgm-exporter.*"

/* Without honorLabels, with old-style labels, and with honorLabels. */
static const char *const POD_LABELS[] = {"exported_pod", "pod_name", "pod"};

CardKinds card_kinds_of(const char *query, Arena *arena)
{
    bool any = false;
    CardKinds picked = {0};
    Selectors selectors = selectors_of(query, arena);
    ARRAY_FOREACH (selector, &selectors) {
        if (!selector_is_of_dcgm(selector))
            continue;
        any = true;
        ARRAY_FOREACH (matcher, &selector->matchers) {
            if (!text_equal(matcher->label, "GPU_I_ID"))
                continue;
            bool whole = (*matcher->comparison == '=') == !*matcher->value;
            picked.whole |= whole;
            picked.instances |= !whole;
        }
    }
    return picked.whole || picked.instances ? picked : (CardKinds){any, any};
}

/* Prometheus puts the exporter's own pod on a series that has none, as it does on `up`. */
static const char *named_query(const char *exporter_pods, Arena *arena)
{
    AUTO(buffer_done) Buffer query = {0};
    for (size_t i = 0; i < COUNT_OF(POD_LABELS); i++) {
        AUTO(buffer_done) Buffer named = {0};
        for (size_t gauge = 0; gauge < COUNT_OF(GAUGES); gauge++) {
            const char *series = arena_printf(arena, "%s{%s!~\"|%s\"}", GAUGES[gauge], POD_LABELS[i], exporter_pods);
            buffer_separate(&named, " or ");
            buffer_printf(&named, "%s or last_over_time(%s[" RECENT "])", series, series);
        }
        buffer_separate(&query, " or ");
        buffer_printf(&query, "((%s) unless on (job, instance, %s) up)", named.data, POD_LABELS[i]);
    }
    return arena_strdup(arena, query.data);
}

static const char *column(const Pairs *row, const char *name, const char *fallback)
{
    return text_or(pairs_get(row, name), fallback);
}

static const char *add_cards(const Reading *reading, const char *query, CardList *cards)
{
    const Answer *answer =
        probe_group(reading->probe, query,
                    COLUMNS({PROBE_CLUSTER, reading->method->usage.mappers.cluster}, {"slark_host", "Hostname"},
                            {"slark_new_host", "hostname"}, {"slark_target", "instance"}, {"slark_id", "UUID"},
                            {"slark_old_id", "uuid"}, {"slark_number", "gpu"}, {"slark_mig", "GPU_I_ID"}));
    ARRAY_FOREACH (row, &answer->rows)
        if (row_is_of_cluster(row, reading->cluster->name))
            *ARRAY_PUSH(cards) =
                (Card){column(row, "slark_host", column(row, "slark_new_host", column(row, "slark_target", ""))),
                       column(row, "slark_id", column(row, "slark_old_id", column(row, "slark_number", ""))),
                       column(row, "slark_mig", "")};
    return answer->failure;
}

const char *cards_gather(const Reading *reading, const Pairs *parameters, Cards *cards)
{
    const char *failure = add_cards(reading, BUSY, &cards->busy);
    if (failure || !cards->busy.count)
        return failure;
    const char *exporter_pods = text_or(pairs_get(parameters, "exporterPods"), EXPORTER_PODS);
    return add_cards(reading, named_query(exporter_pods, &reading->probe->arena), &cards->named);
}

void cards_done(Cards *cards)
{
    array_done(&cards->busy);
    array_done(&cards->named);
}

static const char *card_name(Card card, Arena *arena)
{
    return arena_printf(arena, "%s%s%s%s%s", card.id, *card.instance ? " instance " : "", card.instance,
                        *card.node ? " on " : "", card.node);
}

Finding cards_judge(const Cards *cards, CardKinds kinds, const Map *billed, Arena *arena)
{
    /* A partitioned card has no pod of its own: it is busy with those of its instances. */
    AUTO(map_done) Map named = {0};
    ARRAY_FOREACH (card, &cards->named) {
        map_entry(&named, card_name(*card, arena));
        map_entry(&named, card_name((Card){card->node, card->id, ""}, arena));
    }
    AUTO(array_done) Strings unpaid = {0};
    ARRAY_FOREACH (card, &cards->busy) {
        const char *name = card_name(*card, arena);
        if ((*card->instance ? kinds.instances : kinds.whole) && !map_has(&named, name) && !map_has(billed, card->id))
            *ARRAY_PUSH(&unpaid) = name;
    }
    if (!unpaid.count)
        return (Finding){SEVERITY_OK, .message = "no busy card lacks a pod"};
    return (Finding){SEVERITY_WARNING, .message = arena_printf(
                                           arena,
                                           "cards are busy but name no pod, so no workload pays for them: %s. For DRA "
                                           "claims, run dcgm-exporter with --kubernetes-enable-dra. Otherwise check "
                                           "that it runs with --kubernetes and reaches the kubelet's pod-resources "
                                           "socket, or price the item of the scheduler that hands them out",
                                           names_join(&unpaid, "", arena))};
}
