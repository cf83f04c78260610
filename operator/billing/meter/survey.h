/* Asks for the number of samples that an hour's queries can read, which costs no join and gives a few numbers. If it is
 * as it was, so is their answer; if it is none, they answer as an empty store would. */
#pragma once

#include "ledger/format/recipe.h"
#include "prom/inputs.h"
#include "prom/prom.h"

/* All of them can change an answer. The leading ones are enough to tell that it is that of an empty store. */
PromqlInputs survey_inputs(const Recipe *recipe, bool only_leading);

/* Appends a text that changes when the inputs gain or lose a sample for the hour. False if that cannot be told. */
bool survey_count(const Prom *prom, const PromqlInputs *inputs, int64_t hour, Buffer *counts);

/* Hours that adjoin, in the order in which they are surveyed. */
typedef struct {
    int64_t first, stride; /* HOUR or -HOUR */
    size_t count;
} HourRun;

/* Sets `silent[i]` for hours of the run that are known to have no sample. It goes on until it comes upon samples or
 * fails, so it knows of none unless the first is silent. */
void survey_silence(const Prom *prom, const PromqlInputs *inputs, HourRun run, bool *silent);
