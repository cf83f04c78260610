/* Memory and ownership. Allocation failure ends the process, so callers never check for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Declares a variable with its destructor: AUTO(buffer_done) Buffer text = {0};
 * `x_done` releases contents, `x_free` contents and object, and `x_freep` is `x_free` for use with AUTO. */
#define AUTO(destructor) __attribute__((cleanup(destructor)))

#define PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Moves a pointer out of an AUTO variable, which is left NULL. */
#define TAKE(pointer) ((__typeof__(pointer))alloc_take((void *)&(pointer)))

/* Zeroed memory. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* NULL stays NULL. */
char *xstrdup(const char *text);

/* The destructor of any malloc'ed pointer. */
void freep(void *pointer);
void *alloc_take(void *pointer);
_Noreturn void alloc_failed(void);
