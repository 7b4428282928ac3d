#include "gen/support/exhaustion.h"
#include "tools/formats/formats.h"

#include <stdlib.h>

void json_document_write(FILE *stream, json_t *document)
{
    /* Whole or not at all, since printing too needs memory. */
    char *text = json_dumps(document, JSON_INDENT(2));
    if (!text)
        end_without_memory();
    fputs(text, stream);
    fputc('\n', stream);
    free(text);
    json_decref(document);
}
