/* What one of slark's ConfigMaps says, whoever wrote it. Pure. */
#pragma once

#include "base/crypto.h"
#include "slark/render/objects.h"

typedef struct {
    Arena arena;
    const char *problem; /* why slark may not be able to read it, or NULL */
    Strings keys;        /* every `item`; of a malformed config, those that can be made out */
    Strings categories;  /* every `name` of a display config, likewise */
    Digest digest;       /* of the whole: comments, layout and the order of fields do not count */
    Strings statements;  /* digests of what it tells slark, as statements.h has them; of a malformed config, `digest` */
} SlarkConfig;

/* Reads data.config, which may be NULL. Never fails: what is wrong is in `problem`. */
SlarkConfig *slark_config_parse(ObjectKind kind, const char *text);
void slark_config_free(SlarkConfig *config);
void slark_config_freep(SlarkConfig **config);
