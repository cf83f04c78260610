#include "base/fuzzing.h"
#include "web/address.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    Address address;
    Error error;
    if (!succeeded(address_parse(text, &address, &error), &error))
        return;
    AUTO(buffer_done) Buffer bare = {0};
    AUTO(buffer_done) Buffer bracketed = {0};
    buffer_printf(&bare, "%s:%s", address.host, address.port);
    buffer_printf(&bracketed, "[%s]:%s", address.host, address.port);
    REQUIRE(text_equal(text, bare.data) || text_equal(text, bracketed.data));
    char *end;
    REQUIRE(strtoul(address.port, &end, 10) <= UINT16_MAX && end > address.port && !*end);
}
