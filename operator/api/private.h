/* The readers that several decoders share. They behave as those of field.h do. */
#pragma once

#include "api/costmodel.h"
#include "api/field.h"

#define DIGITS "0123456789"

/* Limits of the CRDs. A literal is a figure or a time. */
enum { MAP_LIMIT = 32, LITERAL_LENGTH = 40, OBJECT_NAME_LENGTH = 253 };

/* A number or a decimal string, with up to PRICE_PLACES decimals; 0 if absent. */
Decimal field_decimal(Field field, bool may_be_negative);
Decimal field_positive(Field field);
/* A whole hour, or a date in the zone; UNDATED if absent. */
int64_t field_hour(Field field, const char *zone);
/* NO_MONTH if absent. */
YearMonth field_month(Field field);
/* Takes the hours or months that the members from and to gave. Either may be absent. */
void field_require_later(Field parent, int64_t from, int64_t to);

/* Reads each element of what field_list() has returned. */
Strings field_strings(Field list, const char *(*read)(Field, size_t), size_t longest);
/* Names of BillingItems. */
Strings field_items(Field list, size_t fewest);
/* A list of values to match, which may be absent but not empty. */
Strings field_values(Field list);
/* Sets the member, unless there are none. */
void values_encode(const Strings *values, const char *name, cJSON *json);
LabelMatches field_matches(Field map, size_t most);

/* The parts of a CostModel that the ledger stores too. A tariff is the members price and overrides. */
Tariff field_tariff(Field field);
Endpoint field_endpoint(Field field, size_t longest_selector);
Dimensions field_dimensions(Field list, const char *zone);
void field_invoicing(Field field, Invoicing *invoicing);
