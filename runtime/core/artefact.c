#include "runtime/core/artefact.h"

#include "runtime/core/driver.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 90 for "sm_90". 0 for any other kind of name, "sm_90a" too, which runs on no later GPU. */
static long sm_number(const char *target)
{
    if (strncmp(target, "sm_", 3) != 0)
        return 0;
    char *end;
    long number = strtol(target + 3, &end, 10);
    return *end ? 0 : number;
}

/* How well the artefact suits the hardware, whatever the driver's age; 0 if it cannot run. */
static long merit(const kgen_device *device, const kgen_artefact *artefact)
{
    if (artefact->format != device->driver->format)
        return 0;
    if (strcmp(artefact->target, device->info.target) == 0)
        return LONG_MAX;
    long number = sm_number(artefact->target);
    return number <= sm_number(device->info.target) ? number : 0;
}

typedef struct {
    char text[24];
} version_name;

static version_name name_version(const driver *d, uint32_t version)
{
    version_name name;
    snprintf(name.text, sizeof name.text, "%u.%u", version / d->major_unit,
             version % d->major_unit / d->minor_unit);
    return name;
}

static kgen_status fail_old_driver(const kgen_device *device, const kgen_manifest *manifest,
                                   const kgen_artefact *artefact, const char *held,
                                   kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                     "%s (%s) has %s version %s, but the %s code in bundle '%.200s' needs %s; "
                     "the bundle holds %s\nupdate the driver, or add a target for an older one: "
                     "`kgen targets` lists them",
                     device->info.name, device->info.description, device->driver->title,
                     name_version(device->driver, device->info.driver_version).text,
                     artefact->target, manifest->name,
                     name_version(device->driver, artefact->least_driver).text, held);
}

static kgen_status fail_no_artefact(const kgen_device *device, const kgen_manifest *manifest,
                                    const kgen_artefact *too_new, kgen_error *error)
{
    char held[512] = "";
    for (size_t i = 0, used = 0; i < manifest->artefact_count && used < sizeof held; i++)
        used += (size_t)snprintf(held + used, sizeof held - used, "%s%s", i ? "," : "",
                                 manifest->artefacts[i].target);
    if (too_new)
        return fail_old_driver(device, manifest, too_new, held, error);
    const kgen_device_info *info = &device->info;
    return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                     "%s (%s) needs code for %s%s, but bundle '%.200s' holds %s\n"
                     "generate it again with `kgen SPEC --target %s%s%s`",
                     info->name, info->description, info->target,
                     sm_number(info->target) ? " or an earlier GPU" : "", manifest->name,
                     *held ? held : "no code", held, *held ? "," : "", info->target);
}

static bool within(kgen_bytes code, uint64_t offset, uint64_t size)
{
    return offset <= code.size && size <= code.size - offset;
}

static bool table_within(kgen_bytes code, uint64_t offset, uint64_t count, size_t entry_size)
{
    return count > 0 && offset % 8 == 0 && within(code, offset, count * entry_size);
}

/* HIP takes a code object without its length, and goes wherever the headers point. */
static bool elf_is_sound(kgen_bytes code)
{
    const char *bytes = code.data;
    const Elf64_Ehdr *header = code.data;
    if (code.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_type != ET_DYN || header->e_machine != EM_AMDGPU ||
        header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr) ||
        header->e_shstrndx >= header->e_shnum ||
        !table_within(code, header->e_phoff, header->e_phnum, sizeof(Elf64_Phdr)) ||
        !table_within(code, header->e_shoff, header->e_shnum, sizeof(Elf64_Shdr)))
        return false;
    const Elf64_Phdr *segments = (const void *)(bytes + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (!within(code, segments[i].p_offset, segments[i].p_filesz))
            return false;
    const Elf64_Shdr *sections = (const void *)(bytes + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &sections[i];
        if (section->sh_link >= header->e_shnum ||
            section->sh_name >= sections[header->e_shstrndx].sh_size ||
            (section->sh_type != SHT_NOBITS && !within(code, section->sh_offset, section->sh_size)))
            return false;
    }
    return true;
}

kgen_status artefact_choose(const kgen_device *device, const kgen_manifest *manifest,
                            const kgen_artefact **artefact, kgen_error *error)
{
    const kgen_artefact *best = NULL, *too_new = NULL;
    for (size_t i = 0; i < manifest->artefact_count; i++) {
        const kgen_artefact *candidate = &manifest->artefacts[i];
        if (merit(device, candidate) <= (best ? merit(device, best) : 0))
            continue;
        if (candidate->least_driver <= device->info.driver_version)
            best = candidate;
        else if (!too_new || candidate->least_driver < too_new->least_driver)
            too_new = candidate;
    }
    if (!best)
        return fail_no_artefact(device, manifest, too_new, error);
    if (best->format == KGEN_FORMAT_HSACO && !elf_is_sound(best->code))
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "bundle '%.200s' is damaged: its %s code is no sound AMD code object\n"
                         "generate it again with `kgen SPEC`",
                         manifest->name, best->target);
    *artefact = best;
    return KGEN_OK;
}
