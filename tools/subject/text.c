#include "tools/subject/text.h"

#include <jansson.h>

const char *text_as_utf8(job *j, const char *text)
{
    json_t *valid = json_string(text);
    if (valid || !text) {
        json_decref(valid);
        return text;
    }
    char *copy = job_format(j, "%s", text);
    for (char *at = copy; *at; at++)
        if (*at & 0x80)
            *at = '_';
    return copy;
}
