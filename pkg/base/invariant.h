/* Assertions that hold in every build, whatever NDEBUG says: a crash is better than a wrong balance. They are for the
 * programmer's mistakes, never for bad input. */
#pragma once

#define INVARIANT(condition) ((condition) ? (void)0 : invariant_failed(__FILE__, __LINE__, #condition))

_Noreturn void invariant_failed(const char *file, int line, const char *condition);
