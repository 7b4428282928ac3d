/* Uses built-ins' names as real compilers allow. */
#define M_PI 3
#define max(a, b) ((a) > (b) ? (a) : (b))
#define JOIN(a, b) a##b
#define WITH_WIDTH(name, width) JOIN(name, width)
#define BOUNDS 1, 5

#ifndef __OPENCL_VERSION__
float fabs(float x);
#endif

typedef struct {
    float length, step;
} span;

/* An overload beside the built-in ones, which calls one of them. */
float distance(span a, span b)
{
    return distance(a.length, b.length);
}

/* These have a built-in's very parameters, and prevail. */
static float mix(float x, float y, float part);
int __attribute__((overloadable)) rotate(int x, int y)
{
    return x - y;
}

static float mix(float x, float y, float part)
{
    return x + y + part;
}

float expf(float x)
{
    return exp(x) + 1;
}

__constant float sign = -2.0f, floor = 0.0f, step = 7.0f;
typedef float2 length;
enum { ceil, trunc = 1 };
struct dot {
    length cross;
};

__kernel void dot(__global float *out, float step, span b)
{
    const length v = (float2)(3.0f, 4.0f);
    const float length = length(v), min = min(step, 9.0f);
    const span a = {length, step};
    out[0] = dot(v, v) + expf(0.0f);
    out[1] = distance(a, b);
    out[2] = mix(1.0f, 2.0f, min);
    out[3] = mix(v, 3 * v, 0.5f).y;
    out[4] = rotate(7, 2) + rotate(1u, 4u);
    out[5] = sign * M_PI + floor * trunc + ceil + max(1, 2.5f);
    out[6] = WITH_WIDTH(convert_int, WIDTH)(v * 1.5f).x + JOIN(native_, sqrt)(fabs(-16.0f));
    out[7] = clamp(7, BOUNDS) + fmax(v, 3.5f).x + step(3.5f, v).y + ldexp(v, 1).x;
}
