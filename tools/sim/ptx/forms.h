/* The instructions that the simulator knows. A row of a table stands for several forms, and a form
 * is one mnemonic, with all of its modifiers, and one way of writing its operands. Nothing else is
 * accepted, and the tests compare each form with a GPU. */
#ifndef KGEN_SIM_PTX_FORMS_H
#define KGEN_SIM_PTX_FORMS_H

#include "gen/support/job.h"
#include "tools/sim/core/access.h"

typedef struct ptx_warp ptx_warp;
typedef struct ptx_instruction ptx_instruction;

typedef enum { PTX_BITS, PTX_UNSIGNED, PTX_SIGNED, PTX_REAL, PTX_PREDICATE } ptx_kind;

typedef struct {
    const char *name;
    unsigned bits;
    ptx_kind kind;
    bool paired; /* two values of half the width */
} ptx_type;

/* PTX's own names: its "shared" is the core's local memory, and its "local" the core's private. */
typedef enum { PTX_GENERIC, PTX_GLOBAL, PTX_SHARED, PTX_LOCAL, PTX_CONST, PTX_PARAM } ptx_space;

/* Computes all lanes, active or not, from the first three sources. A second result follows the
 * first at PTX_RESULT_BYTES. */
typedef void ptx_compute(void *restrict result, const void *first, const void *second,
                         const void *third, const ptx_warp *warp);

/* Runs an instruction for the active lanes, or returns false after sim_fail(). */
typedef bool ptx_execute(ptx_warp *warp, const ptx_instruction *instruction);

/* What an approximate instruction may give: a value within `error` of `exact`. */
typedef struct {
    double exact, error;
} ptx_estimate;

typedef enum {
    PTX_PLAIN,
    PTX_COLLECTIVE, /* waits for the lanes that its last source names */
    PTX_CALL,
    /* The rest end a block. */
    PTX_BRANCH,
    PTX_BRANCH_BY_TABLE,
    PTX_BARRIER,
    PTX_RETURN,
    PTX_EXIT
} ptx_role;

/* How far a source that was never written spoils the result. */
typedef enum {
    PTX_SPOILS_ALL,
    PTX_SPOILS_ITS_WORD,
    PTX_SPOILS_UNLESS_ZERO, /* the other source being zero settles the result */
    PTX_SPOILS_UNLESS_TRUE,
    PTX_SPOILS_IF_CHOSEN,
    PTX_SPOILS_IF_BOTH /* LLVM packs narrow vectors with lanes that it will not use */
} ptx_spoiling;

typedef struct {
    /* Braces hold alternatives, as in a shell. Where rows overlap, the earlier one counts. */
    const char *pattern;
    /* Results, '=', then sources, with PTX's punctuation. Each letter is an operand:
     *   t  of the mnemonic's last type    f  of its first    x  twice as wide as t    h  half
     *   v  a t, or a vector of them       u  32 bits         p  a predicate           a  an address
     *   l  a label                        c  the carry flag, which is not written out
     *   w  where the mnemonic's state space lies among generic addresses, not written out either */
    const char *syntax;
    ptx_compute *compute;
    ptx_spoiling spoiling;
    ptx_role role;
    ptx_execute *execute; /* in place of `compute` */
    sim_combine *combine;
    ptx_estimate (*estimate)(double a, double b);
    bool loose; /* registers may be wider than the type */
} ptx_row;

/* Each ends with an empty row. */
extern const ptx_row ptx_integer_rows[], ptx_real_rows[], ptx_approximate_rows[],
    ptx_convert_rows[], ptx_memory_rows[], ptx_collective_rows[], ptx_control_rows[];

enum { PTX_MNEMONIC_BYTES = 48, PTX_SYNTAX_BYTES = 16 };

typedef struct {
    char mnemonic[PTX_MNEMONIC_BYTES];
    char syntax[PTX_SYNTAX_BYTES]; /* the row's, with v spelled out */
    const ptx_row *row;
    const ptx_type *first_type, *type;
    ptx_space space;
    int rounding; /* as <fenv.h> names it */
    unsigned elements;
    bool to_integer, flush, saturate;
    bool ordered; /* an access by which threads can signal to each other */
} ptx_form;

typedef struct {
    ptx_form *forms; /* sorted by mnemonic */
    size_t count;
} ptx_forms;

ptx_forms ptx_list_forms(job *j);

/* The first of the forms with this mnemonic, or NULL. */
const ptx_form *ptx_find_form(const ptx_forms *forms, const char *mnemonic, size_t length);

/* `name` has no dot. NULL, or PTX_GENERIC, if it is no type or no state space. */
const ptx_type *ptx_find_type(const char *name, size_t length);
ptx_space ptx_find_space(const char *name, size_t length);

/* The type of the operand that a letter of the form's syntax stands for. */
const ptx_type *ptx_operand_type(const ptx_form *form, char letter);

#endif
