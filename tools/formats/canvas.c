#include "tools/formats/canvas.h"

#include <ctype.h>
#include <png.h>
#include <string.h>

enum { GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, DOT = 2, ADVANCE = (GLYPH_WIDTH + 1) * DOT };

static const char LETTERS[] = "? 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ.,:-+_/";

/* An octal digit for each row of dots, from the top. */
static const uint16_t glyphs[sizeof LETTERS - 1] = {
    061202, 000000, 075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, 075757, 075717,
    025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447,
    057755, 065555, 025552, 065644, 025563, 065655, 034216, 072222, 055557, 055552, 055775, 055255,
    055222, 071247, 000002, 000024, 002020, 000700, 002720, 000007, 011244};

canvas canvas_create(job *j, int width, int height)
{
    return (canvas){width, height, job_allocate(j, (size_t)height, (size_t)width)};
}

void canvas_fill(canvas *c, int x, int y, int width, int height, uint8_t colour)
{
    for (int row = y > 0 ? y : 0; row < y + height && row < c->height; row++)
        for (int column = x > 0 ? x : 0; column < x + width && column < c->width; column++)
            c->pixels[row * c->width + column] = colour;
}

void canvas_frame(canvas *c, int x, int y, int width, int height, uint8_t colour)
{
    canvas_fill(c, x - 1, y - 1, width + 2, 1, colour);
    canvas_fill(c, x - 1, y + height, width + 2, 1, colour);
    canvas_fill(c, x - 1, y, 1, height, colour);
    canvas_fill(c, x + width, y, 1, height, colour);
}

void canvas_text(canvas *c, int x, int y, const char *text, uint8_t colour)
{
    enum { DOTS = GLYPH_WIDTH * GLYPH_HEIGHT };
    for (; *text; text++, x += ADVANCE) {
        const char *letter = strchr(LETTERS, toupper((unsigned char)*text));
        unsigned glyph = glyphs[letter ? letter - LETTERS : 0];
        for (int i = 0; i < DOTS; i++)
            if (glyph >> (DOTS - 1 - i) & 1)
                canvas_fill(c, x + i % GLYPH_WIDTH * DOT, y + i / GLYPH_WIDTH * DOT, DOT, DOT,
                            colour);
    }
}

int canvas_text_width(const char *text)
{
    return (int)strlen(text) * ADVANCE - DOT;
}

bool canvas_write_png(job *j, FILE *stream, const canvas *c, const uint8_t (*srgb)[3], int colours)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)c->width,
                       .height = (png_uint_32)c->height,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = (png_uint_32)colours};
    return png_image_write_to_stdio(&image, stream, false, c->pixels, 0, srgb) ||
           fail_run(j, "cannot write the picture: %s", image.message);
}
