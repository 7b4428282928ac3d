/* VTK's XML image data, with the arrays appended raw, each after its size in bytes, and ParaView's
 * index of a series. */
#include "tools/formats/formats.h"

#include <inttypes.h>
#include <string.h>

enum { PIECE_BYTES = 24 << 10 };

static const char *const type_names[] = {
    [NPY_F32] = "Float32", [NPY_U8] = "UInt8", [NPY_BOOL] = "UInt8", [NPY_F64] = "Float64"};

/* ParaView takes only three components for a vector. */
static size_t stored_components(const vti_field *field)
{
    return field->components == 2 ? 3 : field->components;
}

static uint64_t stored_bytes(const vti_field *field, uint64_t cells)
{
    return cells * stored_components(field) * npy_type_bytes(field->type);
}

static void describe_fields(const vti_file *file, uint64_t cells)
{
    uint64_t offset = 0;
    for (const vti_field *field = file->fields; field < file->fields + file->field_count; field++) {
        fprintf(file->stream, "        <DataArray type=\"%s\" Name=\"", type_names[field->type]);
        xml_write_text(file->stream, field->name);
        fprintf(file->stream,
                "\" NumberOfComponents=\"%zu\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
                stored_components(field), offset);
        offset += sizeof(uint64_t) + stored_bytes(field, cells);
    }
}

void vti_start(vti_file *file)
{
    FILE *stream = file->stream;
    const size_t *size = file->size;
    uint64_t cells = (uint64_t)size[0] * size[1] * size[2];
    /* An extent counts points. One layer of cells is written flat, so that it opens as a plane. */
    char extent[80];
    snprintf(extent, sizeof extent, "0 %zu 0 %zu 0 %zu", size[0], size[1],
             size[2] == 1 ? 0 : size[2]);
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\""
            " header_type=\"UInt64\">\n"
            "  <ImageData WholeExtent=\"%s\" Origin=\"0 0 0\" Spacing=\"%.15g %.15g %.15g\">\n"
            "    <Piece Extent=\"%s\">\n"
            "      <CellData>\n",
            extent, file->spacing, file->spacing, file->spacing, extent);
    describe_fields(file, cells);
    fputs("      </CellData>\n"
          "    </Piece>\n"
          "  </ImageData>\n"
          "  <AppendedData encoding=\"raw\">\n"
          "    _",
          stream);
    for (size_t i = 0; i < file->field_count; i++) {
        uint64_t bytes = stored_bytes(&file->fields[i], cells);
        fwrite(&bytes, sizeof bytes, 1, stream);
        file->starts[i] = ftello(stream);
        fseeko(stream, (off_t)bytes, SEEK_CUR);
    }
    fputs("\n  </AppendedData>\n</VTKFile>\n", stream);
}

static void write_pairs_as_triples(FILE *stream, const char *pairs, size_t cells, size_t bytes)
{
    char triples[PIECE_BYTES] = {0};
    size_t most = PIECE_BYTES / (3 * bytes);
    for (size_t first = 0; first < cells; first += most) {
        size_t count = cells - first < most ? cells - first : most;
        for (size_t i = 0; i < count; i++)
            memcpy(triples + 3 * bytes * i, pairs + 2 * bytes * (first + i), 2 * bytes);
        fwrite(triples, 3 * bytes, count, stream);
    }
}

void vti_write_cells(const vti_file *file, size_t field, uint64_t first, size_t count,
                     const void *data)
{
    const vti_field *f = &file->fields[field];
    fseeko(file->stream, (off_t)(file->starts[field] + stored_bytes(f, first)), SEEK_SET);
    if (f->components == 2)
        write_pairs_as_triples(file->stream, data, count, npy_type_bytes(f->type));
    else
        fwrite(data, 1, stored_bytes(f, count), file->stream);
}

void pvd_write(FILE *stream, const pvd_entry *entries, size_t count)
{
    fputs("<?xml version=\"1.0\"?>\n"
          "<VTKFile type=\"Collection\" version=\"1.0\" byte_order=\"LittleEndian\">\n"
          "  <Collection>\n",
          stream);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "    <DataSet timestep=\"%.15g\" part=\"0\" file=\"", entries[i].time);
        xml_write_text(stream, entries[i].file);
        fputs("\"/>\n", stream);
    }
    fputs("  </Collection>\n</VTKFile>\n", stream);
}
