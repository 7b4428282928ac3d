/* The arguments that describe a flow to a kernel, and the flow that they make. gen/lbm/kernels.c
 * lists the same. A plain box has two dimensions, walls or periodic faces, and bgk or trt in f32.
 */
#ifndef LBM_ARGUMENTS_H
#define LBM_ARGUMENTS_H

#include "lbm/grid.h"

#define SLIDE_ARGUMENTS \
    float slide_x_minus, float slide_x_plus, float slide_y_minus, float slide_y_plus
#define SLIDES                                                  \
    {                                                           \
        {0, slide_x_minus}, {0, slide_x_plus}, {slide_y_minus}, \
        {                                                       \
            slide_y_plus                                        \
        }                                                       \
    }

#if PLAIN_BOX
#define PHYSICS_ARGUMENTS float omega_even, float omega_odd, SLIDE_ARGUMENTS
#define PHYSICS {omega_even, omega_odd}, SLIDES
#else
#define FACE_ARGUMENTS(name) real name##_0, real name##_1, real name##_2
#define FACE(name) {name##_0, name##_1, name##_2}
#define PHYSICS_ARGUMENTS                                                             \
    real omega_even, real omega_odd, real omega_bulk, real smagorinsky, real force_x, \
        real force_y, real force_z, FACE_ARGUMENTS(x_minus), FACE_ARGUMENTS(x_plus),  \
        FACE_ARGUMENTS(y_minus), FACE_ARGUMENTS(y_plus), FACE_ARGUMENTS(z_minus),     \
        FACE_ARGUMENTS(z_plus), __global const real *restrict faces,                  \
        __global const uint *restrict marks
#define PHYSICS                                                                                  \
    {omega_even, omega_odd, omega_bulk, smagorinsky, force_x, force_y, force_z},                 \
        {FACE(x_minus), FACE(x_plus), FACE(y_minus), FACE(y_plus), FACE(z_minus), FACE(z_plus)}, \
        faces, marks
#endif

/* A kernel works on layer_count layers from first_layer, of a grid that may be a rank's slab. */
#define FLOW_ARGUMENTS                                                               \
    uint nx, uint ny, uint nz, uint pitch, uint shift_x, uint shift_y, uint shift_z, \
        uint first_layer, uint layer_count, PHYSICS_ARGUMENTS

/* Declares `box`. Where `slides` is false the shifts are known to be 0, and cost nothing. */
#define DECLARE_FLOW(slides)                                                              \
    flow box = {{GRID_NX(nx), GRID_NY(ny), GRID_NZ(nz)},                                  \
                pitch,                                                                    \
                {(slides) ? shift_x : 0, (slides) ? shift_y : 0, (slides) ? shift_z : 0}, \
                PHYSICS};                                                                 \
    derive_rates(box.rates, box.settings)

#define FIELD_KERNEL __kernel __attribute__((reqd_work_group_size(FIELD_ITEMS, 1, 1))) void

#endif
