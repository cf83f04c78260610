#include "runtime/leader.h"

#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"

static Metric LEADING = {"leader", METRIC_GAUGE, "1 if this process does the work, 0 if it stands by.", .labels = {0}};

static void on_try(void *context, const char *holder, const Error *error)
{
    Leader *leader = context;
    leader->environment->standing_by = holder && !text_equal(holder, leader->identity);
    const char *news = holder ? holder : error->message;
    if (text_equal(leader->last_news.data, news))
        return;
    buffer_truncate(&leader->last_news, 0);
    buffer_add(&leader->last_news, news);
    if (holder)
        log_info("the leader is %s%s", holder, text_equal(holder, leader->identity) ? ", which is this process" : "");
    else
        log_warning("%s", news);
}

/* Operators with different roles do different work, so they do not stand by for each other. */
static const char *lease_name(const Roles *roles, Buffer *name)
{
    buffer_add(name, "slark-operator");
    if (!roles->agent || !roles->server || !roles->billing)
        buffer_printf(name, "%s%s%s", roles->agent ? "-agent" : "", roles->server ? "-server" : "",
                      roles->billing ? "-billing" : "");
    return name->data;
}

bool leader_await(Leader *leader, const char *identity, bool elect)
{
    const Settings *settings = leader->environment->settings;
    leader->identity = identity;
    metric_set(&LEADING, NULL, 0);
    if (elect) {
        leader->lease = kube_lease_new(&(KubeLeaseOptions){.client = leader->environment->client,
                                                           .namespace = settings->namespace,
                                                           .name = lease_name(&settings->roles, &leader->name),
                                                           .identity = identity,
                                                           .on_try = on_try,
                                                           .context = leader});
        if (!kube_lease_acquire(leader->lease))
            return false;
    }
    metric_set(&LEADING, NULL, 1);
    return true;
}

int leader_resign(Leader *leader, Error *error)
{
    return leader->lease ? kube_lease_release(leader->lease, error) : 0;
}

void leader_done(Leader *leader)
{
    kube_lease_freep(&leader->lease);
    buffer_done(&leader->name);
    buffer_done(&leader->last_news);
}
