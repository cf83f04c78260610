#include "kube/watch.h"

#include "base/testing.h"

static const char STREAM[] =
    "{\"type\":\"ADDED\",\"object\":{\"metadata\":{\"name\":\"a\",\"resourceVersion\":\"1\"}}}\n"
    "{\"type\":\"DELETED\",\"object\":{\"metadata\":{\"name\":\"b\",\"resourceVersion\":\"2\"}}}\r\n\n"
    "{\"type\":\"BOOKMARK\",\"object\":{\"metadata\":{\"resourceVersion\":\"3\"}}}\n"
    "{\"type\":\"ADDED\",\"object\":{\"metadata\":{\"name\":\"unfinished\",\"resourceVersion\":\"4\"";

static void record(void *seen, cJSON *object, bool deleted)
{
    buffer_printf(seen, "%c%s", deleted ? '-' : '+', json_string(object, "metadata.name"));
    cJSON_Delete(object);
}

static int feed(const char *text, Error *error)
{
    AUTO(kube_watch_done) KubeWatch watch = {0};
    return kube_watch_feed(&watch, text, strlen(text), error);
}

TEST(the_stream_may_be_cut_anywhere)
{
    for (size_t cut = 0; cut < sizeof STREAM; cut++) {
        AUTO(buffer_done) Buffer seen = {0};
        AUTO(kube_watch_done) KubeWatch watch = {.on_change = record, .context = &seen};
        Error error;
        assert_ok(kube_watch_feed(&watch, STREAM, cut, &error), &error);
        assert_ok(kube_watch_feed(&watch, STREAM + cut, strlen(STREAM + cut), &error), &error);
        assert_string_equal(buffer_text(&seen), "+a-b");
        assert_string_equal(buffer_text(&watch.version), "3");
    }
}

TEST(an_error_event_fails_like_a_reply)
{
    Error error;
    assert_fails(feed("{\"type\":\"ERROR\",\"object\":{\"code\":410,\"message\":\"too old\"}}\n", &error), &error,
                 "too old");
    assert_int_equal(error.http_status, 410);
    assert_fails(feed("{\"type\":\"ERROR\",\"object\":{\"code\":429,\"details\":{\"retryAfterSeconds\":3}}}\n", &error),
                 &error, "429");
    assert_int_equal(error.retry_after, 3);
}

TEST(other_text_is_refused)
{
    Error error;
    assert_fails(feed("<html>\n", &error), &error, "not a watch event");
    assert_fails(feed("{\"type\":\"ADDED\",\"object\":{}}\n", &error), &error, "not a watch event");
    AUTO(freep) char *endless = xcalloc(1, KUBE_WATCH_LINE_LIMIT + 2);
    memset(endless, 'x', KUBE_WATCH_LINE_LIMIT + 1);
    assert_fails(feed(endless, &error), &error, "larger than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stream_may_be_cut_anywhere),
        cmocka_unit_test(an_error_event_fails_like_a_reply),
        cmocka_unit_test(other_text_is_refused),
    };
    return cmocka_run_group_tests_name("kube/watch", tests, NULL, NULL);
}
