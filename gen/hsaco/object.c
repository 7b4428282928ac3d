#include "gen/hsaco/object.h"

#include "gen/hsaco/metadata.h"

#include <elf.h>
#include <string.h>

enum { OSABI_HSA = 64, NOTE_METADATA = 32, OLDEST_VERSION = 4, NEWEST_VERSION = 6 };

static const hsaco_processor processors[] = {
    {"gfx900", 0x2c, 9, false, 64 * 1024},   {"gfx906", 0x2f, 9, false, 64 * 1024},
    {"gfx90a", 0x3f, 9, true, 64 * 1024},    {"gfx942", 0x4c, 9, true, 64 * 1024},
    {"gfx950", 0x4f, 9, true, 160 * 1024},   {"gfx1030", 0x36, 10, false, 64 * 1024},
    {"gfx1031", 0x37, 10, false, 64 * 1024}, {"gfx1032", 0x38, 10, false, 64 * 1024},
    {"gfx1100", 0x41, 11, false, 64 * 1024}, {"gfx1101", 0x46, 11, false, 64 * 1024},
    {"gfx1102", 0x47, 11, false, 64 * 1024}, {"gfx1103", 0x44, 11, false, 64 * 1024},
    {"gfx1150", 0x43, 11, false, 64 * 1024}, {"gfx1151", 0x4a, 11, false, 64 * 1024},
    {"gfx1152", 0x55, 11, false, 64 * 1024}, {"gfx1153", 0x58, 11, false, 64 * 1024},
    {"gfx1200", 0x48, 12, false, 64 * 1024}, {"gfx1201", 0x4e, 12, false, 64 * 1024},
};

typedef struct {
    uint32_t local_bytes, scratch_bytes, argument_bytes, reserved;
    uint64_t entry_offset;
    uint32_t more_reserved[5];
    uint32_t resources3, resources1, resources2;
    uint16_t properties, preload;
    uint32_t last_reserved;
} stored_descriptor;

_Static_assert(sizeof(stored_descriptor) == HSACO_DESCRIPTOR_BYTES, "the layout is AMD's");

typedef struct {
    job *job;
    kgen_bytes file;
    Elf64_Ehdr header;
    kgen_bytes symbols, names;
    hsaco_object *object;
} reader;

static uint32_t field(uint32_t word, int lowest, int width)
{
    return word >> lowest & ((1u << width) - 1);
}

static bool slice(job *j, kgen_bytes whole, uint64_t offset, uint64_t size, const char *what,
                  kgen_bytes *part)
{
    if (offset > whole.size || size > whole.size - offset) {
        fail_run(j, "the code object is damaged: %s is out of bounds", what);
        return false;
    }
    *part = (kgen_bytes){(const char *)whole.data + offset, size};
    return true;
}

/* Entries are copied out, since nothing in the file need be aligned. */
static bool read_entry(job *j, kgen_bytes whole, uint64_t table, size_t index, const char *what,
                       void *entry, size_t size)
{
    kgen_bytes entries;
    if (!slice(j, whole, table, (index + 1) * size, what, &entries))
        return false;
    memcpy(entry, (const char *)entries.data + index * size, size);
    return true;
}

size_t hsaco_length(const void *image)
{
    if (strncmp(image, ELFMAG, SELFMAG) != 0)
        return 0;
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    return header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
}

static bool read_header(reader *r)
{
    Elf64_Ehdr *header = &r->header;
    if (!read_entry(r->job, r->file, 0, 0, "the ELF header", header, sizeof *header))
        return false;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_machine != EM_AMDGPU ||
        header->e_ident[EI_OSABI] != OSABI_HSA || header->e_phentsize != sizeof(Elf64_Phdr) ||
        header->e_shentsize != sizeof(Elf64_Shdr) || header->e_type != ET_DYN)
        return fail_run(r->job, "this is not a linked AMD HSA code object");

    hsaco_object *object = r->object;
    object->version = header->e_ident[EI_ABIVERSION] + 2;
    if (object->version < OLDEST_VERSION || object->version > NEWEST_VERSION)
        return fail_run(r->job, "code object version %d is not among %d to %d", object->version,
                        OLDEST_VERSION, NEWEST_VERSION);
    object->xnack = field(header->e_flags, 8, 2);
    object->sramecc = field(header->e_flags, 10, 2);
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        if (processors[i].machine == field(header->e_flags, 0, 8))
            object->processor = &processors[i];
    return object->processor ||
           fail_run(r->job, "the ELF flags, 0x%x, name no known processor", header->e_flags);
}

static uint64_t padded(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

static bool read_notes(reader *r, kgen_bytes notes)
{
    static const char owner[] = "AMDGPU";
    for (uint64_t at = 0; at < notes.size;) {
        Elf64_Nhdr note;
        kgen_bytes name, contents;
        if (!read_entry(r->job, notes, at, 0, "a note", &note, sizeof note) ||
            !slice(r->job, notes, at + sizeof note, note.n_namesz, "a note", &name))
            return false;
        at += sizeof note + padded(note.n_namesz);
        if (!slice(r->job, notes, at, note.n_descsz, "a note", &contents))
            return false;
        at += padded(note.n_descsz);
        if (note.n_type == NOTE_METADATA && name.size == sizeof owner &&
            memcmp(name.data, owner, sizeof owner) == 0)
            return hsaco_read_metadata(r->job, contents, r->object);
    }
    return true;
}

static bool read_segments(reader *r)
{
    hsaco_object *object = r->object;
    for (size_t i = 0; i < r->header.e_phnum; i++) {
        Elf64_Phdr entry;
        kgen_bytes contents;
        if (!read_entry(r->job, r->file, r->header.e_phoff, i, "a program header", &entry,
                        sizeof entry) ||
            !slice(r->job, r->file, entry.p_offset, entry.p_filesz, "a segment", &contents) ||
            (entry.p_type == PT_NOTE && !read_notes(r, contents)))
            return false;
        if (entry.p_type != PT_LOAD)
            continue;
        if (entry.p_filesz > entry.p_memsz || (entry.p_vaddr | entry.p_memsz) > INT32_MAX)
            return fail_run(r->job, "the code object is damaged: a segment cannot be loaded");
        JOB_APPEND(r->job, object->segments, object->segment_count,
                   (hsaco_segment){entry.p_vaddr, entry.p_memsz, contents, entry.p_flags & PF_W,
                                   entry.p_flags & PF_X});
    }
    return object->target || fail_run(r->job, "the code object has no metadata note");
}

static bool read_section(reader *r, size_t index, Elf64_Shdr *entry, kgen_bytes *contents)
{
    return read_entry(r->job, r->file, r->header.e_shoff, index, "a section header", entry,
                      sizeof *entry) &&
           slice(r->job, r->file, entry->sh_offset,
                 entry->sh_type == SHT_NOBITS ? 0 : entry->sh_size, "a section", contents);
}

static bool read_sections(reader *r)
{
    for (size_t i = 0; i < r->header.e_shnum; i++) {
        Elf64_Shdr entry;
        kgen_bytes contents;
        if (!read_section(r, i, &entry, &contents))
            return false;
        r->object->has_relocations |= entry.sh_type == SHT_RELA && contents.size > 0;
        if (entry.sh_type != SHT_DYNSYM)
            continue;
        r->symbols = contents;
        if (!read_section(r, entry.sh_link, &entry, &r->names))
            return false;
    }
    return true;
}

/* Returns the symbol's name, which is empty if it is out of bounds. */
static const char *read_symbol(const reader *r, size_t index, Elf64_Sym *symbol)
{
    memcpy(symbol, (const char *)r->symbols.data + index * sizeof *symbol, sizeof *symbol);
    if (symbol->st_name >= r->names.size)
        return "";
    const char *name = (const char *)r->names.data + symbol->st_name;
    return memchr(name, 0, r->names.size - symbol->st_name) ? name : "";
}

static bool find_symbol(reader *r, const char *name, int type, uint64_t *address, uint64_t *size)
{
    for (size_t i = 0; i < r->symbols.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        if (strcmp(read_symbol(r, i, &symbol), name) == 0 && symbol.st_shndx != SHN_UNDEF &&
            ELF64_ST_TYPE(symbol.st_info) == type) {
            *address = symbol.st_value;
            *size = symbol.st_size;
            return true;
        }
    }
    return fail_run(r->job, "the metadata names %s, but the code object has no such symbol", name);
}

static const char *first_undefined_symbol(const reader *r)
{
    for (size_t i = 1; i < r->symbols.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        const char *name = read_symbol(r, i, &symbol);
        if (symbol.st_shndx == SHN_UNDEF)
            return name;
    }
    return NULL;
}

static void decode_registers(const stored_descriptor *stored, const hsaco_processor *processor,
                             hsaco_descriptor *d)
{
    static const uint32_t user_widths[HSACO_USER_KINDS] = {4, 2, 2, 2, 2, 2, 1};
    uint32_t granule = processor->accumulators || d->wave_size == 32 ? 8 : 4;
    d->vector_registers = (field(stored->resources1, 0, 6) + 1) * granule;
    d->first_accumulator =
        processor->accumulators ? (field(stored->resources3, 0, 6) + 1) * 4 : d->vector_registers;
    d->scalar_registers =
        processor->generation < 10 ? (field(stored->resources1, 6, 4) + 1) * 8 : 0;
    d->user_registers = field(stored->resources2, 1, 5);
    for (int i = 0; i < HSACO_USER_KINDS; i++)
        d->user_value_registers[i] = field(stored->properties, i, 1) * user_widths[i];
    d->preload_count = field(stored->preload, 0, 7);
    d->preload_first = field(stored->preload, 7, 9);
    for (int axis = 0; axis < 3; axis++)
        d->group_id[axis] = field(stored->resources2, 7 + axis, 1);
    d->group_info = field(stored->resources2, 10, 1);
    d->item_id_dimensions = field(stored->resources2, 11, 2) + 1;
}

static bool read_descriptor(reader *r, hsaco_kernel *kernel)
{
    stored_descriptor stored;
    const uint8_t *bytes = hsaco_bytes_at(r->object, kernel->descriptor_address, sizeof stored);
    if (!bytes)
        return fail_run(r->job, "the code object is damaged: %s is out of bounds", kernel->symbol);
    memcpy(&stored, bytes, sizeof stored);
    /* GFX12 has only the IEEE mode, and gives its bit another use. */
    bool always_ieee = r->object->processor->generation >= 12;
    kernel->descriptor = (hsaco_descriptor){
        .local_bytes = stored.local_bytes,
        .scratch_bytes = stored.scratch_bytes,
        .argument_bytes = stored.argument_bytes,
        .entry = kernel->descriptor_address + stored.entry_offset,
        .wave_size = field(stored.properties, 10, 1) ? 32 : 64,
        .rounding = {field(stored.resources1, 12, 2), field(stored.resources1, 14, 2)},
        .subnormals = {field(stored.resources1, 16, 2), field(stored.resources1, 18, 2)},
        .clamps_nan = always_ieee || field(stored.resources1, 21, 1),
        .ieee_mode = always_ieee || field(stored.resources1, 23, 1),
        .saturates_f16 = field(stored.resources1, 26, 1),
        .has_scratch = field(stored.resources2, 0, 1),
        .dynamic_stack = field(stored.properties, 11, 1),
    };
    decode_registers(&stored, r->object->processor, &kernel->descriptor);
    return true;
}

bool hsaco_read(job *j, kgen_bytes bytes, hsaco_object *object)
{
    *object = (hsaco_object){0};
    reader r = {.job = j, .file = bytes, .object = object};
    if (!read_header(&r) || !read_segments(&r) || !read_sections(&r))
        return false;
    object->undefined_symbol = first_undefined_symbol(&r);
    for (size_t i = 0; i < object->kernel_count; i++) {
        hsaco_kernel *kernel = &object->kernels[i];
        if (!find_symbol(&r, kernel->symbol, STT_OBJECT, &kernel->descriptor_address,
                         &(uint64_t){0}) ||
            !find_symbol(&r, kernel->name, STT_FUNC, &kernel->code_address, &kernel->code_bytes) ||
            !read_descriptor(&r, kernel))
            return false;
    }
    return true;
}

const uint8_t *hsaco_bytes_at(const hsaco_object *object, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const hsaco_segment *segment = &object->segments[i];
        uint64_t offset = address - segment->address;
        if (offset < segment->contents.size && size <= segment->contents.size - offset)
            return (const uint8_t *)segment->contents.data + offset;
    }
    return NULL;
}

const hsaco_kernel *hsaco_find_kernel(const hsaco_object *object, const char *name)
{
    for (size_t i = 0; i < object->kernel_count; i++)
        if (strcmp(object->kernels[i].name, name) == 0)
            return &object->kernels[i];
    return NULL;
}
