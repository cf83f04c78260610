/* Invoices as one self-contained HTML document, each on a page of its own. Pure. */
#pragma once

#include "finance/rating/invoice.h"

typedef enum { LANGUAGE_ENGLISH, LANGUAGE_CHINESE } Language;

/* Each appends. */
void page_begin(Language language, Buffer *out);
int page_add(const Invoice *invoice, const char *issuer, Language language, Buffer *out, Error *error);
void page_end(Buffer *out);
