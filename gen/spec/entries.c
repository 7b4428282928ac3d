#include "gen/spec/entries.h"

#include "gen/family.h"
#include "gen/spec/document.h"
#include "gen/spec/slips.h"
#include "gen/spec/words.h"

#include <string.h>

enum { LETTERS_A_COMPARISON = 16 };

typedef struct {
    job *job;
    entry_table *table;
    bool replacing;
    size_t *searched; /* keys so far; a long one counts for several */
} sorter;

bool name_is_under(const char *name, const char *key)
{
    size_t length = strlen(key);
    return strncmp(name, key, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

entry_table entries_create(job *j, const gen_family *family)
{
    size_t common_count;
    const spec_key *common = spec_common_keys(&common_count);
    entry_table table = {family, NULL, common_count + family->key_count};
    table.items = JOB_NEW(j, entry, table.count);
    for (size_t i = 0; i < table.count; i++)
        table.items[i].key = i < common_count ? &common[i] : &family->keys[i - common_count];
    return table;
}

#define SETTING_FILE "--set"

bool is_setting(location where)
{
    return where.file && strcmp(where.file, SETTING_FILE) == 0;
}

static bool parse_setting(job *j, const char *setting, spec_node *map)
{
    location where = {SETTING_FILE, 1, 1, job_format(j, "%s", setting)};
    const char *name = setting + strspn(setting, " ");
    size_t length = strcspn(name, "= "), sign = strcspn(setting, "=");
    if (length == 0 || name[length + strspn(name + length, " ")] != '=') {
        fail_input(j, where, "a setting must be KEY=VALUE, but is %s", word_quote(j, setting));
        return advise(j, "write it as one word, in quotes if it holds spaces: --set 'a.b=[1, 2]'");
    }
    spec_node *value =
        document_parse(j, where.file, (kgen_bytes){setting, strlen(setting)}, sign + 1);
    if (!value && strpbrk(setting, "[{") && !strchr("]}", setting[strlen(setting) - 1]))
        j->error.remedy = "the shell ends a word at a space, so use quotes: --set 'a.b=[1, 2]'";
    if (value)
        node_append(j, map, node_create(j, NODE_SCALAR, where, job_copy(j, name, length)), value);
    return value;
}

spec_node *settings_parse(job *j, const char *const *settings, size_t count)
{
    spec_node *map = node_create(j, NODE_MAP, NOWHERE, NULL);
    for (size_t i = 0; i < count; i++)
        if (!parse_setting(j, settings[i], map))
            return NULL;
    return map;
}

/* Splits "a.b.c" into "a", which it returns, and "b.c"; *path becomes NULL after the last word. */
static const char *take_word(job *j, const char **path)
{
    size_t length = strcspn(*path, ".");
    const char *word = job_copy(j, *path, length);
    *path = (*path)[length] ? *path + length + 1 : NULL;
    return word;
}

/* The words that may follow a section such as "initial"; "" is the top of the spec. */
static const char **words_in(const sorter *s, const char *section)
{
    const char **words = JOB_NEW(s->job, const char *, s->table->count + 1);
    for (size_t i = 0, count = 0, seen; i < s->table->count; i++) {
        const char *name = s->table->items[i].key->name;
        if (*section && !name_is_under(name, section))
            continue;
        name += *section ? strlen(section) + 1 : 0;
        const char *word = take_word(s->job, &name);
        if (!word_find(word, words, &seen))
            words[count++] = word;
    }
    return words;
}

/* A key that is known, but in another section, has been indented wrongly. */
static void advise_section(const sorter *s, const char *word)
{
    size_t index;
    if (word_find(word, words_in(s, ""), &index))
        advise(s->job, "'%s' belongs at the top of the spec, without indentation", word);
    for (size_t i = 0; i < s->table->count; i++) {
        const char *name = s->table->items[i].key->name, *dot = strrchr(name, '.');
        if (dot && word_matches(word, dot + 1))
            advise(s->job, "did you mean '%s'? Indent it under '%.*s:'", name, (int)(dot - name),
                   name);
    }
}

static spec_node **find_item(spec_node *map, const char *word)
{
    spec_node **loose = NULL;
    for (size_t i = 0; i < map->count; i++) {
        const char *key = map->keys[i]->text;
        if (strcmp(word, key) == 0)
            return &map->items[i];
        if (word_matches(word, key) || word_matches(key, word))
            loose = &map->items[i];
    }
    return loose;
}

/* Puts the value at `path` inside *place, making maps on the way. */
static bool store(const sorter *s, spec_node **place, const char *path, const spec_node *key,
                  spec_node *value)
{
    job *j = s->job;
    for (int depth = 1; path; depth++) {
        if (depth > SPEC_MOST_DEPTH) {
            fail_input(j, key->where, "the key has more than %d parts", SPEC_MOST_DEPTH);
            return advise(j, "check that this is the key you meant");
        }
        if (*place && (*place)->kind != NODE_MAP && !s->replacing)
            break;
        if (!*place || (*place)->kind != NODE_MAP) {
            *place = node_create(j, NODE_MAP, key->where, NULL);
            (*place)->implied = true;
        }
        spec_node *map = *place;
        const char *word = take_word(j, &path);
        *s->searched += map->count * (1 + strlen(word) / LETTERS_A_COMPARISON);
        if (*s->searched > SPEC_MOST_SEARCHED) {
            fail_input(j, key->where, "the dotted keys are looked for among more than %d others",
                       SPEC_MOST_SEARCHED);
            return advise(j, "write them inside the map that they add to");
        }
        place = find_item(map, word);
        if (!place) {
            node_append(j, map, node_create(j, NODE_SCALAR, key->where, word), NULL);
            place = &map->items[map->count - 1];
        }
    }
    if (*place && !s->replacing)
        return fail_repeated(j, key->text, (*place)->where, key->where);
    *place = value;
    return true;
}

static bool sort_map(const sorter *s, const char *section, const spec_node *map);

static bool sort_section(const sorter *s, const char *section, const spec_node *value)
{
    if (value->kind != NODE_MAP && value->kind != NODE_NULL) {
        node_mismatch(s->job, value, section, "a map");
        return advise(s->job, "its keys may be %s", words_join(s->job, words_in(s, section)));
    }
    for (size_t i = 0; i < s->table->count && s->replacing; i++) {
        entry *e = &s->table->items[i];
        if (name_is_under(e->key->name, section))
            *e = (entry){.key = e->key, .reset = true};
    }
    return sort_map(s, section, value);
}

/* `path` is what remains of the key's text below the section. */
static bool sort_entry(const sorter *s, const char *section, const char *path, const spec_node *key,
                       spec_node *value)
{
    job *j = s->job;
    const char *word = take_word(j, &path), **words = words_in(s, section);
    size_t index;
    if (!word_find(word, words, &index)) {
        const gen_family *family = s->table->family;
        if (family->unsupported_keys && word_find(word, family->unsupported_keys, &index))
            return fail_unsupported(j, family, key, word_quote(j, word));
        fail_unknown_key(j, key, word,
                         *section ? section : job_format(j, "family %s", family->name));
        advise_section(s, word);
        return advise_nearest(j, word, words);
    }
    const char *name = *section ? job_format(j, "%s.%s", section, words[index]) : words[index];
    for (size_t i = 0; i < s->table->count; i++)
        if (strcmp(s->table->items[i].key->name, name) == 0)
            return store(s, &s->table->items[i].value, path, key, value);
    return path ? sort_entry(s, name, path, key, value) : sort_section(s, name, value);
}

static bool sort_map(const sorter *s, const char *section, const spec_node *map)
{
    if (map->count > SPEC_MOST_KEYS) {
        fail_input(s->job, map->keys[SPEC_MOST_KEYS]->where, "more than %d keys stand side by side",
                   SPEC_MOST_KEYS);
        return advise(s->job, "check that this is the file you meant");
    }
    for (size_t i = 0; i < map->count; i++)
        if (!sort_entry(s, section, map->keys[i]->text, map->keys[i], map->items[i]))
            return false;
    return true;
}

bool entries_add_document(job *j, entry_table *table, const spec_node *map)
{
    return sort_map(&(sorter){j, table, false, &(size_t){0}}, "", map);
}

bool entries_add_settings(job *j, entry_table *table, const spec_node *map)
{
    return sort_map(&(sorter){j, table, true, &(size_t){0}}, "", map);
}
