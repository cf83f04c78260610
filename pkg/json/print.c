/* cJSON's own printer rounds numbers, and passes characters that the API server's YAML parser refuses. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "json/json.h"

static bool needs_escape(uint32_t character)
{
    return character < ' ' || (character >= 0x7F && character <= 0x9F) || character == 0x2028 || character == 0x2029 ||
           character == 0xFEFF || character == 0xFFFE || character == 0xFFFF;
}

void json_print_string(const char *text, Buffer *out)
{
    buffer_add_char(out, '"');
    const char *plain = text;
    while (*text) {
        uint32_t character = 0xFFFD;
        size_t length = text_decode(text, &character);
        if (length && character != '"' && character != '\\' && !needs_escape(character)) {
            text += length;
            continue;
        }
        buffer_append(out, plain, (size_t)(text - plain));
        if (character == '"' || character == '\\' || character == '\n')
            buffer_printf(out, "\\%c", character == '\n' ? 'n' : (char)character);
        else
            buffer_printf(out, "\\u%04x", character);
        plain = text += length ? length : 1;
    }
    buffer_append(out, plain, (size_t)(text - plain));
    buffer_add_char(out, '"');
}

void json_print_number(double number, Buffer *out)
{
    char text[32] = "null";
    if (number == trunc(number) && fabs(number) < 1e18) {
        (void)snprintf(text, sizeof text, "%.0f", number);
    } else if (isfinite(number)) {
        for (int digits = 15; digits <= 17 && strtod(text, NULL) != number; digits++)
            (void)snprintf(text, sizeof text, "%.*g", digits, number);
    }
    buffer_add(out, text);
}

static void print_children(const cJSON *parent, Buffer *out)
{
    bool object = cJSON_IsObject(parent);
    buffer_add_char(out, object ? '{' : '[');
    JSON_FOREACH (child, parent) {
        if (object) {
            json_print_string(child->string, out);
            buffer_add_char(out, ':');
        }
        json_print(child, out);
        if (child->next)
            buffer_add_char(out, ',');
    }
    buffer_add_char(out, object ? '}' : ']');
}

void json_print(const cJSON *value, Buffer *out)
{
    if (cJSON_IsString(value))
        json_print_string(value->valuestring, out);
    else if (cJSON_IsNumber(value))
        json_print_number(value->valuedouble, out);
    else if (cJSON_IsObject(value) || cJSON_IsArray(value))
        print_children(value, out);
    else
        buffer_add(out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
}

const char *json_print_to(const cJSON *value, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    json_print(value, &text);
    return arena_strdup(arena, text.data);
}
