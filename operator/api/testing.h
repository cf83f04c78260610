/* For unit tests: resources written as YAML. */
#pragma once

#include "api/costmodel.h"
#include "base/testing.h"
#include "yaml/yaml.h"

PRINTF(1, 2) static inline cJSON *testing_yaml(const char *format, ...)
{
    AUTO(buffer_done) Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("test", text.data, text.length, &documents, &error), &error);
    assert_int_equal(documents.count, 1);
    return documents.count ? TAKE(documents.items->root) : NULL;
}

/* `spec` is the inside of a flow mapping. */
static inline BillingItem *testing_item(const char *name, const char *spec)
{
    AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: %s}, spec: {%s}}", name, spec);
    return billing_item_decode(json);
}

/* `start` is how the message begins, or NULL for no problem. */
static inline void assert_problem(Problem problem, const char *start)
{
    const char *message = problem.message ? problem.message : "no problem";
    if (start ? strncmp(message, start, strlen(start)) != 0 : problem.message != NULL)
        fail_msg("expected \"%s\", got \"%s\"", start ? start : "no problem", message);
    if (problem.message)
        assert_memory_equal(problem.message, problem.field, strlen(problem.field));
}
