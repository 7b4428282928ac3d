/* What the driver does for a launch: it lays out the arguments as the metadata says, and writes the
 * dispatch packet. */
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/wave.h"

/* HIP's default for hipLimitStackSize. */
enum { DYNAMIC_STACK_BYTES = 1024, LOCAL_GRANULE_BYTES = 512 };

/* hsa_kernel_dispatch_packet_t, up to the last field that a kernel has use for. */
typedef struct {
    uint16_t header, dimensions;
    uint16_t group_size[3], reserved;
    uint32_t items[3];
    uint32_t private_bytes, local_bytes;
    uint64_t descriptor_address, argument_address;
} dispatch_packet;

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

uint32_t amd_groups_a_unit(const amd_kernel *kernel, uint32_t group_items,
                           uint32_t dynamic_local_bytes)
{
    const hsaco_descriptor *d = &kernel->info->descriptor;
    uint32_t waves = smaller(AMD_WAVES_A_SIMD, AMD_REGISTERS_A_SIMD / d->vector_registers);
    uint32_t groups = waves * AMD_SIMDS_A_UNIT / ((group_items + AMD_LANES - 1) / AMD_LANES);
    uint64_t granules = ((uint64_t)d->local_bytes + dynamic_local_bytes + LOCAL_GRANULE_BYTES - 1) /
                        LOCAL_GRANULE_BYTES;
    return granules ? smaller(groups, AMD_LOCAL_BYTES / LOCAL_GRANULE_BYTES / granules) : groups;
}

static uint16_t dimensions(const amd_dispatch *dispatch)
{
    uint16_t count = 3;
    while (count > 1 && dispatch->groups[count - 1] == 1 && dispatch->group_size[count - 1] == 1)
        count--;
    return count;
}

/* False for what is not simulated, such as the printf buffer: that stays unwritten. */
static bool hidden_value(const amd_dispatch *dispatch, const char *kind, uint64_t *value)
{
    const uint32_t *groups = dispatch->groups, *size = dispatch->group_size;
    const struct hidden {
        const char *kind;
        uint64_t value;
    } rows[] = {
        {"hidden_block_count_x", groups[0]},
        {"hidden_block_count_y", groups[1]},
        {"hidden_block_count_z", groups[2]},
        {"hidden_group_size_x", size[0]},
        {"hidden_group_size_y", size[1]},
        {"hidden_group_size_z", size[2]},
        {"hidden_remainder_x", 0},
        {"hidden_remainder_y", 0},
        {"hidden_remainder_z", 0},
        {"hidden_global_offset_x", 0},
        {"hidden_global_offset_y", 0},
        {"hidden_global_offset_z", 0},
        {"hidden_grid_dims", dimensions(dispatch)},
        {"hidden_dynamic_lds_size", dispatch->dynamic_local_bytes},
    };
    const struct hidden *row = AMD_FIND_ROW(rows, kind);
    if (row)
        *value = row->value;
    return row;
}

/* The reader of the metadata has checked that each argument lies within the block. */
static void write_arguments(sim_memory *memory, const amd_kernel *kernel,
                            const amd_dispatch *dispatch)
{
    for (size_t i = 0; i < kernel->info->argument_count; i++) {
        const hsaco_argument *argument = &kernel->info->arguments[i];
        uint64_t hidden;
        const void *value = &hidden;
        if (i < kernel->info->explicit_count)
            value = dispatch->values ? dispatch->values[i] : dispatch->block + argument->offset;
        else if (argument->size > sizeof hidden || !hidden_value(dispatch, argument->kind, &hidden))
            continue;
        sim_report why;
        sim_memory_write(memory, kernel->argument_address + argument->offset, value, argument->size,
                         &why);
    }
}

void amd_launch(sim_device *device, const amd_kernel *kernel, const amd_dispatch *dispatch)
{
    const hsaco_descriptor *d = &kernel->info->descriptor;
    const uint32_t *size = dispatch->group_size;
    uint32_t stack_bytes = d->scratch_bytes + (d->dynamic_stack ? DYNAMIC_STACK_BYTES : 0);
    sim_launch launch = {
        .machine = &amd_machine,
        .kernel_name = kernel->info->name,
        .kernel = kernel,
        .wave_state_bytes = amd_wave_bytes(kernel),
        .local_bytes = d->local_bytes + dispatch->dynamic_local_bytes,
        .private_bytes = d->has_scratch ? stack_bytes : 0,
        .resident_groups =
            AMD_COMPUTE_UNITS *
            amd_groups_a_unit(kernel, size[0] * size[1] * size[2], dispatch->dynamic_local_bytes),
    };
    dispatch_packet packet = {
        .dimensions = dimensions(dispatch),
        .private_bytes = launch.private_bytes,
        .local_bytes = launch.local_bytes,
        .descriptor_address = kernel->module->base + kernel->info->descriptor_address,
        .argument_address = kernel->argument_address,
    };
    for (int axis = 0; axis < 3; axis++) {
        launch.groups[axis] = dispatch->groups[axis];
        launch.group_size[axis] = packet.group_size[axis] = size[axis];
        packet.items[axis] = dispatch->groups[axis] * size[axis];
    }
    sim_report why;
    sim_memory_write(&device->memory, kernel->module->packet_address, &packet, sizeof packet, &why);
    write_arguments(&device->memory, kernel, dispatch);
    sim_device_launch(device, &launch);
}
