#include "ir/names.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEM_LENGTH = 40, NAME_BYTES = 64 };

/* Types, each also reserved with a vector width after it. */
static const char *const type_names[] = {"bool", "char",  "uchar", "short", "ushort", "int", "uint",
                                         "long", "ulong", "half",  "float", "double", "quad"};
static const int vector_widths[] = {2, 3, 4, 8, 16};

static const char keywords[] =
    "asm auto break case complex const constant continue default do else enum extern false for "
    "generic global goto if imaginary inline kernel kernel_exec local pipe private read_only "
    "read_write register restrict return signed sizeof static struct switch true typedef typeof "
    "uniform union unsigned vec_step void volatile while write_only "
    "ceil fabs floor fma sqrt trunc";

/* Whole families of names belong to the compiler, its headers or templates/math. */
static const char *const reserved_prefixes[] = {"as_", "cl_", "CL", "image", "kgen_"};

typedef struct {
    const char *name; /* follows the entry in its allocation */
    unsigned last_suffix;
} entry;

static int compare_entries(const void *first, const void *second)
{
    return strcmp(((const entry *)first)->name, ((const entry *)second)->name);
}

static entry *find(const ir_names *names, const char *name)
{
    entry **found = tfind(&(entry){.name = name}, &names->tree, compare_entries);
    return found ? *found : NULL;
}

/* The name's entry, new or old. */
static entry *insert(ir_names *names, const char *name, size_t length)
{
    entry *added = calloc(1, sizeof *added + length + 1);
    if (!added)
        return NULL;
    added->name = memcpy(added + 1, name, length);
    entry **found = tsearch(added, &names->tree, compare_entries);
    if (!found || *found != added)
        free(added);
    return found ? *found : NULL;
}

size_t ir_word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

bool ir_names_reserve(ir_names *names, const char *code)
{
    while (*code) {
        const size_t length = ir_word_length(code);
        if (length && !insert(names, code, length))
            return false;
        code += length ? length : 1;
    }
    return true;
}

bool ir_names_reserve_language(ir_names *names)
{
    bool reserved = ir_names_reserve(names, keywords);
    for (size_t type = 0; type < sizeof type_names / sizeof *type_names; type++) {
        reserved = reserved && ir_names_reserve(names, type_names[type]);
        for (size_t i = 0; i < sizeof vector_widths / sizeof *vector_widths; i++) {
            char vector[NAME_BYTES];
            snprintf(vector, sizeof vector, "%s%d", type_names[type], vector_widths[i]);
            reserved = reserved && ir_names_reserve(names, vector);
        }
    }
    return reserved;
}

bool ir_names_contain(const ir_names *names, const char *name)
{
    return find(names, name) != NULL;
}

/* Keeps letters and digits, and joins their runs with an underscore, but for an index: "f[3]" gives
 * f3. Capitals alone would risk meeting a macro, such as NAN, and are lowered. */
static void copy_words(const char *suggestion, char *stem)
{
    const bool lower = strlen(suggestion) > 1 && !strpbrk(suggestion, "abcdefghijklmnopqrstuvwxyz");
    size_t length = 0;
    for (const char *at = suggestion; *at && length < MAX_STEM_LENGTH; at++) {
        const unsigned char letter = (unsigned char)*at;
        if (!isalnum(letter))
            continue;
        if (length && !isalnum((unsigned char)at[-1]) &&
            !(at[-1] == '[' && isdigit(letter) && isalpha((unsigned char)stem[length - 1])))
            stem[length++] = '_';
        stem[length++] = (char)(lower ? tolower(letter) : letter);
    }
    stem[length] = '\0';
}

static bool needs_prefix(const char *words)
{
    for (size_t i = 0; i < sizeof reserved_prefixes / sizeof *reserved_prefixes; i++)
        if (strncmp(words, reserved_prefixes[i], strlen(reserved_prefixes[i])) == 0)
            return true;
    return isdigit((unsigned char)words[0]);
}

/* The stem's entry remembers its last suffix, so many equal suggestions take linear time. */
static const char *take_numbered(ir_names *names, const char *stem, const char *separator)
{
    entry *counter = insert(names, stem, strlen(stem));
    if (!counter)
        return NULL;
    char name[NAME_BYTES];
    do
        snprintf(name, sizeof name, "%s%s%u", stem, separator, ++counter->last_suffix);
    while (find(names, name));
    const entry *taken = insert(names, name, strlen(name));
    return taken ? taken->name : NULL;
}

const char *ir_names_take(ir_names *names, const char *suggestion)
{
    char words[MAX_STEM_LENGTH + 2];
    copy_words(suggestion ? suggestion : "", words);
    if (!words[0])
        return take_numbered(names, "t", "");
    char stem[sizeof words + 2];
    snprintf(stem, sizeof stem, "%s%s", needs_prefix(words) ? "v_" : "", words);
    if (find(names, stem))
        return take_numbered(names, stem, "_");
    const entry *taken = insert(names, stem, strlen(stem));
    return taken ? taken->name : NULL;
}

void ir_names_free(ir_names *names)
{
    tdestroy(names->tree, free);
    names->tree = NULL;
}
