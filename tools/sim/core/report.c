#include "tools/sim/core/report.h"

#include <stdarg.h>
#include <stdio.h>

bool sim_report_set(sim_report *report, sim_fault_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report->kind = kind;
    vsnprintf(report->text, sizeof report->text, format, arguments);
    va_end(arguments);
    return false;
}
