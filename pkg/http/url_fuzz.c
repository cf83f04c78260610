#include "base/fuzzing.h"
#include "http/url.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(buffer_done) Buffer shown = {0};
    AUTO(buffer_done) Buffer extended = {0};
    AUTO(buffer_done) Buffer rerouted = {0};
    AUTO(buffer_done) Buffer route = {0};
    Error error;
    url_describe(text, &shown);
    if (!succeeded(url_check(text, &error), &error)) {
        REQUIRE(text_equal(shown.data, "(a malformed URL)"));
        return;
    }
    REQUIRE(!url_has_credentials(shown.data));

    REQUIRE(url_extend(text, "/api/v1/query", &extended, &error) == 0 && strstr(extended.data, "/api/v1/query"));
    REQUIRE(url_check(extended.data, &error) < 0 || url_has_credentials(extended.data) == url_has_credentials(text));
    REQUIRE(url_reroute(text, "api.example", &rerouted, &route, &error) == 0 && strstr(rerouted.data, "api.example"));
}
