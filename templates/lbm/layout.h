/* What the kernels and their host agree on. A row is the cells of one y and z, numbered
 * y + ny * z. */
#ifndef LBM_LAYOUT_H
#define LBM_LAYOUT_H

enum { FACE_PERIODIC, FACE_WALL, FACE_INLET, FACE_PRESSURE_OUTLET, FACE_OPEN_OUTLET, FACE_SLIP };
#define LBM_FACE_NAMES "periodic", "wall", "inlet", "pressure_outlet", "open_outlet", "slip"

/* The run-time numbers that a collision's rates are derived from. */
enum {
    SETTING_OMEGA_EVEN, /* of shear */
    SETTING_OMEGA_ODD,  /* of trt's odd part; otherwise omega_even */
    SETTING_OMEGA_BULK,
    SETTING_SMAGORINSKY,
    SETTING_FORCE, /* one for each axis */
    SETTINGS = SETTING_FORCE + 3
};

/* `faces` begins with FACE_NUMBERS for each of six faces: a wall's velocity, or an outlet's density
 * less 1 and then the rate at which an open one returns to it.
 *
 * Each inlet follows, in the order of faces, as [direction][cell of the face]: the dot product of
 * the arriving direction with the velocity where its link crosses the face. The cells of a face
 * are numbered along the other axes, the first fastest. */
enum { FACE_NUMBERS = 3, FIRST_INLET = 6 * FACE_NUMBERS };

/* `marks` begins with a word for each SEGMENT_CELLS of each row, a last shorter one too: 0 if all
 * of them are MARK_FLUID, else the index of SEGMENT_CELLS words, one for each cell.
 *
 * A cell's word is MARK_FLUID, MARK_SOLID or the index of a record. The record has a bit for each
 * direction that arrives from an obstacle, then a float k for each of those, lowest first. What
 * arrives is (1 - |k|) of what left for the obstacle, and |k| of another population: if k > 0,
 * the one that arrives from the other side; if not, the one that left the other way. For a surface
 * at q of the link's length, k is 1 - 2q below a half, and 1/(2q) - 1 from there. It is 0 where
 * q is below a half and the other side is no plain fluid neighbour. */
enum { SEGMENT_CELLS = 32, MARK_FLUID = 0, MARK_SOLID = 1 };

enum { LINK_DIRECTION_SHIFT = 24 };

#endif
