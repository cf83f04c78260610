/* Gives each resource its dimensions: for each, the value of the first source that has one. Pure. */
#pragma once

#include "api/costmodel.h"
#include "base/map.h"
#include "ledger/format/usage.h"

/* Bytes. Only an annotation can be longer. */
enum { DIMENSION_VALUE_LIMIT = 1024 };

/* A copy that is within the limit, and ends in "..." if it was not. */
const char *dimension_value(const char *text, Arena *arena);
bool source_reads_namespace(SourceKind kind);
/* Appends the keys, as Kubernetes spells them, of the sources of this kind, unless they are there. */
void dimensions_keys(const Dimensions *dimensions, SourceKind kind, Strings *keys);

/* What is known beside the labels that the resources carry. */
typedef struct {
    const Strings *read;   /* the keys of the sources whose labels were read from kube-state-metrics */
    const Pairs *unread;   /* optional: other keys, with the cause */
    const Map *namespaces; /* the Pairs of each namespace, by key; NULL unless it is the operator's own cluster */
} Knowledge;

/* Replaces each resource's dimensions and their sources. If one comes to a source whose labels are not known it goes on
 * to the next, and the usage is marked `undescribed`. It is left unsorted. */
void dimensions_assign(const Dimensions *dimensions, const Knowledge *knowledge, Usage *usage);

/* The source that gave the dimension at this place its value, or NULL. `sources` is that of Attributes. */
const DimensionSource *dimension_source(const Dimensions *dimensions, size_t place, const char *sources);
