/* cJSON without its traps: look-ups are case-sensitive, accept NULL, and give a neutral value for a wrong type. */
#pragma once

#include <cjson/cJSON.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/pairs.h"

/* Each element of an array, or member of an object (its name is `item->string`). */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is a declared name
#define JSON_FOREACH(item, parent) for (cJSON *item = json_first(parent); item; item = item->next)

/* In a tree, a value takes about 100 bytes however short its text. No object within etcd's 1.5 MiB has this many. */
enum { JSON_VALUE_LIMIT = 1000000 };

/* Parses exactly one value: anything after it is an error. So is holding more than JSON_VALUE_LIMIT others. */
cJSON *json_parse(const char *text, size_t length, Error *error);
/* Appends compact JSON that is also valid YAML, with every number printed so that it reads back the same. */
void json_print(const cJSON *value, Buffer *out);
/* The same, as text in the arena. */
const char *json_print_to(const cJSON *value, Arena *arena);
/* Appends `text` as a JSON string. Invalid UTF-8 becomes U+FFFD. */
void json_print_string(const char *text, Buffer *out);
/* Appends the shortest digits that read back as `number`. */
void json_print_number(double number, Buffer *out);
void json_freep(cJSON **value);

cJSON *json_first(const cJSON *parent);
/* One member, whose name may hold dots. */
cJSON *json_member(const cJSON *object, const char *name);
/* A member at a dotted path: "metadata.name". */
cJSON *json_get(const cJSON *object, const char *path);
/* The string at the path, or "". */
const char *json_string(const cJSON *object, const char *path) __attribute__((returns_nonnull));
/* The string in member `name` of the map at the path, or NULL: json_entry(pod, "metadata.labels", "a.io/b"). */
const char *json_entry(const cJSON *object, const char *path, const char *name);
int64_t json_integer(const cJSON *object, const char *path, int64_t fallback);
bool json_true(const cJSON *object, const char *path);
/* The first element of the array whose member `key` is the string `value`, or NULL. */
cJSON *json_find(const cJSON *array, const char *key, const char *value);
/* Deep equality in which the order of members does not matter. NULL equals only NULL. */
bool json_equal(const cJSON *left, const cJSON *right);

/* Copies of an array's strings, and of an object's string members sorted by name. */
Strings json_to_strings(const cJSON *array, Arena *arena);
Pairs json_to_pairs(const cJSON *object, Arena *arena);
cJSON *json_from_strings(const Strings *strings);
cJSON *json_from_pairs(const Pairs *pairs);
/* Pairs as the text of an object, and back, in the arena. The text is in order of name, and "" for none. Printing sorts
 * them. */
const char *json_print_pairs(Pairs *pairs, Arena *arena);
Pairs json_parse_pairs(const char *text, Arena *arena);

/* Sets the member at a dotted path, making objects on the way, and takes `value`. Returns `value`. */
cJSON *json_set(cJSON *object, const char *path, cJSON *value);
void json_set_string(cJSON *object, const char *path, const char *text);
void json_set_integer(cJSON *object, const char *path, int64_t number);
/* Appends an empty object to the array and returns it. */
cJSON *json_push_object(cJSON *array);
