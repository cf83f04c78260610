/* YAML to and from cJSON, on libyaml. Text means what it means to kubectl: the same typing of plain scalars, anchors
 * and merge keys, JSON, CRLF, a byte-order mark or UTF-16. */
#pragma once

#include "json/json.h"

enum {
    YAML_SIZE_LIMIT = 16 * 1024 * 1024, /* bytes of text */
    YAML_DEPTH_LIMIT = 100,
    YAML_NODE_LIMIT = 1000000, /* in one stream, after aliases are expanded */
};

typedef struct {
    cJSON *root;
    struct YamlLines *lines;
} YamlDocument;

typedef ARRAY(YamlDocument) YamlDocuments;

/* Appends the stream's documents, less the empty ones. Errors start with "NAME:LINE: ". */
int yaml_read(const char *name, const char *text, size_t length, YamlDocuments *documents, Error *error);
/* The line, from 1, of what `path` ("spec.methods[0].name") names below `node`, a node of the document; if there is no
 * such thing, the line of its nearest ancestor. */
int yaml_line(const YamlDocument *document, const cJSON *node, const char *path);
void yaml_documents_done(YamlDocuments *documents);

/* Appends one document in block style, with no "---". Members keep their order, text of several lines is a literal
 * block, and a string that a reader would take for another type is quoted. */
void yaml_print(const cJSON *value, Buffer *out);
