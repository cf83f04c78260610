#include "cli/manifests.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "yaml/pasted.h"

enum { WARNINGS_SHOWN = 5 };

typedef struct {
    Manifests *manifests;
    Map seen; /* the real paths of the files read */
} Reader;

static void add_problem(Manifests *manifests, const char *message)
{
    fprintf(stderr, "%s\n", message);
    manifests->problems++;
}

/* Of the field, or of its nearest ancestor. "" is the object itself. */
static int line_of(const Manifest *manifest, const char *field)
{
    return yaml_line(manifest->document, manifest->object, text_or(field, ""));
}

static void refuse_object(Manifests *manifests, const Manifest *manifest, const char *lack)
{
    add_problem(manifests, arena_printf(&manifests->arena, "%s:%d: not a Kubernetes object: it has no %s",
                                        manifest->file, line_of(manifest, ""), lack));
}

/* The API server does not repeat the type in each item of a ConfigMapList. */
static void inherit_type(cJSON *item, const cJSON *list, Arena *arena)
{
    const char *kind = json_string(list, "kind");
    if (!cJSON_IsObject(item) || json_member(item, "kind") || json_member(item, "apiVersion"))
        return;
    json_set_string(item, "apiVersion", json_string(list, "apiVersion"));
    json_set_string(item, "kind", arena_strndup(arena, kind, strlen(kind) - strlen("List")));
}

static void add_object(Manifests *manifests, Manifest manifest)
{
    const char *kind = json_string(manifest.object, "kind");
    const cJSON *items = cJSON_GetObjectItemCaseSensitive(manifest.object, "items");
    if (text_ends_with(kind, "List") && (cJSON_IsArray(items) || cJSON_IsNull(items))) {
        for (cJSON *item = items->child; item; item = item->next) {
            inherit_type(item, manifest.object, &manifests->arena);
            add_object(manifests, (Manifest){manifest.file, manifest.document, item});
        }
    } else if (text_equal(kind, "List")) {
        refuse_object(manifests, &manifest, "list of items");
    } else if (!*kind || !*json_string(manifest.object, "apiVersion")) {
        refuse_object(manifests, &manifest, *kind ? "apiVersion" : "kind");
    } else {
        *ARRAY_PUSH(&manifests->objects) = manifest;
    }
}

/* kubectl ends the last line, which shows in a block scalar that stands there. */
static int read_text(const char *path, Buffer *text, Error *error)
{
    if (file_read(path, YAML_SIZE_LIMIT, text, error) < 0)
        return -1;
    unicode_normalize(text);
    if (text->length && text->data[text->length - 1] != '\n')
        buffer_add_char(text, '\n');
    return 0;
}

/* kubectl takes these as part of a name or value, which then matches nothing. */
static void warn_of_pasted(const char *file, const Buffer *text)
{
    AUTO(array_done) PastedList list = pasted_find(buffer_text(text), text->length);
    size_t count = 0;
    ARRAY_FOREACH (found, &list)
        if (!found->only_if_stop && ++count <= WARNINGS_SHOWN)
            fprintf(stderr, "%s:%d: warning: %s\n", file, found->line, found->message);
    if (count > WARNINGS_SHOWN)
        fprintf(stderr, "%s: warning: further lines have such characters\n", file);
}

static bool seen_before(Reader *reader, const char *path)
{
    AUTO(freep) char *real = realpath(path, NULL);
    bool seen = map_has(&reader->seen, text_or(real, path));
    map_entry(&reader->seen, text_or(real, path));
    return seen;
}

static void read_file(Reader *reader, const char *path)
{
    if (seen_before(reader, path))
        return;
    Manifests *manifests = reader->manifests;
    const char *file = text_equal(path, "-") ? "<stdin>" : arena_strdup(&manifests->arena, path);
    YamlDocuments *documents = ARRAY_PUSH(&manifests->streams);
    AUTO(buffer_done) Buffer text = {0};
    Error error;
    if (read_text(path, &text, &error) < 0 || yaml_read(file, buffer_text(&text), text.length, documents, &error) < 0)
        add_problem(manifests, error.message);
    else
        warn_of_pasted(file, &text);
    ARRAY_FOREACH (document, documents)
        add_object(manifests, (Manifest){file, document, document->root});
}

static bool is_folder(const char *path)
{
    struct stat status;
    return !text_equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int list_folder(const char *path, Arena *arena, Strings *files, Error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return error_errno(error, "%s", path);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *file = arena_printf(arena, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/", entry->d_name);
        if ((text_ends_with(file, ".yaml") || text_ends_with(file, ".yml") || text_ends_with(file, ".json")) &&
            !is_folder(file))
            *ARRAY_PUSH(files) = file;
    }
    closedir(folder);
    ARRAY_SORT(files, strings_compare);
    return files->count ? 0 : error_set(error, ERROR_INVALID, "%s: has no .yaml, .yml or .json file", path);
}

Manifests manifests_read(const Strings *paths)
{
    Manifests manifests = {0};
    Reader reader = {.manifests = &manifests};
    ARRAY_FOREACH (path, paths) {
        AUTO(array_done) Strings files = {0};
        Error error;
        if (!is_folder(*path))
            *ARRAY_PUSH(&files) = *path;
        else if (list_folder(*path, &manifests.arena, &files, &error) < 0)
            add_problem(&manifests, error.message);
        ARRAY_FOREACH (file, &files)
            read_file(&reader, *file);
    }
    map_done(&reader.seen);
    return manifests;
}

void manifests_done(Manifests *manifests)
{
    ARRAY_FOREACH (documents, &manifests->streams)
        yaml_documents_done(documents);
    array_done(&manifests->streams);
    array_done(&manifests->objects);
    arena_done(&manifests->arena);
}

static void complain(const Manifest *manifest, const char *field, const char *message)
{
    fprintf(stderr, "%s:%d: %s %s: %s\n", manifest->file, line_of(manifest, field),
            json_string(manifest->object, "kind"), text_or(json_string(manifest->object, "metadata.name"), "(no name)"),
            message);
}

void manifests_report(Manifests *manifests, const Manifest *manifest, Problem problem)
{
    if (!problem.message)
        return;
    complain(manifest, problem.field, problem.message);
    manifests->problems++;
}

void manifest_warn(const Manifest *manifest, const char *field, const char *format, ...)
{
    AUTO(buffer_done) Buffer message = {0};
    buffer_add(&message, "warning: ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    complain(manifest, field, message.data);
}

bool manifests_admit(Manifests *manifests, Manifest *manifest, Map *sources, const char *key)
{
    if (!text_equal(json_string(manifest->object, "apiVersion"), API_VERSION)) {
        manifests_report(manifests, manifest, (Problem){"apiVersion", "apiVersion: must be " API_VERSION});
        return false;
    }
    const Manifest *first = map_get(sources, key);
    if (first) {
        const char *message = arena_printf(&manifests->arena, "defined twice; the first is at %s:%d", first->file,
                                           line_of(first, "metadata.name"));
        manifests_report(manifests, manifest, (Problem){"metadata.name", message});
        return false;
    }
    map_entry(sources, key)->value = manifest;
    return true;
}

int manifests_conclude(const Manifests *manifests, Error *error)
{
    size_t count = manifests->problems;
    return count ? error_set(error, ERROR_INVALID, "%zu problem%s found", count, count == 1 ? "" : "s") : 0;
}
