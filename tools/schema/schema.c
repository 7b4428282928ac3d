#include "tools/schema/schema.h"

#include "gen/spec/entries.h"
#include "gen/spec/keys.h"
#include "tools/schema/shape.h"
#include "tools/subject/subject.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Numbers that YAML takes for text: quoted ones, 30_000, 3e4 and 16/125. */
#define DECIMAL "\\s*[-+]?([0-9][0-9_]*\\.?[0-9_]*|\\.[0-9][0-9_]*)([eE][-+]?[0-9]+)?\\s*"
#define HEXADECIMAL "\\s*[-+]?0[xX][0-9a-fA-F_]+\\s*"
static const char INTEGER_PATTERN[] =
    "^(\\s*[-+]?[0-9][0-9_]*(\\.0*|(\\.[0-9]*)?[eE]\\+?[0-9]+)?\\s*|" HEXADECIMAL ")$";
static const char NUMBER_PATTERN[] = "^(" DECIMAL "(/" DECIMAL ")?|" HEXADECIMAL ")$";

/* Values --------------------------------------------------------------------------------------- */

static json_t *bound(double value)
{
    if (!isfinite(value))
        return NULL;
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *number_schema(const shape *s, const char *type, const char *pattern)
{
    return json_pack("{s[ss] ss so* so*}", "type", type, "string", "pattern", pattern, "minimum",
                     bound(s->least), "maximum", bound(s->most));
}

/* As word_matches() takes them: in any letter case, and with `-` for `_`. */
static const char *words_pattern(job *j, const char *const *words)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (size_t i = 0; words[i]; i++) {
        fputs(i ? "|" : "^(", out);
        for (const unsigned char *c = (const unsigned char *)words[i]; *c; c++)
            if (isalpha(*c))
                fprintf(out, "[%c%c]", tolower(*c), toupper(*c));
            else if (isdigit(*c))
                fputc(*c, out);
            else
                fprintf(out, "[%c%s]", *c, *c == '_' ? "-" : "");
    }
    fputs(")$", out);
    return text_close(j, &text);
}

/* The list is what editors offer. YAML takes a word such as `true` or `4` for no text. */
static json_t *word_schema(job *j, const char *const *words)
{
    json_t *list = json_array();
    for (size_t i = 0; words[i]; i++) {
        json_t *value = json_loads(words[i], JSON_DECODE_ANY, NULL);
        json_array_append_new(list, value ? value : json_string(words[i]));
    }
    return json_pack("{s[{so} {ss ss}]}", "anyOf", "enum", list, "type", "string", "pattern",
                     words_pattern(j, words));
}

static json_t *shape_schema(job *j, const shape *s);

static json_t *part_schemas(job *j, const shape *s)
{
    json_t *list = json_array();
    for (size_t i = 0; i < s->count; i++)
        json_array_append_new(list, shape_schema(j, &s->parts[i]));
    return list;
}

static json_t *map_schema(job *j, const shape *s)
{
    json_t *properties = json_object();
    json_t *map = json_pack("{ss so sb}", "type", "object", "properties", properties,
                            "additionalProperties", false);
    for (size_t i = 0; i < s->count; i++) {
        bool any = strcmp(s->words[i], ANY_NAME) == 0;
        json_object_set_new(any ? map : properties, any ? "additionalProperties" : s->words[i],
                            shape_schema(j, &s->parts[i]));
    }
    return map;
}

static json_t *shape_schema(job *j, const shape *s)
{
    switch (s->kind) {
    case SHAPE_INTEGER:
        return number_schema(s, "integer", INTEGER_PATTERN);
    case SHAPE_NUMBER:
        return number_schema(s, "number", NUMBER_PATTERN);
    case SHAPE_FORMULA:
    case SHAPE_TEXT:
        return json_pack("{s[sss]}", "type", "string", "number", "boolean");
    case SHAPE_NOTHING:
        return json_pack("{ss}", "type", "null");
    case SHAPE_WORD:
        return word_schema(j, s->words);
    case SHAPE_LIST:
        return json_pack("{ss so}", "type", "array", "items", shape_schema(j, s->parts));
    case SHAPE_TUPLE:
        return json_pack("{ss so* si si}", "type", "array", "items",
                         s->count ? part_schemas(j, s) : NULL, "minItems", (int)s->count,
                         "maxItems", (int)s->count);
    case SHAPE_MAP:
        return map_schema(j, s);
    case SHAPE_EITHER:
        return json_pack("{so}", "anyOf", part_schemas(j, s));
    default:
        return json_object();
    }
}

/* Keys ----------------------------------------------------------------------------------------- */

/* Every key and every section has a definition, named "FAMILY.PATH"; the top is "FAMILY". */
typedef struct {
    job *job;
    json_t *definitions;
    const char *family;
} writer;

static json_t *reference(job *j, const char *definition)
{
    return json_pack("{ss}", "$ref", job_format(j, "#/definitions/%s", definition));
}

/* The section that the first `length` bytes of the path name. It may be left empty. */
static json_t *section_of(const writer *w, const char *path, size_t length)
{
    const char *name = job_copy(w->job, path, length);
    if (!json_object_get(w->definitions, name))
        json_object_set_new(w->definitions, name,
                            json_pack("{s[ss] s{} s{} sb}", "type", "object", "null", "properties",
                                      "patternProperties", "additionalProperties", false));
    return json_object_get(w->definitions, name);
}

static const char *pattern_under(job *j, const char *key)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    fputc('^', out);
    for (; *key; key++)
        fprintf(out, isalnum((unsigned char)*key) || *key == '_' ? "%c" : "[%c]", *key);
    fputs("[.]", out);
    return text_close(j, &text);
}

/* A dotted key is the same as a nested one, so each section takes every path below it. What a
 * dotted key says of the inside of a custom one is not checked. */
static void add_to_sections(const writer *w, const char *path, bool has_inside)
{
    job *j = w->job;
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        json_t *section = section_of(w, path, (size_t)(dot - path));
        const char *end = dot;
        do {
            end = strchrnul(end + 1, '.');
            json_object_set_new(json_object_get(section, "properties"),
                                job_copy(j, dot + 1, (size_t)(end - dot - 1)),
                                reference(j, job_copy(j, path, (size_t)(end - path))));
        } while (*end);
        if (has_inside)
            json_object_set_new(json_object_get(section, "patternProperties"),
                                pattern_under(j, dot + 1), json_true());
    }
}

static bool may_be_map(const shape *s)
{
    bool may = s->kind == SHAPE_MAP || s->kind == SHAPE_ANY;
    for (size_t i = 0; s->kind == SHAPE_EITHER && i < s->count; i++)
        may |= may_be_map(&s->parts[i]);
    return may;
}

static bool add_key(const writer *w, const spec_key *key)
{
    job *j = w->job;
    shape s;
    if (!shape_of_key(j, key, &s))
        return false;
    json_t *schema = shape_schema(j, &s);
    if (key_may_be_empty(key))
        schema = json_pack("{s[o {ss}]}", "anyOf", schema, "type", "null");
    json_object_set_new(schema, "description",
                        json_string(key->fallback && *key->fallback
                                        ? job_format(j, "%s (default %s)", key->help, key->fallback)
                                        : key->help));
    const char *path = job_format(j, "%s.%s", w->family, key->name);
    json_object_set_new(w->definitions, path, schema);
    add_to_sections(w, path, may_be_map(&s));
    return true;
}

/* A required key that could be given through a dotted one is left to the reader. */
static bool add_family(const writer *w, const gen_family *f)
{
    entry_table table = entries_create(w->job, f);
    json_t *required = json_array();
    json_object_set_new(section_of(w, f->name, strlen(f->name)), "required", required);
    for (size_t i = 0; i < table.count; i++) {
        const spec_key *key = table.items[i].key;
        shape s;
        if (!add_key(w, key) || !shape_of_key(w->job, key, &s))
            return false;
        if (!key->fallback && !strchr(key->name, '.') && !may_be_map(&s))
            json_array_append_new(required, json_string(key->name));
    }
    return true;
}

json_t *schema_create(job *j, const family *const *families)
{
    json_t *definitions = json_object(), *cases = json_array();
    const char **names = family_names(j, families);
    json_t *schema = json_pack("{ss ss ss s[s] s{so} so so}", "$schema",
                               "http://json-schema.org/draft-07/schema#", "title", "A kgen spec",
                               "type", "object", "required", "family", "properties", "family",
                               word_schema(j, names), "allOf", cases, "definitions", definitions);
    for (size_t i = 0; families[i]; i++) {
        json_t *chosen = word_schema(j, (const char *[]){names[i], NULL});
        json_array_append_new(cases, json_pack("{s{s[s] s{so}} so}", "if", "required", "family",
                                               "properties", "family", chosen, "then",
                                               reference(j, names[i])));
        if (!add_family(&(writer){j, definitions, names[i]}, families[i]->generator)) {
            json_decref(schema);
            return NULL;
        }
    }
    return schema;
}
