#include "health/doctor/doctor.h"

#include "health/doctor/checkup.h"

static int check_request(Checkup *checkup, Error *error)
{
    AUTO(array_done) Strings names = {0};
    ARRAY_FOREACH (item, &checkup->inventory.items)
        *ARRAY_PUSH(&names) = (*item)->name;
    if (!names.count)
        return error_set(error, ERROR_NOT_FOUND, "the cluster has no BillingItem; apply one from manifests/catalog");
    if (checkup->only && !strings_contain(&names, checkup->only))
        return error_set(error, ERROR_NOT_FOUND, "there is no BillingItem \"%s\"; the cluster has %s", checkup->only,
                         names_join(&names, "", &checkup->arena));
    return 0;
}

int doctor_run(const Settings *settings, KubeClient *client, const char *only, FILE *out, Error *error)
{
    AUTO(checkup_done)
    Checkup checkup = {out, only, .inventory = {.settings = settings, .client = client},
                       .probes = {.settings = settings, .client = client, .timeout = settings->prometheus.timeout},
                       .listings = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    if (inventory_take(&checkup.inventory, error) < 0 || check_request(&checkup, error) < 0)
        return -1;
    checkup.plan = plan_make(&checkup.inventory.items, &checkup.inventory.models, settings);

    ARRAY_FOREACH (verdict, &checkup.plan.verdicts.verdicts)
        if (verdict->accepted)
            item_read(&checkup, verdict->item);
    ARRAY_FOREACH (verdict, &checkup.plan.verdicts.verdicts)
        if (checkup_covers(&checkup, verdict->item->name))
            item_check(&checkup, verdict);
    ARRAY_FOREACH (planned, &checkup.plan.models)
        model_check(&checkup, planned);

    return checkup_conclude(&checkup, error);
}
