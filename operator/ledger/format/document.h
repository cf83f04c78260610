/* What stored terms and recipes have in common: each is a JSON object that states the version of its form. */
#pragma once

#include "json/json.h"

/* An object that has only its version. */
cJSON *document_new(int64_t version);
/* Fails on a version after `newest`, whose members this release would silently leave out of a bill. A document that
 * states no version is of version 1. */
cJSON *document_parse(const char *text, int64_t newest, Error *error);
