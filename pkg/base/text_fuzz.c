#include <locale.h>
#include <uchar.h>

#include "base/fuzzing.h"

static void require_libc_agrees(const char *text)
{
    uint32_t ours = 0;
    char32_t theirs = 0;
    size_t length = mbrtoc32(&theirs, text, strlen(text), &(mbstate_t){0});
    /* glibc also takes what lies beyond Unicode. */
    bool valid = length <= 4 && theirs <= 0x10FFFF;
    REQUIRE(text_decode(text, &ours) == (valid ? length : 0));
    REQUIRE(!valid || ours == theirs);
}

static void fuzz(char *text, size_t length)
{
    REQUIRE(MB_CUR_MAX > 1 || setlocale(LC_CTYPE, "C.UTF-8"));
    for (const char *at = text; *at; at++)
        require_libc_agrees(at);

    size_t size = 4 + length % 61;
    AUTO(freep) char *copy = xcalloc(size, 1);
    text_copy(copy, size, text);
    REQUIRE(text_is_utf8(copy));
    REQUIRE(strlen(text) < size ? text_equal(copy, text) == text_is_utf8(text) : text_ends_with(copy, "..."));
}
