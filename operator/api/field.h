/* For decoders: reads a spec field by field, and knows the path of each.
 *
 * No reader fails. The first fault goes into the field's Problem and a neutral value comes back, so a decoder reads
 * straight through. Null is absent, as it is to the API server. Lengths count characters, as in a CRD. */
#pragma once

#include "api/problem.h"
#include "json/json.h"

enum { RESOURCE_NAME_LIMIT = 63, DURATION_LENGTH = 32 };

typedef struct {
    const cJSON *json; /* NULL if absent */
    const char *path;
    size_t index;     /* in its list */
    Problem *problem; /* fields below inherit it */
    Arena *arena;     /* for results */
    Arena *scratch;   /* for paths */
} Field;

/* A list of names that ends in NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Makes room in an ARRAY for the elements of a field. */
#define FIELD_ALLOCATE(array, field)                            \
    ((array)->count = (size_t)cJSON_GetArraySize((field).json), \
     (array)->items = arena_alloc((field).arena, (array)->count, sizeof *(array)->items))

void field_refuse(Field field, const char *format, ...) PRINTF(2, 3);

Field field_optional(Field parent, const char *name);
Field field_required(Field parent, const char *name);
/* Walk the elements of a list or the members of a mapping, null ones included, until `json` is NULL. */
Field field_first(Field parent);
Field field_next(Field parent, Field child);

/* These check a container and return it, as absent if it is of the wrong type or size. */
Field field_object(Field field, const char *const known[]);
Field field_map(Field field, size_t most);
Field field_list(Field field, size_t fewest, size_t most);

/* Text that may be empty; "" if absent. */
const char *field_text(Field field, size_t longest);
/* Text that must not be blank; `fallback` if absent. */
const char *field_name(Field field, size_t longest, const char *fallback);
/* The name of a Kubernetes object. */
const char *field_object_name(Field field, size_t longest);
/* The position among `choices`; the first is the default. */
int field_choice(Field field, const char *const choices[]);
bool field_flag(Field field, bool fallback);
int64_t field_integer(Field field, int64_t least, int64_t most, int64_t fallback);
/* In seconds. */
int64_t field_duration(Field field, int64_t fallback);
/* A mapping of text to text, sorted by name. */
Pairs field_pairs(Field field, size_t most, size_t longest);
/* Refuses `key`, a member of an element of `list`, if an earlier element has the same. */
void field_unique(Field list, Field element, const char *key);

/* What every resource has. */
typedef struct {
    const char *name, *uid;
    int64_t generation, created;
} Metadata;

/* Also checks the members of the resource itself. */
Metadata field_metadata(Field resource);

/* Empty, or only white space. */
bool is_blank(const char *text);
