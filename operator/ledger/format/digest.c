#include "ledger/format/digest.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum { DIGEST_CHUNK = 32 * 1024 };

static void add_field(Buffer *text, const char *field)
{
    buffer_append(text, field, strlen(field) + 1);
}

static void add_extras(Buffer *text, const Resource *resource)
{
    if (resource->attributes)
        attributes_spell(resource->attributes, text);
    if (resource->used)
        add_field(text, decimal_format(*resource->used).text);
}

static Digest digest_2(const Result *result)
{
    const Usage *usage = result->usage;
    const Charges *charges = result->charges;
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %s %s %d\n", result->terms->currency, result->terms->unit, usage->coverage.steps,
                  result->phase == PHASE_BILLED);
    size_t line = 0;
    ARRAY_FOREACH (subtotal, &charges->subtotals) {
        add_field(&text, subtotal->account.project);
        add_field(&text, subtotal->account.namespace);
        add_field(&text, subtotal->account.labels);
        if (!text_empty(subtotal->account.dimensions))
            add_field(&text, subtotal->account.dimensions);
        add_field(&text, decimal_format(subtotal->price).text);
        for (int64_t i = 0; i < subtotal->resources; i++, line++) {
            add_field(&text, usage->resources.items[line].name);
            add_field(&text, decimal_format(charges->lines.items[line].quantity).text);
            buffer_printf(&text, "%" PRId64 "\n", usage->resources.items[line].points);
            add_extras(&text, &usage->resources.items[line]);
            if (text.length < DIGEST_CHUNK)
                continue;
            Digest so_far = digest_of(text.data, text.length);
            buffer_truncate(&text, 0);
            add_field(&text, so_far.text);
        }
    }
    return digest_of(text.data, text.length);
}

/* Ledgers hold the digests of every released form, so none may change. Form 1 is form 2 of a result that has no
 * dimensions, attributes or readings, and a result that has them is rightly another. */
static Digest (*const FORMS[DIGEST_VERSION])(const Result *) = {digest_2, digest_2};

Digest result_digest(const Result *result)
{
    return FORMS[DIGEST_VERSION - 1](result);
}

bool result_has_digest(const Result *result, int64_t version, const char *digest)
{
    return version >= 1 && version <= DIGEST_VERSION && text_equal(FORMS[version - 1](result).text, digest);
}
