/* Whether applying one manager's part of a status would change anything. */
#pragma once

#include "json/json.h"

/* Whether `whole` shows all of `part`. The lists `conditions` and `methods` are shared between managers, element by
 * element, under the keys `type` and `name`. Any other list must match whole. */
bool kube_fields_shown(const cJSON *part, const cJSON *whole);
/* Whether `part` still has every field in `owned`, a FieldsV1 set or NULL, so that applying it withdraws none. */
bool kube_fields_kept(const cJSON *part, const cJSON *owned);
