/* Wraps each function that the runtime finds in a driver, whether real or a stand-in. */
#include "runtime/core/cuda_api.h"
#include "runtime/core/hip_api.h"
#include "runtime/core/library.h"
#include "runtime/core/opencl_api.h"
#include "tests/faults/injector.h"
#include "tools/mpi/transport.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { CUDA_CONSTANTS(ENUMERATOR) HIP_CONSTANTS(ENUMERATOR) };
enum { OPENCL_ERRORS(ENUMERATOR) UNKNOWN_ERROR = 999, MOST_TRANSFERS = 256 };

#define ALL_FUNCTIONS(X)                         \
    CUDA_FUNCTIONS(X)                            \
    HIP_FUNCTIONS(X)                             \
    OPENCL_FUNCTIONS(X)                          \
    X(unsigned, hipGetDeviceProperties, ())      \
    X(unsigned, hipGetDevicePropertiesR0600, ()) \
    X(unsigned, hipModuleLaunchCooperativeKernel, ())

/* No function takes a real number, or more than eleven arguments, so one type serves for all. */
typedef intptr_t word;
#define ELEVEN(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10)
#define PARAMETER(n) word a##n
#define NAMED(n) a##n
#define INDEXED(n) arguments[n]
typedef word any_function(ELEVEN(PARAMETER));

typedef struct {
    const char *name;
    const char *parameters;
    any_function *real;
} function;

long live_driver_objects;
bool device_was_out_of_reach;

static struct {
    word stream, host;
} transfers[MOST_TRANSFERS];
static size_t transfer_count;

size_t transfers_under_way(void)
{
    return transfer_count;
}

bool transfer_uses(const void *start, size_t size)
{
    for (size_t i = 0; i < transfer_count; i++)
        if ((size_t)(transfers[i].host - (word)start) < size)
            return true;
    return false;
}

static bool is(const function *f, const char *pattern)
{
    return fnmatch(pattern, f->name, FNM_EXTMATCH) == 0;
}

static void begin_transfer(word stream, word host)
{
    if (transfer_count == MOST_TRANSFERS)
        abort();
    transfers[transfer_count].stream = stream;
    transfers[transfer_count++].host = host;
}

static void end_transfers(word stream)
{
    for (size_t i = transfer_count; i-- > 0;)
        if (transfers[i].stream == stream)
            transfers[i] = transfers[--transfer_count];
}

/* The stand-ins finish each transfer at once, but a driver need not before the stream's wait. */
static void keep_accounts(const function *f, const word *arguments)
{
    live_driver_objects += is(f, "*@(Create|Alloc|Malloc|LoadData|Retain|Marker)*");
    live_driver_objects -= is(f, "*@(Destroy|Free|Unload|Release)*");
    unsigned direction = is(f, "hipMemcpyAsync") ? (unsigned)arguments[3] : 0;
    if (is(f, "cuMemcpy@(HtoD|DtoH)*"))
        begin_transfer(arguments[3], arguments[is(f, "*HtoD*")]);
    else if (direction == hipMemcpyHostToDevice || direction == hipMemcpyDeviceToHost)
        begin_transfer(arguments[4], arguments[direction == hipMemcpyHostToDevice]);
    else if (is(f, "clEnqueue@(Read|Write)Buffer"))
        begin_transfer(arguments[0], arguments[5]);
    else if (is(f, "@(*StreamSynchronize|clFinish)"))
        end_transfers(arguments[0]);
}

/* Where an OpenCL function that returns an object puts its code: its last argument. */
static int *code_place(const function *f, const word *arguments)
{
    size_t last = 0;
    int depth = 0;
    for (const char *at = f->parameters; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        last += *at == ',' && depth == 1;
    }
    return is(f, "clCreate*") ? (int *)arguments[last] : NULL;
}

static int injected_code(const function *f)
{
    bool opencl = f->name[1] == 'l';
    _Static_assert(CUDA_ERROR_OUT_OF_MEMORY == +hipErrorOutOfMemory, "one code serves both");
    if (fault_strikes(FAULT_DRIVER, f->name))
        return opencl ? CL_INVALID_DEVICE : UNKNOWN_ERROR;
    if (fault_strikes(FAULT_DEVICE_MEMORY, f->name))
        return opencl ? CL_OUT_OF_HOST_MEMORY : CUDA_ERROR_OUT_OF_MEMORY;
    return 0;
}

/* KGEN_FAULT_DEVICE_LACKS is the number of an OpenCL query, to which each device then says no. */
static void deny_capability(const function *f, const word *arguments)
{
    const char *query = getenv("KGEN_FAULT_DEVICE_LACKS");
    if (query && is(f, "clGetDeviceInfo") && (uint32_t)arguments[1] == strtoul(query, NULL, 0))
        memset((void *)arguments[3], 0, (size_t)arguments[2]);
}

/* OpenCL defines -D only with a space after it, though the drivers here take it without. */
static int judge_options(const function *f, const word *arguments)
{
    bool is_joined = is(f, "clBuildProgram") && fnmatch("*-D[! ]*", (char *)arguments[3], 0) == 0;
    return is_joined ? CL_INVALID_BUILD_OPTIONS : 0;
}

/* A call that gives something up, or waits, does so even when it fails: it then only reports the
 * fault of earlier work. */
static word call(const function *f, const word *arguments)
{
    if (!injecting)
        return f->real(ELEVEN(INDEXED));
    int injected = strstr(f->name, "GetErrorString") ? 0 : injected_code(f);
    injecting = false;
    injected = injected ? injected : judge_options(f, arguments);
    int *place = code_place(f, arguments);
    word result = 0;
    if (!injected || is(f, "*@(Destroy|Free|Unload|Release|Pop|Synchronize|Finish|ForEvents)*")) {
        result = f->real(ELEVEN(INDEXED));
        if ((place ? *place : (int)result) == 0)
            keep_accounts(f, arguments);
    }
    deny_capability(f, arguments);
    if (injected && place)
        *place = injected;
    else if (injected)
        result = injected;
    device_was_out_of_reach |= injected && is(f, "@(cuCtx@(Get|Push)Current*|hip[GS]etDevice)");
    injecting = true;
    return result;
}

#define WRAPPER(result, symbol, parameters)                     \
    static function of_##symbol = {#symbol, #parameters, NULL}; \
    static word wrap_##symbol(ELEVEN(PARAMETER))                \
    {                                                           \
        return call(&of_##symbol, (word[]){ELEVEN(NAMED)});     \
    }
ALL_FUNCTIONS(WRAPPER)

/* The loader's own allocations stay for good, and MPI answers for its own, so they are neither
 * counted nor failed. */
#define SPARED(statement)           \
    bool was_injecting = injecting; \
    injecting = false;              \
    statement;                      \
    injecting = was_injecting

static const transport *real_mpi;

static rank_place start(void)
{
    SPARED(rank_place place = real_mpi->start());
    return place;
}

static void finish(void)
{
    SPARED(real_mpi->finish());
}

static bool agree(bool well)
{
    SPARED(bool all_well = real_mpi->agree(well));
    return all_well;
}

static bool exchange(const void *const send[2], void *const receive[2], size_t bytes)
{
    SPARED(bool well = real_mpi->exchange(send, receive, bytes));
    return well;
}

static void gather(const void *own, void *all, size_t bytes)
{
    SPARED(real_mpi->gather(own, all, bytes));
}

static void sum(void *words, size_t count)
{
    SPARED(real_mpi->sum(words, count));
}

static void pass(uint32_t from, uint32_t to, void *data, size_t bytes)
{
    SPARED(real_mpi->pass(from, to, data, bytes));
}

static transport spared_mpi = {start, finish, agree, exchange, gather, sum, pass};

WRAPPED(void *, dlsym, (void *library, const char *name))
{
#define ROW(result, symbol, parameters) {&of_##symbol, wrap_##symbol},
    static const struct {
        function *function;
        any_function *wrapper;
    } rows[] = {ALL_FUNCTIONS(ROW)};
    SPARED(void *address = real_dlsym(library, name));
    if (address && strcmp(name, TRANSPORT_SYMBOL) == 0) {
        real_mpi = address;
        return &spared_mpi;
    }
    for (size_t i = 0; address && i < sizeof rows / sizeof *rows; i++)
        if (strcmp(rows[i].function->name, name) == 0) {
            rows[i].function->real = address;
            return rows[i].wrapper;
        }
    return address;
}

WRAPPED(void *, dlopen, (const char *file, int flags))
{
    SPARED(void *library = real_dlopen(file, flags));
    return library;
}

WRAPPED(int, dlclose, (void *library))
{
    SPARED(int code = real_dlclose(library));
    return code;
}

WRAPPED(char *, dlerror, (void))
{
    SPARED(char *text = real_dlerror());
    return text;
}
