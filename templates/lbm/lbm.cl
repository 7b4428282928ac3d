#include "lbm/fields.cl"
#include "lbm/sweep.cl"

#if HAS_BOUNDARIES
#include "lbm/links.cl"
#endif
#if PLAIN_BOX
#include "lbm/whole_grid.cl"
#endif
#if HAS_DROP_IN
#include "lbm/drop_in.cl"
#endif
