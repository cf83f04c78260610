#include "base/crypto.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <string.h>

static Digest in_hex(const unsigned char *bytes)
{
    Digest digest = {0};
    for (size_t i = 0; i + 1 < sizeof digest.text; i++)
        digest.text[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    return digest;
}

static void fill_randomly(void *bytes, int length)
{
    if (RAND_bytes(bytes, length) != 1)
        abort();
}

Digest digest_of(const void *bytes, size_t length)
{
    unsigned char hash[SHA256_DIGEST_LENGTH];
    if (!SHA256(bytes, length, hash))
        alloc_failed();
    return in_hex(hash);
}

Digest digest_random(void)
{
    unsigned char bytes[16];
    fill_randomly(bytes, sizeof bytes);
    return in_hex(bytes);
}

double random_fraction(void)
{
    uint32_t bits = 0;
    fill_randomly(&bits, sizeof bits);
    return bits / 4294967296.0;
}

void base64_encode(const void *bytes, size_t length, Buffer *text)
{
    EVP_EncodeBlock((unsigned char *)buffer_extend(text, (length + 2) / 3 * 4), bytes, (int)length);
}

int base64_decode(const char *text, Buffer *bytes, Error *error)
{
    AUTO(buffer_done) Buffer packed = {0};
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            buffer_add_char(&packed, *text);
    AUTO(freep) unsigned char *decoded = xcalloc(packed.length + 1, 1);
    int length = EVP_DecodeBlock(decoded, (const unsigned char *)buffer_text(&packed), (int)packed.length);
    /* OpenSSL takes padding anywhere, and counts it as zero bytes. */
    const char *padding = strchrnul(buffer_text(&packed), '=');
    size_t padded = strspn(padding, "=");
    if (length < 0 || (size_t)length * 4 != packed.length * 3 || padded > 2 || padding[padded])
        return error_set(error, ERROR_INVALID, "not base64");
    buffer_append(bytes, decoded, (size_t)length - padded);
    return 0;
}
