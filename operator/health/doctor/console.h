/* Prices as slark's console takes them. It has no API for them, so a person types them in. Pure. */
#pragma once

#include "api/costmodel.h"
#include "health/probes/finding.h"

/* Appends a line for the default price, and one for each override that the console can express. */
void console_print(const char *category, const Method *method, const Tariff *tariff, const char *currency, Buffer *out);
/* A warning that names everything the console cannot take, or SEVERITY_OK. */
Finding console_judge(const Method *method, const Tariff *tariff, const char *currency, Arena *arena);
