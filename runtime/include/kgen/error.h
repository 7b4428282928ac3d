/* How every kgen library reports failure. Included by <kgen/kgen.h>.
 *
 * A function that can fail returns a status and takes a kgen_error last, which may be NULL and is
 * written only on failure. A handle that it would have returned is then NULL. Nothing prints or
 * exits. */
#ifndef KGEN_ERROR_H
#define KGEN_ERROR_H

#define KGEN_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kgen_status {
    KGEN_OK = 0,
    KGEN_ERROR_ARGUMENT = 1,    /* the call is wrong in itself */
    KGEN_ERROR_FILE = 2,        /* a file cannot be read */
    KGEN_ERROR_BUNDLE = 3,      /* damaged, too new, or of another family */
    KGEN_ERROR_NO_DEVICE = 4,   /* the driver or the device is absent */
    KGEN_ERROR_UNSUPPORTED = 5, /* the device cannot run this bundle, or cannot keep its bits */
    KGEN_ERROR_MEMORY = 6,      /* on the host or on the device */
    KGEN_ERROR_DRIVER = 7,      /* the driver, or a kernel, failed */
    KGEN_ERROR_RESULT = 8       /* the work ran and its result is unusable */
} kgen_status;

typedef struct kgen_error {
    kgen_status status;
    char message[2048]; /* the cause; then, after a newline, the remedy if there is one */
} kgen_error;

/* Fills `error`, if it is not NULL, and returns `status`: for libraries built on the core. */
KGEN_API kgen_status kgen_fail(kgen_error *error, kgen_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#ifdef __cplusplus
}
#endif
#endif
