#include "ir/environment.h"

bool ir_enter_default_environment(ir_environment *saved)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    saved->locale = uselocale(plain);
    fegetenv(&saved->arithmetic);
    fesetenv(FE_DFL_ENV);
    return true;
}

void ir_leave_default_environment(const ir_environment *saved)
{
    fesetenv(&saved->arithmetic);
    freelocale(uselocale(saved->locale));
}
