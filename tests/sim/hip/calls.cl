/* Kernels for the tests of the stand-in's calls. */

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void fill(__global uint *out, uint value)
{
    out[get_global_id(0)] = value;
}

/* Each work-item adds its number to its own element, so every position must occur once. */
__kernel void number(__global uint *out)
{
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    size_t position = row * get_global_size(0) + get_global_id(0);
    out[position] += position;
}

static void grid_barrier(__global uint *arrivals, uint round)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        __scoped_atomic_fetch_add(arrivals, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
        while (__scoped_atomic_load_n(arrivals, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) <
               round * get_num_groups(0))
            __builtin_amdgcn_s_sleep(1);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

/* Moves every value on by one group in each round. 32 KiB of LDS lets a unit hold two groups. */
__kernel void rotate(__global uint *values, __global uint *arrivals, uint rounds)
{
    volatile __local uint carried[8192];
    size_t mine = get_global_id(0), next = (mine + get_local_size(0)) % get_global_size(0);
    for (uint round = 0; round < rounds; round++) {
        carried[get_local_id(0)] = values[next];
        grid_barrier(arrivals, 2 * round + 1);
        values[mine] = carried[get_local_id(0)];
        grid_barrier(arrivals, 2 * round + 2);
    }
}
