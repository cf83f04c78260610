/* Works off the hours that are due: reads them from the ledger, runs their jobs and settles them. */
#pragma once

#include "billing/hours/probes.h"
#include "billing/hours/schedule.h"

/* Start with `client`, `waker` and `listings` set. */
typedef struct {
    KubeClient *client;
    const Waker *waker; /* raised when a job finishes */
    ListingCache listings;

    Schedule schedule;
    Probes probes;
    int64_t next_due;      /* when the ledger must be read again */
    int64_t next_progress; /* when a long catch-up is next logged; 0 if there is none */
} Work;

/* The ledger has hours that the schedule may lack. */
void work_refresh(Work *work);
/* Tells the running jobs that a spec was edited, or that the ledger was opened anew and may be another. */
void work_disturb(Work *work, bool edited, bool reopened);
/* Settles the finished jobs, and adds their number to `settled`. */
int work_collect(Work *work, const Billing *billing, size_t *settled, Error *error);
/* Starts as many jobs as may run. */
int work_dispatch(Work *work, const Billing *billing, Error *error);
/* Waits for the running jobs, which end once a stop is requested. */
void work_done(Work *work);
