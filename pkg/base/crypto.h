/* Hashes, randomness and base64, from OpenSSL. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* 128 bits in hex. */
typedef struct {
    char text[33];
} Digest;

/* The first half of the SHA-256 of the bytes. */
Digest digest_of(const void *bytes, size_t length);
Digest digest_random(void);
/* Evenly spread over [0, 1), for jitter. */
double random_fraction(void);

void base64_encode(const void *bytes, size_t length, Buffer *text);
/* Appends the decoded bytes. Line breaks are allowed. */
int base64_decode(const char *text, Buffer *bytes, Error *error);
