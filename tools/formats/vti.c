/* VTK's XML image data, with the arrays appended raw, each after its size in bytes. */
#include "tools/formats/formats.h"

#include <inttypes.h>
#include <string.h>

enum { PIECE_CELLS = 1024 };

/* ParaView takes only three components for a vector. */
static size_t stored_components(const vti_field *field)
{
    return field->components == 2 ? 3 : field->components;
}

static uint64_t stored_bytes(const vti_field *field, size_t cells)
{
    return cells * stored_components(field) * sizeof(float);
}

static void write_pairs_as_triples(FILE *stream, const float *pairs, size_t cells)
{
    float triples[PIECE_CELLS][3] = {0};
    for (size_t first = 0; first < cells; first += PIECE_CELLS) {
        size_t count = cells - first < PIECE_CELLS ? cells - first : PIECE_CELLS;
        for (size_t i = 0; i < count; i++)
            memcpy(triples[i], pairs + 2 * (first + i), 2 * sizeof(float));
        fwrite(triples, sizeof triples[0], count, stream);
    }
}

static void describe_fields(FILE *stream, const vti_field *fields, size_t count, size_t cells)
{
    uint64_t offset = 0;
    for (const vti_field *field = fields; field < fields + count; field++) {
        fputs("        <DataArray type=\"Float32\" Name=\"", stream);
        xml_write_text(stream, field->name);
        fprintf(stream,
                "\" NumberOfComponents=\"%zu\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
                stored_components(field), offset);
        offset += sizeof(uint64_t) + stored_bytes(field, cells);
    }
}

static void append_field(FILE *stream, const vti_field *field, size_t cells)
{
    uint64_t bytes = stored_bytes(field, cells);
    fwrite(&bytes, sizeof bytes, 1, stream);
    if (field->components == 2)
        write_pairs_as_triples(stream, field->data, cells);
    else
        fwrite(field->data, 1, bytes, stream);
}

void vti_write(FILE *stream, const size_t size[3], const vti_field *fields, size_t count)
{
    size_t cells = size[0] * size[1] * size[2];
    /* An extent counts points. One layer of cells is written flat, so that it opens as a plane. */
    char extent[80];
    snprintf(extent, sizeof extent, "0 %zu 0 %zu 0 %zu", size[0], size[1],
             size[2] == 1 ? 0 : size[2]);
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\""
            " header_type=\"UInt64\">\n"
            "  <ImageData WholeExtent=\"%s\" Origin=\"0 0 0\" Spacing=\"1 1 1\">\n"
            "    <Piece Extent=\"%s\">\n"
            "      <CellData>\n",
            extent, extent);
    describe_fields(stream, fields, count, cells);
    fputs("      </CellData>\n"
          "    </Piece>\n"
          "  </ImageData>\n"
          "  <AppendedData encoding=\"raw\">\n"
          "    _",
          stream);
    for (size_t i = 0; i < count; i++)
        append_field(stream, &fields[i], cells);
    fputs("\n  </AppendedData>\n</VTKFile>\n", stream);
}
