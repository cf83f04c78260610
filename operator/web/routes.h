/* What the operator serves. */
#pragma once

#include "web/api.h"

/* A WebHandler whose context is a Gate. Paths below API_PREFIX are the slow ones. */
void routes_handle(void *context, const WebRequest *request, WebReply *reply);
