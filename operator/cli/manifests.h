/* The objects in the files that -f names, found as kubectl finds them: a path is a file, a folder (its .yaml, .yml and
 * .json files, by name, but not its subfolders) or "-". A file holds any number of documents, and a List its items. */
#pragma once

#include "api/problem.h"
#include "base/map.h"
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
    size_t problems;         /* that were printed, while reading or since */
} Manifests;

/* Reads all that it can, and prints on stderr what it cannot, so that every problem shows at once. A file that is named
 * twice is read once. What can be read but looks pasted gets a warning. */
Manifests manifests_read(const Strings *paths);
void manifests_done(Manifests *manifests);

/* Prints "FILE:LINE: Kind name: message" on stderr and counts it, if there is a problem. */
void manifests_report(Manifests *manifests, const Manifest *manifest, Problem problem);
/* Prints such a line for a field ("spec.methods[0].name"), as a warning. */
void manifest_warn(const Manifest *manifest, const char *field, const char *format, ...) PRINTF(3, 4);
/* Enters an object of one of our kinds in `sources`. If its version is not ours or the key is taken, it reports that
 * instead and returns false. */
bool manifests_admit(Manifests *manifests, Manifest *manifest, Map *sources, const char *key);
/* Fails if there was any problem. */
int manifests_conclude(const Manifests *manifests, Error *error);
