/* Why a simulated kernel, or a call to a stand-in driver, failed. */
#ifndef KGEN_SIM_REPORT_H
#define KGEN_SIM_REPORT_H

#include <stdbool.h>

#define SIM_PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

typedef enum {
    SIM_FAULT_NONE,
    SIM_FAULT_ADDRESS,     /* out of bounds, freed, or a store to read-only memory */
    SIM_FAULT_ALIGNMENT,   /* an address that the access's size does not allow */
    SIM_FAULT_UNWRITTEN,   /* a value that was never written, or has not arrived, had an effect */
    SIM_FAULT_RACE,        /* on local memory */
    SIM_FAULT_BARRIER,     /* a barrier or an exchange that only some of its threads reached */
    SIM_FAULT_INSTRUCTION, /* an instruction that is unknown, or illegal as it was used */
    SIM_FAULT_TRAP,        /* the kernel asked to stop */
    SIM_FAULT_ENDLESS,     /* the instruction budget ran out */
    SIM_FAULT_HOST,        /* the host has no memory or threads left, or a setting is wrong */
    SIM_FAULT_KINDS
} sim_fault_kind;

enum { SIM_REPORT_BYTES = 1024 };

typedef struct {
    sim_fault_kind kind;
    char text[SIM_REPORT_BYTES];
} sim_report;

/* Fills the report and returns false. */
bool sim_report_set(sim_report *report, sim_fault_kind kind, const char *format, ...)
    SIM_PRINTF_LIKE(3);

#endif
