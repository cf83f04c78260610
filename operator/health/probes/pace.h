/* When an item is looked at next. Times are monotonic milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t due;     /* 0 while no look is planned */
    bool edited;     /* the planned look is for an edit */
    int64_t rested;  /* until then, Prometheus is not asked the same again */
    int eager_looks; /* since it was last edited or well */
} Pace;

typedef struct {
    bool broken;
    int64_t cost; /* how long its queries took */
} LookOutcome;

typedef void PaceEdit(Pace *pace, int64_t now);
void pace_item_edited(Pace *pace, int64_t now);
/* The next two are for a CostModel that prices the item, or did. Other clusters mean other servers or series. */
void pace_clusters_edited(Pace *pace, int64_t now);
void pace_prices_edited(Pace *pace, int64_t now);
/* The planned look begins. */
void pace_looking(Pace *pace);
/* Plans the next routine look. `longest` caps both its period and the rest before it. */
void pace_looked(Pace *pace, LookOutcome outcome, int64_t longest, int64_t now);
