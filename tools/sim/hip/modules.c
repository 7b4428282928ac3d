/* Code objects and their kernels. */
#include "gen/support/files.h"
#include "tools/sim/hip/hip.h"

enum { MOST_IMAGE_BYTES = 1 << 30 };

static void destroy_module(void *module)
{
    amd_module_destroy(module);
}

static unsigned load(hipModule_t *handle, kgen_bytes image)
{
    static const unsigned codes[] = {[AMD_BAD_IMAGE] = hipErrorInvalidImage,
                                     [AMD_OTHER_PROCESSOR] = hipErrorNoBinaryForGpu,
                                     [AMD_HOST_FAILED] = hipErrorSharedObjectInitFailed};
    amd_module *module;
    sim_report why;
    amd_load_status status = amd_module_load(&hip_device.memory, image, &module, &why);
    if (status != AMD_LOADED)
        return hip_refuse(codes[status], "%s", why.text);
    return hip_deliver(
        sim_handle_open(&hip_device, SIM_HANDLE_MODULE, NULL, module, destroy_module), handle);
}

unsigned hipModuleLoadData(hipModule_t *module, const void *image)
{
    HIP_CALL();
    HIP_REQUIRE(module);
    HIP_REQUIRE(image);
    size_t size = hsaco_length(image);
    if (size == 0 || size > MOST_IMAGE_BYTES)
        return hip_refuse(hipErrorInvalidImage, "this is not a linked AMD HSA code object");
    return load(module, (kgen_bytes){image, size});
}

unsigned hipModuleLoad(hipModule_t *module, const char *path)
{
    HIP_CALL();
    HIP_REQUIRE(module);
    HIP_REQUIRE(path);
    job j = {0};
    kgen_bytes image;
    unsigned code = file_read(&j, path, MOST_IMAGE_BYTES, &image)
                        ? load(module, image)
                        : hip_refuse(hipErrorFileNotFound, "%s: %s", path, j.error.cause);
    job_finish(&j);
    return code;
}

unsigned hipModuleUnload(hipModule_t module)
{
    HIP_CALL();
    if (!sim_handle_close(&hip_device, SIM_HANDLE_MODULE, module))
        return hip_refuse(module ? hipErrorNotFound : hipErrorInvalidHandle,
                          "%p is no loaded module", (void *)module);
    return hipSuccess;
}

unsigned hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    HIP_CALL();
    HIP_REQUIRE(function);
    HIP_REQUIRE(name);
    const amd_module *object = hip_object(SIM_HANDLE_MODULE, module);
    if (!object)
        return hipErrorInvalidHandle;
    amd_kernel *kernel = amd_module_kernel(object, name);
    if (!kernel)
        return hip_refuse(hipErrorNotFound, "the module has no kernel %s", name);
    return hip_deliver(sim_handle_open(&hip_device, SIM_HANDLE_FUNCTION, module, kernel, NULL),
                       function);
}

unsigned hipFuncGetAttribute(int *value, unsigned attribute, hipFunction_t function)
{
    HIP_CALL();
    HIP_REQUIRE(value);
    const amd_kernel *kernel = hip_object(SIM_HANDLE_FUNCTION, function);
    if (!kernel)
        return hipErrorInvalidHandle;
    const hsaco_kernel *info = kernel->info;
    const uint32_t rows[][2] = {
        {HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, info->most_items},
        {HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, info->local_bytes},
        {HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, info->scratch_bytes},
        {HIP_FUNC_ATTRIBUTE_NUM_REGS, info->vector_registers},
        {HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, AMD_LOCAL_BYTES - info->local_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i][0] == attribute) {
            *value = (int)rows[i][1];
            return hipSuccess;
        }
    return hip_refuse(hipErrorInvalidValue, "the simulator has no function attribute %u",
                      attribute);
}
