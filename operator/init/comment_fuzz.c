/* Whatever a comment holds, the document after it stays as it is. */
#include "base/fuzzing.h"
#include "init/comment.h"
#include "yaml/yaml.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(buffer_done) Buffer file = {0};
    comment_write(&file, "# -", "#  ", text);
    buffer_add(&file, "key: value\n");
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    REQUIRE(yaml_read("file", file.data, file.length, &documents, &(Error){0}) == 0 && documents.count == 1);
    REQUIRE(cJSON_GetArraySize(documents.items->root) == 1 &&
            text_equal(json_string(documents.items->root, "key"), "value"));
}
