/* What the operator serves. */
#pragma once

#include "web/server.h"

/* A WebHandler whose context is the Environment. */
void routes_handle(void *environment, const WebRequest *request, WebResponse *response);
