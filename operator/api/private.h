/* The parts of a CostModel that have files of their own, because the ledger stores them too. */
#pragma once

#include "api/costmodel.h"
#include "api/field.h"

#define DIGITS "0123456789"

/* Limits of crds/costmodels.yaml. A literal is a price or a time. */
enum { MAP_LIMIT = 32, LITERAL_LENGTH = 40, OBJECT_NAME_LENGTH = 253 };

/* Reads the members price and overrides. */
Tariff field_tariff(Field field);
Endpoint field_endpoint(Field field);
Dimensions field_dimensions(Field list, const char *zone);

/* A whole hour, or a date in the zone; UNDATED if absent. */
int64_t field_hour(Field field, const char *zone);
/* A list of values to match, which may be absent but not empty. */
Strings field_values(Field list);
/* Sets the member, unless there are none. */
void values_encode(const Strings *values, const char *name, cJSON *json);
/* A number or a decimal string, with up to PRICE_PLACES decimals; 0 if absent. */
Decimal field_decimal(Field field, bool may_be_negative);
Decimal field_positive(Field field);
LabelMatches field_matches(Field map, size_t most);
/* NO_MONTH if absent. */
YearMonth field_month(Field field);
/* Names of BillingItems, which may be absent but not empty. */
Strings field_items(Field list);
void field_invoicing(Field field, Invoicing *invoicing);
