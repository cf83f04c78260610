/* The catalog's methods that init may price. Where two would bill one device, the earlier is preferred. */
#pragma once

#include <stdbool.h>

typedef enum {
    OFFER_HAMI,
    OFFER_VGPU,
    OFFER_HAMI_DRA,
    OFFER_VOLCANO,
    OFFER_GPU,
    OFFER_MIG,
    OFFER_NPU,
    OFFER_KAI,
    OFFER_EXTENDED,
    OFFER_QUOTA,
    OFFER_CPU_REQUEST,
    OFFER_CPU_USAGE,
    OFFER_MEMORY_REQUEST,
    OFFER_MEMORY_USAGE,
    OFFER_VOLUME,
    OFFERS
} OfferKind;

/* In a `stock` query, all series that the method's coverage reads. */
#define SOURCE_SERIES "source:series"

/* Absent text is NULL. */
typedef struct {
    const char *item, *method;
    /* What there is to bill, held or not: a query that may name the item's records. Without one, the usage tells. */
    const char *stock;
    const char *device;     /* the label of `stock` that is a device's id. With one, the usage is read too */
    const char *labels[2];  /* the price labels that tell its kinds apart */
    const char *quota_keys; /* a regular expression of the keys that suit its parameter quotaResource */
    const char *evidence;   /* the metrics of `stock`, where coverage answers without them */
    const char *holders;    /* what shows that devices are held while coverage is missing */
    const char *others;     /* what else in the catalog charges for the same thing */
} Offer;

extern const Offer OFFER_TABLE[OFFERS];

static inline bool offer_is_of_dcgm(OfferKind kind)
{
    return kind == OFFER_GPU || kind == OFFER_MIG;
}
