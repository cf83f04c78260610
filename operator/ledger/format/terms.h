/* What turns an hour's usage into money. It is fixed when the hour is opened, and the ledger keeps it. */
#pragma once

#include "api/costmodel.h"

typedef struct {
    const char *currency, *time_zone, *unit;
    int64_t divisor;
    int64_t minimum_duration; /* seconds */
    Tariff tariff;
    const char *cluster; /* the name that overrides know the hour's cluster by; empty if none asks */
    Dimensions dimensions;
    bool idle, efficiency;
    const char *service_category; /* as in Method */
} Terms;

/* The stored form. Equal terms give equal text. */
const char *terms_encode(const Terms *terms, Arena *arena);
int terms_decode(const char *text, Arena *arena, Terms *terms, Error *error);
