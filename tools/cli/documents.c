/* The commands that write a document from kgen's tables. */
#include "gen/support/files.h"
#include "tools/cli/cli.h"
#include "tools/formats/formats.h"
#include "tools/schema/schema.h"

bool write_document(job *j, const invocation *call, const char *text)
{
    const char *path = option_value(call, OPTION_OUTPUT);
    if (!path && call->report)
        return true;
    FILE *out = path ? file_stage(j, path) : stdout;
    if (!out)
        return false;
    fputs(text, out);
    return commit_outputs(j);
}

bool command_schema(job *j, const invocation *call)
{
    json_t *schema = schema_create(j, families);
    if (!schema)
        return false;
    if (call->report)
        json_object_update(call->report, schema);
    text_stream text;
    json_document_write(text_open(j, &text), schema);
    return write_document(j, call, text_close(j, &text));
}

bool command_keys(job *j, const invocation *call)
{
    text_stream text;
    bool ok = key_page_print(j, families, text_open(j, &text));
    const char *page = text_close(j, &text);
    if (ok && call->report)
        json_object_set_new(call->report, "keys", json_string(page));
    return ok && write_document(j, call, page);
}
