#include "tools/formats/formats.h"

#include <string.h>

/* Every other character goes out as it is, so only control characters need replacing: XML allows
 * none but these three, and an attribute keeps even those only as references. */
static const char referenced[] = "&<>\"'\t\n\r";

void xml_write_text(FILE *stream, const char *text)
{
    for (; *text; text++)
        if (strchr(referenced, *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? '?' : *text, stream);
}
