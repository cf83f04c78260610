/* The dashboard's files, which are part of the binary. */
#pragma once

#include "web/reply.h"

/* False if there is no such file. */
bool assets_serve(const char *path, WebReply *reply);
