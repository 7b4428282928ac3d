/* A picture of rectangles and small capitals, for charts. Colours are indices into a palette, y
 * runs downwards, and what falls outside is cut off. */
#ifndef KGEN_FORMATS_CANVAS_H
#define KGEN_FORMATS_CANVAS_H

#include "gen/support/job.h"

#include <stdint.h>

enum { CANVAS_TEXT_HEIGHT = 10 };

typedef struct {
    int width, height;
    uint8_t *pixels;
} canvas;

/* All of colour 0. */
canvas canvas_create(job *j, int width, int height);

void canvas_fill(canvas *c, int x, int y, int width, int height, uint8_t colour);

/* A line just outside the rectangle. */
void canvas_frame(canvas *c, int x, int y, int width, int height, uint8_t colour);

/* A byte that has no glyph shows as a question mark. */
void canvas_text(canvas *c, int x, int y, const char *text, uint8_t colour);
int canvas_text_width(const char *text);

bool canvas_write_png(job *j, FILE *stream, const canvas *c, const uint8_t (*srgb)[3], int colours);

#endif
