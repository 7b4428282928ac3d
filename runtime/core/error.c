#include <kgen/kgen.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *kgen_version(void)
{
    return KGEN_VERSION;
}

kgen_status kgen_fail(kgen_error *error, kgen_status status, const char *format, ...)
{
    if (!error)
        return status;
    /* A caller that adds context passes error->message itself as an argument. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
    return status;
}
