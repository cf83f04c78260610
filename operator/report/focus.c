#include "report/focus.h"

#include <ctype.h>
#include <string.h>

void focus_unit(const char *unit, Buffer *out)
{
    while (*unit) {
        size_t length = strcspn(unit + 1, "-/ ") + 1;
        if (strchr("-/ ", *unit)) {
            buffer_add_char(out, *unit++);
            continue;
        }
        buffer_add_char(out, (char)toupper((unsigned char)*unit));
        buffer_append(out, unit + 1, length - 1);
        if (length == 2 && unit[1] == 'i' && strchr("KMGTPE", *unit))
            buffer_add_char(out, 'B');
        unit += length;
    }
}

void focus_resource_id(const char *cluster, const char *project, const char *namespace, const char *name, Buffer *out)
{
    buffer_add_escaped(out, cluster);
    buffer_add(out, *project && !*namespace ? "/project:" : "/");
    buffer_add_escaped(out, *namespace ? namespace : project);
    buffer_printf(out, "/%s", name);
}
