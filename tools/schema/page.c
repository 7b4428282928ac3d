#include "tools/schema/schema.h"
#include "tools/schema/shape.h"

#include <string.h>

static const char OPENING[] =
    "# Keys\n\n"
    "Every key of a [spec](specs.md). `kgen keys` writes this page from the tables that the reader "
    "uses.\n\n"
    "A **compiled** key is fixed in the kernels. A **run-time** key is a default in the bundle, "
    "which\n"
    "`--set` can change. One that is **specializable** is run-time unless `specialize` lists it. "
    "Under\n"
    "Value, `[X, ...]` is a list and `{a: X; b: Y}` a map; NAME is a key that you choose.\n";

/* Text that Markdown shows as it stands, inside a table. */
static void print_cell(FILE *out, const char *text)
{
    for (; *text; text++)
        fprintf(out, strchr("|*<\\", *text) ? "\\%c" : "%c", *text == '\n' ? ' ' : *text);
    fputs(" | ", out);
}

static bool print_table(job *j, const spec_key *keys, size_t count, bool common, FILE *out)
{
    fprintf(out, "| Key | Value | Default | Meaning |%s\n|---|---|---|---|%s\n",
            common ? "" : " When |", common ? "" : "---|");
    for (const spec_key *key = keys; key < keys + count; key++) {
        shape s;
        if (!shape_of_key(j, key, &s))
            return false;
        text_stream text;
        FILE *row = text_open(j, &text);
        fprintf(row, "| `%s` | ", key->name);
        print_cell(row, shape_describe(j, &s));
        if (key->fallback && *key->fallback)
            fprintf(row, "`%s` | ", key->fallback);
        else
            print_cell(row, key->fallback ? "none" : "required");
        print_cell(row, key->help);
        if (!common)
            print_cell(row, key->compiled        ? "compiled"
                            : key->specializable ? "specializable"
                                                 : "run-time");
        const char *cells = text_close(j, &text);
        fprintf(out, "%.*s\n", (int)text.size - 1, cells);
    }
    return true;
}

bool key_page_print(job *j, const family *const *families, FILE *out)
{
    size_t count;
    const spec_key *common = spec_common_keys(&count);
    fprintf(out, "%s\n## Every family\n\n", OPENING);
    bool ok = print_table(j, common, count, true, out);
    for (; ok && *families; families++) {
        const gen_family *f = (*families)->generator;
        fprintf(out, "\n## %s\n\n`family: %s`: %s.\n\n", f->name, f->name, f->help);
        ok = print_table(j, f->keys, f->key_count, false, out);
    }
    return ok;
}
