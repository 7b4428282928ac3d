#include "tools/formats/formats.h"

#include <string.h>

/* XML allows no control characters but these three, which an attribute keeps only as references.
 * Nor does it allow U+FFFE and U+FFFF. */
static const char referenced[] = "&<>\"'\t\n\r";

void xml_write_text(FILE *stream, const char *text)
{
    for (; *text; text++)
        if (strchr(referenced, *text))
            fprintf(stream, "&#%d;", *text);
        else if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0) {
            fputc('?', stream);
            text += 2;
        } else
            fputc((unsigned char)*text < ' ' ? '?' : *text, stream);
}
