/* A namespace over time. An hour takes the values that held at its end, and one from before the first sighting takes
 * the first. Pure. */
#pragma once

#include "base/pairs.h"
#include "ledger/namespaces.h"

/* A namespace as it is now. Both members hold what the API server allows. */
typedef struct {
    char uid[128], project[64];
} Resident;

#define NOBODY ((Resident){0})

bool residents_equal(const Resident *left, const Resident *right);
/* Puts a copy into a map that owns its values, unless that has the name. */
void residents_add(Map *residents, const char *name, const Resident *resident);

typedef struct {
    Resident resident; /* NOBODY if the name is not in use */
    const char *project_label;
    int64_t created; /* by the API server's clock */
    int64_t seen;
    const char *labels; /* as in NamespaceSpan */
} Sighting;

/* Returns whether the history has changed. It then refers to the sighting. */
bool history_note(NamespaceHistory *history, const Sighting *sighting);

/* The project that pays for the namespace's usage in an hour. `billed` is the one in the hour's present result, or
 * NULL. Late data stays with that; a correction asks the history again. */
const char *history_project(const NamespaceHistory *history, int64_t hour, const char *project_label,
                            const char *billed, bool corrected);

/* The labels and annotations that the namespace had in the hour, by the keys of dimensions' sources. An annotation that
 * was not being kept then has its first value since. They lie in the arena. */
Pairs history_labels(const NamespaceHistory *history, int64_t hour, Arena *arena);

/* Are the hour's charges under this name the resident's to see? A predecessor's are only if both have the same project,
 * and an hour that both had a part in may hold either's. */
bool history_shows(const NamespaceHistory *history, int64_t hour, const Resident *resident);
