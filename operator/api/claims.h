/* The names that a BillingItem holds against other items. api/verdicts.h decides who gets which. */
#pragma once

#include "json/json.h"

typedef struct {
    const char *name;
    const char *digest; /* of its expr */
    bool written;       /* by this item's PrometheusRule, rather than by another that declares it alike */
} RecordClaim;

typedef struct {
    const char *category;
    Strings keys;
    ARRAY(RecordClaim) records;
} Claims;

/* From and to the form of status.claims. What is missing there is empty. */
Claims claims_decode(const cJSON *json, Arena *arena);
cJSON *claims_encode(const Claims *claims);

Claims *claims_copy(const Claims *claims, Arena *arena);
bool claims_equal(const Claims *left, const Claims *right);
