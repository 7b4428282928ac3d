#include "tools/formats/formats.h"

void json_document_write(FILE *stream, json_t *document)
{
    json_dumpf(document, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(document);
}
