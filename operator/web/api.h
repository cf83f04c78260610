/* The report API, as docs/openapi.yaml describes it. */
#pragma once

#include "web/access.h"
#include "web/reply.h"

#define API_PREFIX "/api/"

/* It blocks, and streams. */
void api_handle(Gate *gate, const WebRequest *request, WebReply *reply);
