#include "tools/lbm/outputs.h"

#include "gen/support/files.h"
#include "tools/formats/formats.h"
#include "tools/lbm/pictures.h"

#include <unistd.h>

#define SERIES_INDEX "fields.pvd"
#define SERIES_FOLDER "snapshots"

/* The fields come first, in their order within a .vti file. */
enum { DENSITY, VELOCITY, PRESSURE, SOLID, FIELD_COUNT };
enum { VTK = FIELD_COUNT, SPEED, VORTICITY, FORCES, ENERGY, PROBES, FILE_COUNT };

static const char *const file_names[FILE_COUNT] = {
    "density.npy", "velocity.npy",  "pressure.npy", "solid.npy",  "fields.vti",
    "speed.png",   "vorticity.png", "forces.csv",   "energy.csv", "probes.csv"};

struct outputs {
    const char *folder;
    FILE *streams[FILE_COUNT];
    pvd_entry *snapshots;
    size_t snapshot_count;
    char *pressure; /* these two are of a piece */
    uint8_t *solid;
};

outputs *outputs_start(job *j, const simulation *s, const char *folder)
{
    outputs *o = JOB_NEW(j, outputs, 1);
    o->folder = folder;
    if (s->ranks->rank > 0)
        return o;
    size_t cells = s->piece_layers * s->info->layer_cells;
    o->pressure = job_allocate(j, cells, s->info->real_bytes);
    o->solid = JOB_NEW(j, uint8_t, cells);
    bool ok = folder_create(j, folder);
    for (int k = 0; ok && k < (s->c->probe_count ? FILE_COUNT : PROBES); k++) {
        if (k <= VTK && !s->c->write_fields)
            continue;
        o->streams[k] = file_stage(j, job_format(j, "%s/%s", folder, file_names[k]));
        ok = o->streams[k] != NULL;
    }
    if (ok && s->c->snapshots_every)
        ok = folder_create(j, job_format(j, "%s/" SERIES_FOLDER, folder));
    return ok ? o : NULL;
}

/* Fields ------------------------------------------------------------------------------------- */

static void convert(const simulation *s, const void *from, void *to, size_t count, double zero,
                    double unit)
{
    for (size_t i = 0; i < count; i++) {
        double value = (number_at(s, from, i) - zero) * unit;
        if (s->info->real_bytes == sizeof(float))
            ((float *)to)[i] = (float)value;
        else
            ((double *)to)[i] = value;
    }
}

static vti_file start_files(const simulation *s, FILE *const *streams)
{
    const kgen_lbm_info *info = s->info;
    npy_type real = info->real_bytes == sizeof(float) ? NPY_F32 : NPY_F64;
    vti_file vtk = {streams[VTK],
                    {info->size[0], info->size[1], info->axes == 3 ? info->size[2] : 1},
                    s->c->units.length,
                    {{"density", 1, real},
                     {"velocity", info->axes, real},
                     {"pressure", 1, real},
                     {"solid", 1, NPY_BOOL}},
                    .field_count = FIELD_COUNT};
    vti_start(&vtk);
    const size_t shape[] = {vtk.size[2], vtk.size[1], vtk.size[0], info->axes};
    for (int k = 0; k < FIELD_COUNT; k++)
        if (streams[k])
            npy_write_header(streams[k], vtk.fields[k].type, shape + 3 - info->axes,
                             info->axes + (k == VELOCITY));
    return vtk;
}

static void write_piece(const simulation *s, const outputs *o, layer_range piece,
                        const vti_file *vtk, FILE *const *streams)
{
    size_t cells = piece.count * s->info->layer_cells;
    derived_units units = units_of(s);
    convert(s, s->density, o->pressure, cells, 1, units.pressure);
    if (s->c->units.si) {
        convert(s, s->density, s->density, cells, 0, s->c->units.density);
        convert(s, s->velocity, s->velocity, cells * s->info->axes, 0, units.speed);
    }
    const void *data[FIELD_COUNT] = {s->density, s->velocity, o->pressure, o->solid};
    for (int k = 0; k < FIELD_COUNT; k++) {
        const vti_field *field = &vtk->fields[k];
        vti_write_cells(vtk, k, piece.first * s->info->layer_cells, cells, data[k]);
        if (streams[k])
            fwrite(data[k], field->components * npy_type_bytes(field->type), cells, streams[k]);
    }
}

/* To those of the streams that are not NULL, and to the pictures if there are any. */
static bool write_fields(job *j, const simulation *s, const outputs *o, FILE *const *streams,
                         pictures *shown)
{
    const kgen_lbm_info *info = s->info;
    bool writes = s->ranks->rank == 0;
    vti_file vtk = streams[VTK] ? start_files(s, streams) : (vti_file){0};
    for (uint32_t first = 0; first < info->layers; first += s->piece_layers) {
        layer_range piece = piece_at(first, s->piece_layers, info->layers);
        if (!piece_read(j, s, piece, true) ||
            !piece_pass(j, s, piece, TO_RANK_0, s->density, info->real_bytes) ||
            !piece_pass(j, s, piece, TO_RANK_0, s->velocity,
                        (size_t)info->axes * info->real_bytes) ||
            (writes && !solid_read(j, s, piece, o->solid)))
            return false;
        if (shown)
            pictures_add(shown, s, piece, o->solid);
        if (streams[VTK])
            write_piece(s, o, piece, &vtk, streams);
    }
    return true;
}

bool outputs_finish(job *j, const simulation *s, const records *r, const outputs *o)
{
    pictures *shown = s->ranks->rank == 0 ? pictures_start(j, s) : NULL;
    if (!write_fields(j, s, o, o->streams, shown))
        return false;
    if (!shown)
        return true;
    force_log_print(o->streams[FORCES], s, &r->forces);
    records_print_energy(o->streams[ENERGY], s, r);
    if (o->streams[PROBES])
        probe_log_print(o->streams[PROBES], s, &r->probes);
    return pictures_write(j, shown, o->streams[SPEED], o->streams[VORTICITY]);
}

/* Snapshots ---------------------------------------------------------------------------------- */

static pvd_entry snapshot_at(job *j, const simulation *s, uint64_t step)
{
    return (pvd_entry){(double)step * s->c->units.time,
                       job_format(j, SERIES_FOLDER "/step-%09" PRIu64 ".vti", step)};
}

void outputs_resume(job *j, const simulation *s, outputs *o)
{
    uint64_t every = s->ranks->rank == 0 ? s->c->snapshots_every : 0;
    for (uint64_t step = 0; every && step <= s->info->steps; step += every) {
        pvd_entry entry = snapshot_at(j, s, step);
        if (access(job_format(j, "%s/%s", o->folder, entry.file), F_OK) == 0)
            JOB_APPEND(j, o->snapshots, o->snapshot_count, entry);
    }
}

bool outputs_snapshot(job *j, const simulation *s, outputs *o)
{
    FILE *streams[FILE_COUNT] = {0};
    if (s->ranks->rank > 0)
        return write_fields(j, s, o, streams, NULL);
    pvd_entry entry = snapshot_at(j, s, s->info->steps);
    JOB_APPEND(j, o->snapshots, o->snapshot_count, entry);
    /* Files take their names latest first, so the index never names one that is missing. */
    job aside = aside_start(j);
    FILE *index = file_stage(&aside, job_format(&aside, "%s/" SERIES_INDEX, o->folder));
    streams[VTK] = file_stage(&aside, job_format(&aside, "%s/%s", o->folder, entry.file));
    if (index)
        pvd_write(index, o->snapshots, o->snapshot_count);
    return aside_finish(j, &aside,
                        index && streams[VTK] && write_fields(&aside, s, o, streams, NULL));
}
