/* The Unix socket of a proxy that signs people in. Whoever can connect to it is believed. */
#pragma once

#include "base/error.h"

/* Returns a listening, non-blocking socket that only this user and the file's group can connect to, or -1. It replaces
 * a socket on which nothing listens, and no other file. */
int proxy_socket_listen(const char *path, Error *error);
/* Is the descriptor that socket, or a connection to it? */
bool proxy_socket_owns(int descriptor);
