/* The keys and categories that hand-written slark ConfigMaps hold. Pure. */
#pragma once

#include "base/map.h"
#include "slark/render/config.h"

/* Of one kind of ConfigMap. The zero value is empty. */
typedef struct {
    Arena arena;
    Map keys, categories; /* to "namespace/name" */
} Rivals;

void rivals_add(Rivals *rivals, const char *namespace, const char *name, const SlarkConfig *config);
/* A message, put in `arena`, that names a ConfigMap which holds one of the keys or the category; or NULL. */
const char *rivals_find(const Rivals *rivals, const Strings *keys, const char *category, Arena *arena);
void rivals_done(Rivals *rivals);
