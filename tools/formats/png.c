/* A scalar field as a PNG with a palette. */
#include "tools/formats/formats.h"

#include <math.h>
#include <png.h>
#include <stdint.h>

enum { USUAL_PIXELS = 512 }; /* along the longer side */
enum { RAMP_COLOURS = 255, NAN_COLOUR = RAMP_COLOURS, PALETTE_COLOURS };

/* Björn Ottosson's Oklab, a space in which equal distances look equal. */
static const double oklab_to_cone_roots[3][3] = {{1, 0.3963377774, 0.2158037573},
                                                 {1, -0.1055613458, -0.0638541728},
                                                 {1, -0.0894841775, -1.2914855480}};
static const double cones_to_linear_rgb[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                                 {-1.2684380046, 2.6097574011, -0.3413193965},
                                                 {-0.0041960863, -0.7034186147, 1.7076147010}};

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void set_colour(uint16_t linear_rgb[3], double lightness, double chroma, double hue_degrees)
{
    double hue = hue_degrees * M_PI / 180;
    double oklab[3] = {lightness, chroma * cos(hue), chroma * sin(hue)}, cones[3];
    for (int i = 0; i < 3; i++)
        cones[i] = pow(dot(oklab_to_cone_roots[i], oklab), 3);
    for (int i = 0; i < 3; i++)
        linear_rgb[i] = (uint16_t)lround(UINT16_MAX * dot(cones_to_linear_rgb[i], cones));
}

/* The ramp is a helix inside sRGB, from indigo through red to yellow, so all its steps have the
 * same length. */
static void rising_ramp(uint16_t linear_rgb[3], double along)
{
    set_colour(linear_rgb, 0.24 + 0.71 * along, 0.125, 278 + 190 * along);
}

static void signed_ramp(uint16_t linear_rgb[3], double along)
{
    double strength = fabs(2 * along - 1);
    set_colour(linear_rgb, 0.97 - 0.52 * strength, 0.13 * strength * sqrt(strength),
               along < 0.5 ? 258 : 28);
}

typedef struct {
    void (*ramp)(uint16_t linear_rgb[3], double along);
    double bottom, top;
} colour_scale;

static void fill_palette(uint16_t palette[PALETTE_COLOURS][3], const colour_scale *scale)
{
    for (int i = 0; i < RAMP_COLOURS; i++)
        scale->ramp(palette[i], i / (RAMP_COLOURS - 1.0));
    set_colour(palette[NAN_COLOUR], 0.6, 0, 0);
}

static uint8_t colour_of(double value, const colour_scale *scale)
{
    if (isnan(value))
        return NAN_COLOUR;
    double span = scale->top - scale->bottom;
    double along = span > 0 ? fmin(fmax((value - scale->bottom) / span, 0), 1) : 0;
    return (uint8_t)lround(along * (RAMP_COLOURS - 1));
}

typedef struct {
    const float *values;
    size_t width, height;
} field;

/* The mean of a square of cells, cut off at the field's edges. */
static double block_mean(const field *f, size_t left, size_t bottom, size_t side)
{
    double sum = 0, cells = 0;
    for (size_t y = bottom; y < bottom + side && y < f->height; y++)
        for (size_t x = left; x < left + side && x < f->width; x++) {
            sum += f->values[y * f->width + x];
            cells++;
        }
    return sum / cells;
}

static size_t divide_up(size_t dividend, size_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static bool write_picture(job *j, FILE *stream, field f, colour_scale scale)
{
    size_t width = f.width, height = f.height;
    size_t longer = width > height ? width : height;
    size_t zoom = longer < USUAL_PIXELS ? (USUAL_PIXELS + longer / 2) / longer : 1;
    size_t shrink = divide_up(longer, PNG_MOST_PIXELS);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = divide_up(width, shrink) * zoom,
                       .height = divide_up(height, shrink) * zoom,
                       .format = PNG_FORMAT_LINEAR_RGB | PNG_FORMAT_FLAG_COLORMAP,
                       .colormap_entries = PALETTE_COLOURS};

    uint8_t *pixels = job_allocate(j, image.height, image.width);
    for (size_t y = 0; y < image.height; y++) {
        uint8_t *row = pixels + (image.height - 1 - y) * image.width;
        for (size_t x = 0; x < image.width; x++)
            row[x] =
                colour_of(block_mean(&f, x / zoom * shrink, y / zoom * shrink, shrink), &scale);
    }
    uint16_t palette[PALETTE_COLOURS][3];
    fill_palette(palette, &scale);
    return png_image_write_to_stdio(&image, stream, true, pixels, 0, palette) ||
           fail_run(j, "cannot write the picture: %s", image.message);
}

bool png_write_field(job *j, FILE *stream, const float *values, size_t width, size_t height,
                     float top)
{
    return write_picture(j, stream, (field){values, width, height},
                         (colour_scale){rising_ramp, 0, top});
}

bool png_write_signed_field(job *j, FILE *stream, const float *values, size_t width, size_t height,
                            float top)
{
    return write_picture(j, stream, (field){values, width, height},
                         (colour_scale){signed_ramp, -top, top});
}
