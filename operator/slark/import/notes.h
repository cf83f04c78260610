/* What an import has to tell its user, each with the place that it is about. */
#pragma once

#include "yaml/yaml.h"

/* A node of a hand-written object, or of the YAML inside its data.config. */
typedef struct {
    const char *file;             /* NULL for an object from a cluster */
    const char *object;           /* "ConfigMap kube-public/cards" */
    const YamlDocument *document; /* holds `node`; NULL if there are no lines to give */
    const cJSON *node;
    int config_line; /* the file's line of data.config, if `document` is what that holds */
    bool in_config;
} Place;

/* The zero value is empty. Each line is printable text with no line break, so it can stand in a YAML comment. */
typedef struct {
    Arena arena;
    Strings lines;
    size_t losses;
} Notes;

/* Another node of the same document. */
Place place_at(Place place, const cJSON *node);
/* "FILE:LINE: Kind name", and the line within data.config if it lies there. `path` is below the node, or "". */
const char *place_describe(Place place, const char *path, Arena *arena);

/* Something of the input that the output lacks or does differently. */
void notes_loss(Notes *notes, Place place, const char *path, const char *format, ...) PRINTF(4, 5);
/* Something worth knowing, by which nothing is lost. */
void notes_remark(Notes *notes, Place place, const char *path, const char *format, ...) PRINTF(4, 5);
void notes_done(Notes *notes);
