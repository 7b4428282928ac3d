/* amdgcn_launch CODE-OBJECT GROUPS ITEMS KERNEL...
 *
 * Runs each kernel on the simulator in turn, with two buffers: one that holds standard input, and
 * one as large that was never written. The first then goes to standard output. */
#include "gen/support/files.h"
#include "tests/sim/hip/stand_in.h"

#include <stdlib.h>

int main(int count, char **arguments)
{
    job j = {0};
    kgen_bytes data;
    if (count < 5 || !file_read(&j, "-", 1 << 30, &data))
        return 2;
    unsigned groups = strtoul(arguments[2], NULL, 10), items = strtoul(arguments[3], NULL, 10);
    stand_in hip = stand_in_open(6);
    hipModule_t module;
    void *given, *fresh;
    unsigned code = hip.hipModuleLoad(&module, arguments[1]);
    code = code ? code : hip.hipMalloc(&given, data.size);
    code = code ? code : hip.hipMalloc(&fresh, data.size);
    code = code ? code : hip.hipMemcpy(given, data.data, data.size, hipMemcpyHostToDevice);
    for (int i = 4; i < count && !code; i++) {
        hipFunction_t kernel;
        code = hip.hipModuleGetFunction(&kernel, module, arguments[i]);
        code = code ? code
                    : hip.hipModuleLaunchKernel(kernel, groups, 1, 1, items, 1, 1, 0, NULL,
                                                (void *[]){&given, &fresh}, NULL);
    }
    code = code ? code : hip.hipMemcpy((void *)data.data, given, data.size, hipMemcpyDeviceToHost);
    if (code)
        fprintf(stderr, "error %u: %s\n", code, hip.hipGetErrorString(code));
    else
        fwrite(data.data, 1, data.size, stdout);
    job_finish(&j);
    return code != 0;
}
