/* When an item is looked at next. Times are monotonic milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t due;     /* 0 while no look is planned */
    bool edited;     /* the planned look is for an edit */
    int64_t rested;  /* until then, only an edit of the item itself asks Prometheus again */
    int eager_looks; /* since it was last edited or well */
} Pace;

typedef struct {
    bool broken;
    int64_t cost; /* how long Prometheus worked on it */
} LookOutcome;

void pace_item_edited(Pace *pace, int64_t now);
/* A CostModel that prices the item, or did. */
void pace_model_edited(Pace *pace, int64_t now);
/* Plans the next routine look, at most `longest` from now. */
void pace_looked(Pace *pace, LookOutcome outcome, int64_t longest, int64_t now);
