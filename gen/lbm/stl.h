/* Triangle meshes from STL files, ASCII or binary. */
#ifndef KGEN_GEN_LBM_STL_H
#define KGEN_GEN_LBM_STL_H

#include "gen/support/job.h"

enum {
    STL_MOST_TRIANGLES = 10000000 /* of 72 bytes, in a bundle of up to 1 GiB */,
    STL_MOST_BYTES = 2000000000
};

typedef struct {
    double *corners; /* [count][3 corners][x, y, z], all finite; the caller frees it */
    size_t count;    /* at least 1 */
} stl_mesh;

/* The triangles of every solid in the file. Numbers are f32 in both forms, so both give the same
 * mesh. After a failure there is nothing to free. */
bool stl_read(job *j, const char *path, stl_mesh *mesh);

#endif
