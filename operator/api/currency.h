/* What ISO 4217 says of a currency's code. */
#pragma once

#include <stdbool.h>

bool currency_is_known(const char *code);
/* The decimals of its minor unit; 2 if it has none, or is not known. */
int currency_places(const char *code);
