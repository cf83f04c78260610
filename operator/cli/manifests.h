/* The objects in the files that -f names, found as kubectl finds them: a path is a file, a folder (its .yaml, .yml and
 * .json files, by name, and not its subfolders) or "-"; a file holds any number of documents; a List gives its items.
 */
#pragma once

#include "yaml/yaml.h"

typedef struct {
    const char *file;
    const YamlDocument *document;
    const cJSON *object; /* has an apiVersion and a kind */
} Manifest;

/* The zero value is empty. */
typedef struct {
    Arena arena;
    ARRAY(YamlDocuments) streams;
    ARRAY(Manifest) objects; /* in the order read */
    Strings problems;        /* what could not be read; each names the file, and the line if there is one */
} Manifests;

/* Reads all that it can, so that every problem shows at once. A file that is named twice is read once. What
 * can be read but looks pasted gets a warning on stderr. */
Manifests manifests_read(const Strings *paths);
void manifests_done(Manifests *manifests);

/* Is it of this kind, in any version of this API group ("" for the core group)? */
bool manifest_is(const Manifest *manifest, const char *group, const char *kind);
/* The line of a field ("spec.methods[0].name"), or of its nearest ancestor. "" is the object itself. */
int manifest_line(const Manifest *manifest, const char *field);
/* Prints "FILE:LINE: Kind name: message" on stderr. */
void manifest_complain(const Manifest *manifest, const char *field, const char *format, ...) PRINTF(3, 4);
