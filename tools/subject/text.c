#include "tools/subject/text.h"

typedef struct {
    const char *name, *phrase;
} device_kind;

static device_kind kind_of(const kgen_device_info *device)
{
    if (device->simulated)
        return (device_kind){"simulator", "a simulator"};
    return device->device_class == KGEN_CLASS_CPU ? (device_kind){"cpu", "a CPU"}
                                                  : (device_kind){"gpu", "a GPU"};
}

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

const char *device_kind_name(const kgen_device_info *device)
{
    return kind_of(device).name;
}

const char *device_caption(job *j, const kgen_device_info *device)
{
    return job_format(j, "%s (%s, %s)", device->name, device->description, kind_of(device).phrase);
}

json_t *device_describe(job *j, const kgen_device_info *device, const char *name_key)
{
    return json_pack("{ss ss ss sb}", name_key, device->name, "description",
                     text_as_utf8(j, device->description), "kind", device_kind_name(device),
                     "simulated", device->simulated);
}
