#include <math.h>
#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "yaml/scalar.h"
#include "yaml/yaml.h"

static int append_output(void *out, unsigned char *bytes, size_t length)
{
    buffer_append(out, bytes, length);
    return 1;
}

/* With valid UTF-8 and events in order, libyaml fails only for lack of memory. */
static void require(int succeeded)
{
    if (!succeeded)
        alloc_failed();
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style)
{
    yaml_event_t event;
    require(yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, true, true, style) &&
            yaml_emitter_emit(emitter, &event));
}

/* libyaml falls back to quotes by itself where the syntax needs them. */
static yaml_scalar_style_t style_of(const char *text)
{
    /* NEL, LS and PS break a line for some readers only, so they have to be escaped. */
    bool odd_break = strstr(text, "\xC2\x85") || strstr(text, "\xE2\x80\xA8") || strstr(text, "\xE2\x80\xA9");
    if (odd_break || scalar_needs_quotes(text))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    return strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
}

static void emit_string(yaml_emitter_t *emitter, const char *text)
{
    size_t size = strlen(text) + sizeof "...";
    AUTO(freep) char *valid = xcalloc(size, 1);
    text_copy(valid, size, text);
    emit_scalar(emitter, valid, style_of(valid));
}

/* A number, a boolean or null. */
static void emit_literal(yaml_emitter_t *emitter, const cJSON *value)
{
    AUTO(buffer_done) Buffer json = {0};
    AUTO(buffer_done) Buffer text = {0};
    json_print(value, &json);
    const char *exponent = cJSON_IsNumber(value) ? strchr(json.data, 'e') : NULL;
    if (exponent && fabs(value->valuedouble) >= 1 && fabs(value->valuedouble) < 1e21)
        buffer_printf(&text, "%.0f", value->valuedouble);
    else if (exponent && !strchr(json.data, '.')) /* YAML 1.1 takes 5e-07 for a string */
        buffer_printf(&text, "%.*s.0%s", (int)(exponent - json.data), json.data, exponent);
    else if (text_equal(json.data, "-0")) /* an integer zero has no sign */
        buffer_add(&text, "-0.0");
    emit_scalar(emitter, text_or(text.data, json.data), YAML_PLAIN_SCALAR_STYLE);
}

static void emit_value(yaml_emitter_t *emitter, const cJSON *value)
{
    yaml_event_t event;
    if (cJSON_IsObject(value)) {
        require(yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE) &&
                yaml_emitter_emit(emitter, &event));
        JSON_FOREACH (member, value) {
            emit_string(emitter, member->string);
            emit_value(emitter, member);
        }
        require(yaml_mapping_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event));
    } else if (cJSON_IsArray(value)) {
        require(yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE) &&
                yaml_emitter_emit(emitter, &event));
        JSON_FOREACH (element, value)
            emit_value(emitter, element);
        require(yaml_sequence_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event));
    } else if (cJSON_IsString(value)) {
        emit_string(emitter, value->valuestring);
    } else {
        emit_literal(emitter, value);
    }
}

void yaml_print(const cJSON *value, Buffer *out)
{
    AUTO(yaml_emitter_delete) yaml_emitter_t emitter;
    yaml_event_t event;
    require(yaml_emitter_initialize(&emitter));
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    require(yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) && yaml_emitter_emit(&emitter, &event));
    require(yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
            yaml_emitter_emit(&emitter, &event));
    emit_value(&emitter, value);
    /* This flushes. The stream is left open, since ending it may add a "..." line. */
    require(yaml_document_end_event_initialize(&event, true) && yaml_emitter_emit(&emitter, &event));
}
