#include "web/reply.h"

#include "base/testing.h"

static char PLENTY[REPLY_BUFFER];

/* Each of these stands in for the server, and acts as soon as it is notified. */
static void take_all(void *context)
{
    WebReply *reply = *(WebReply **)context;
    size_t left;
    if (web_reply_state(reply, &left) == REPLY_FLOWING)
        web_reply_take(reply, PLENTY, left);
}

static void hang_up(void *context)
{
    web_reply_abandon(*(WebReply **)context);
}

TEST(an_early_error_replaces_all_that_was_written)
{
    WebReply *reply = web_reply_new(take_all, &reply);
    Error error;
    size_t left;
    web_reply_begin(reply, 200, "text/csv");
    web_reply_header(reply, "x-next-offset", "%d", 5);
    assert_ok(web_reply_stream(reply, "a,b\n", 4, &error), &error);
    assert_int_equal(web_reply_state(reply, &left), REPLY_WAITING);

    web_reply_fail(reply, 503, "no \"ledger\"");
    web_reply_finish(reply);
    assert_int_equal(web_reply_state(reply, &left), REPLY_FINISHED);
    assert_int_equal(reply->status, 503);
    assert_null(pairs_get(&reply->headers, "x-next-offset"));
    assert_string_equal(reply->pending.data, "{\"error\": \"no \\\"ledger\\\"\"}\n");
    web_reply_free(reply);
}

TEST(a_late_error_cuts_the_stream_off_for_good)
{
    WebReply *reply = web_reply_new(take_all, &reply);
    Error error;
    size_t left;
    web_reply_begin(reply, 200, "text/csv");
    assert_ok(web_reply_stream(reply, PLENTY, sizeof PLENTY, &error), &error);
    assert_int_equal(web_reply_state(reply, &left), REPLY_FLOWING);
    assert_int_equal(left, 0);

    web_reply_fail(reply, 503, "no ledger");
    web_reply_finish(reply);
    assert_int_equal(web_reply_state(reply, &left), REPLY_CUT_OFF);
    assert_int_equal(reply->status, 200);
    web_reply_free(reply);
}

TEST(a_maker_that_waits_for_room_learns_that_the_client_has_gone)
{
    WebReply *reply = web_reply_new(hang_up, &reply);
    Error error;
    assert_fails(web_reply_stream(reply, PLENTY, sizeof PLENTY, &error), &error, "the client has gone");
    assert_int_equal(error.kind, ERROR_CANCELLED);
    web_reply_free(reply);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_early_error_replaces_all_that_was_written),
        cmocka_unit_test(a_late_error_cuts_the_stream_off_for_good),
        cmocka_unit_test(a_maker_that_waits_for_room_learns_that_the_client_has_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
