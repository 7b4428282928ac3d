/* Reading PTX: tokens, declarations and the names in scope. The first error jumps back to
 * ptx_module_load(); everything lives in arenas, so nothing leaks. */
#ifndef KGEN_SIM_PTX_READER_H
#define KGEN_SIM_PTX_READER_H

#include "tools/sim/ptx/code.h"

#include <setjmp.h>

/* A word with its dots, a number, a string or one other character; empty at the end of the text.
 * It is also a place to read on from. */
typedef struct {
    const char *text;
    int length;
    uint32_t line;
} ptx_token;

#define PTX_SPELLING(token) (token).length, (token).text

typedef enum { PTX_VARIABLE, PTX_REGISTER, PTX_FUNCTION, PTX_TABLE } ptx_symbol_kind;

typedef struct {
    ptx_symbol_kind kind;
    ptx_token name;
    ptx_space space;
    const ptx_type *type;
    uint32_t alignment;
    uint64_t size;     /* in bytes; of registers, how many share the name, or 0 for just one */
    uint64_t address;  /* in its own state space; of registers, the number of the first */
    ptx_token details; /* where its initial value, parameters or labels start, if it has any */
    ptx_token results; /* of a function */
    bool external, entry;
} ptx_symbol;

typedef struct {
    ptx_symbol *items;
    size_t count;
} ptx_symbols;

typedef struct {
    job *kept;    /* lives as long as the module */
    job *loading; /* as long as it is being loaded */
    job *scratch; /* as long as one kernel is being translated */
    jmp_buf escape;
    ptx_verdict verdict;
    sim_report *why;
    ptx_token token;       /* the next one */
    ptx_token kernel_name; /* of the one being translated, if any */
    ptx_forms forms;
    ptx_symbols globals; /* sorted by name, once all are known */
    uint64_t constants_address;
} ptx_reader;

_Noreturn void ptx_give_up(ptx_reader *r, ptx_verdict verdict, const char *cause);

/* Each names the line of the next token. */
_Noreturn void ptx_refuse(ptx_reader *r, const char *format, ...) SIM_PRINTF_LIKE(2);
_Noreturn void ptx_refuse_token(ptx_reader *r, const char *expected);

/* Returns the next token, and moves past it. */
ptx_token ptx_take(ptx_reader *r);
bool ptx_at(const ptx_reader *r, const char *text);
bool ptx_accept(ptx_reader *r, const char *text);
void ptx_expect(ptx_reader *r, const char *text);
ptx_token ptx_take_name(ptx_reader *r);

/* Moves past the next `closing` that is not within braces. */
void ptx_skip_past(ptx_reader *r, const char *closing);

/* The bits of an integer, or of a float written in hexadecimal, which must suit the type. */
bool ptx_at_number(const ptx_reader *r);
uint64_t ptx_take_number(ptx_reader *r, const ptx_type *type);
uint32_t ptx_take_count(ptx_reader *r, uint32_t most);

/* "+N", or nothing. */
int32_t ptx_take_offset(ptx_reader *r);

/* Orders by spelling. */
int ptx_compare_tokens(const ptx_token *a, const ptx_token *b);

const ptx_type *ptx_take_type(ptx_reader *r);

/* From the state space up to, and without, the initial value. */
ptx_symbol ptx_take_variable(ptx_reader *r);

/* Sorts the globals, so that they can be found. */
void ptx_sort_globals(ptx_reader *r);
ptx_symbol *ptx_find_global(const ptx_reader *r, ptx_token name);

/* Puts a variable at the end of a space of *used bytes, which may grow to `most`. */
uint32_t ptx_place(ptx_reader *r, const ptx_symbol *variable, uint32_t *used, uint32_t most);

/* What is added to an address in the space to make it generic. */
uint64_t ptx_window(const ptx_reader *r, ptx_space space);

#endif
