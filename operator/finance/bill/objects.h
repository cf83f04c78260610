/* Bill objects on the API server: their cache, and writing them at a pace that does not burden it. */
#pragma once

#include "base/crypto.h"
#include "finance/bill/bill.h"
#include "runtime/environment.h"

enum { BILL_WRITES_PER_SECOND = 25, BILL_WRITE_BURST = 50 };

typedef struct {
    KubeClient *client;
    int64_t paid_until; /* monotonic; the rate allows the writes so far by this time */
} BillWriter;

/* Not yet started. Each object's value is a Digest of its labels and status, and the status itself is not kept. */
KubeInformer *bills_informer_new(KubeClient *client);

/* The object as it should be, and the digest that the cache would have of it. */
cJSON *bill_object(const Bill *bill);
Digest bill_digest(const cJSON *object);

/* Each waits its turn. `cached` is what the cache has of the object, or NULL. */
int bill_write(BillWriter *writer, const cJSON *object, const KubeObject *cached, Error *error);
int bill_delete(BillWriter *writer, const KubeObject *cached, Error *error);
