/* Where to listen. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *text; /* as it was given */
    char host[256];   /* "" is every interface */
    char port[6];
} Address;

/* HOST:PORT, [IPV6]:PORT or :PORT. The address refers to the text. */
int address_parse(const char *text, Address *address, Error *error);
/* Returns a listening, non-blocking socket, or -1. */
int address_listen(const Address *address, Error *error);
