/* Finding a driver's shared library, or the simulator that stands in for it. */
#ifndef KGEN_CORE_LIBRARY_H
#define KGEN_CORE_LIBRARY_H

#include <kgen/error.h>

#include <stdbool.h>
#include <stddef.h>

/* A driver lists its functions as X(result, exact symbol, parameters), and its constants as
 * X(name, value). These turn the lists into a table of pointers, their names, and an enum. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define FUNCTION_POINTER(result, symbol, parameters) result(*symbol) parameters;
#define FUNCTION_NAME(result, symbol, parameters) #symbol "\0"
#define ENUMERATOR(name, value) name = (value),

typedef struct {
    const char *files[5];                     /* best first, ending with NULL */
    const char *root_variable, *default_root; /* its lib/ is searched last; optional */
    const char *stand_in;                     /* the simulator's file name; optional */
    const char *symbols;                      /* made by FUNCTION_NAME */
    const char *remedy;                       /* for its absence */
} library_description;

typedef enum {
    LIBRARY_REAL,
    LIBRARY_STAND_IN,
    LIBRARY_CALLERS /* the real one, unless the caller's own calls go to the stand-in */
} library_choice;

/* Fills `functions`, a structure made by FUNCTION_POINTER. The code stays mapped after
 * dlclose(*handle), since drivers run threads and exit handlers. Fails with KGEN_ERROR_NO_DEVICE.
 */
kgen_status library_open(const library_description *library, library_choice choice, void *functions,
                         void **handle, kgen_error *error);

bool library_is_stand_in(const library_description *library, void *handle);

#endif
