#include "kube/lease.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/text.h"
#include "base/thread.h"
#include "kube/election.h"
#include "kube/request.h"

/* Milliseconds. The gap between the deadline and the Lease's duration is for requests that are already under way. */
enum { RENEW_DEADLINE = 10000, RENEW_EVERY = 2000, ASK_EVERY = 1000 };
enum { REQUEST_SECONDS = 3 };

static const KubeResource LEASES = {"coordination.k8s.io/v1", "Lease", "leases"};

struct KubeLease {
    KubeLeaseOptions options;
    KubeElection election;
    cJSON *held;      /* as we last wrote it */
    int64_t deadline; /* monotonic */
    Error failure;    /* of the latest try */
    bool lost;
    pthread_t thread;
};

KubeLease *kube_lease_new(const KubeLeaseOptions *options)
{
    KubeLease *lease = xcalloc(1, sizeof *lease);
    lease->options = *options;
    return lease;
}

static cJSON *ask(const KubeLease *lease, const char *method, const cJSON *body, bool parting, Error *error)
{
    const KubeLeaseOptions *options = &lease->options;
    KubeRequest request = {.method = method,
                           .target = {&LEASES, options->namespace, text_equal(method, "POST") ? NULL : options->name},
                           .body = body,
                           .timeout = REQUEST_SECONDS,
                           .impatient = true,
                           .despite_stop = parting};
    cJSON *reply = NULL;
    if (kube_request_send(options->client, &request, &reply, error) < 0)
        error_prefix(error, "Lease %s/%s", options->namespace, options->name);
    return reply;
}

/* The resourceVersion in `object` makes this fail if anyone has written since it was read. */
static int claim(KubeLease *lease, const char *method, cJSON *object, Error *error)
{
    int64_t began = clock_monotonic();
    kube_election_claim(object, lease->options.identity, clock_now_microseconds());
    cJSON *written = ask(lease, method, object, false, error);
    if (!written)
        return -1;
    /* A renewal that ends after the deadline cannot take back the stop, which must not pass for an orderly one. */
    lease->lost |= lease->held && clock_monotonic() >= lease->deadline;
    cJSON_Delete(lease->held);
    lease->held = written;
    lease->deadline = began + RENEW_DEADLINE;
    stop_at(lease->deadline);
    return 0;
}

static int create(KubeLease *lease, Error *error)
{
    AUTO(json_freep) cJSON *object = kube_body_new((KubeRef){&LEASES, NULL, lease->options.name});
    return claim(lease, "POST", object, error);
}

/* Returns 1 if the Lease is ours, 0 if it is another's, or -1. */
static int contend(KubeLease *lease, Error *error)
{
    AUTO(json_freep) cJSON *present = ask(lease, "GET", NULL, false, error);
    if (!present && error->kind != ERROR_NOT_FOUND)
        return -1;
    /* If someone has deleted it, its holder writes it again or stops before we may take it. */
    if (!present && !lease->held && lease->election.spec &&
        clock_monotonic() < lease->election.seen_at + 1000 * KUBE_LEASE_SECONDS)
        return 0;
    if (present && !kube_election_observe(&lease->election, present, lease->options.identity, clock_monotonic()))
        return 0;
    return (present ? claim(lease, "PUT", present, error) : create(lease, error)) < 0 ? -1 : 1;
}

static int try_once(KubeLease *lease)
{
    const KubeLeaseOptions *options = &lease->options;
    Error error = {0};
    int outcome = lease->held && claim(lease, "PUT", lease->held, &error) == 0 ? 1 : contend(lease, &error);
    if (outcome < 0 && (error.kind == ERROR_CANCELLED || error.kind == ERROR_CONFLICT))
        return outcome;
    lease->failure = outcome < 0 ? error : (Error){0};
    const char *holder = outcome > 0 ? options->identity : json_string(lease->election.spec, "holderIdentity");
    options->on_try(options->context, outcome < 0 ? NULL : holder, outcome < 0 ? &error : NULL);
    return outcome;
}

static void *renew(void *argument)
{
    KubeLease *lease = argument;
    for (int outcome = 1; !lease->lost && !stop_wait(outcome > 0 ? RENEW_EVERY : ASK_EVERY);) {
        outcome = try_once(lease);
        lease->lost |= outcome == 0;
    }
    lease->lost |= clock_monotonic() >= lease->deadline;
    stop_request();
    return NULL;
}

bool kube_lease_acquire(KubeLease *lease)
{
    while (try_once(lease) <= 0)
        if (stop_wait(ASK_EVERY + (int64_t)(ASK_EVERY * random_fraction() / 2)))
            return false;
    lease->thread = thread_start("lease", renew, lease);
    return true;
}

int kube_lease_release(KubeLease *lease, Error *error)
{
    if (!lease->held)
        return 0;
    pthread_join(lease->thread, NULL);
    if (lease->lost)
        return error_set(error, ERROR_CONFLICT, "the Lease was lost: %s",
                         text_or(lease->failure.message, "it was not renewed in time, or another has taken it"));

    /* Read again, as the stop may have cut a renewal short. If this fails, the Lease expires by itself. */
    Error ignored;
    AUTO(json_freep) cJSON *present = ask(lease, "GET", NULL, true, &ignored);
    if (text_equal(json_string(present, "spec.holderIdentity"), lease->options.identity)) {
        kube_election_resign(present);
        cJSON_Delete(ask(lease, "PUT", present, true, &ignored));
    }
    return 0;
}

void kube_lease_freep(KubeLease **pointer)
{
    KubeLease *lease = TAKE(*pointer);
    if (!lease)
        return;
    kube_election_done(&lease->election);
    cJSON_Delete(lease->held);
    free(lease);
}
