#include "gen/htm/htm.h"
#include "tools/htm/htm.h"

const family htm_family = {
    .generator = &htm_generator, .verify = &htm_verify_suite, .bench = &htm_bench_suite};
