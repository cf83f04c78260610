#include "billing/hours/job.h"

#include "base/text.h"
#include "billing/hours/probe.h"
#include "billing/hours/retry.h"
#include "billing/meter/coverage.h"
#include "billing/meter/source.h"
#include "billing/price/price.h"
#include "ledger/enforcements.h"
#include "ledger/lines.h"

/* Hours without samples that are Billed each get a revision, and a transaction should be short. */
enum { REVISED_AT_ONCE = 30 * 24 };

static void choose_recipe(const Billing *billing, Job *job)
{
    const Hour *hour = &job->hour;
    Recipe opened = ledger_recipe(billing->ledger, hour->recipe, &job->arena), current;
    const Cluster *cluster = plan_cluster(billing->plan, hour->id.cluster);
    const Method *method = plan_method(billing->plan, hour->id.key);
    if (ledger_failed(billing->ledger))
        return;
    if (cluster)
        opened.endpoint = cluster->prometheus;
    if (method)
        current = recipe_of(method, &billing->plan->records, &opened.endpoint, &job->arena);

    RecipeChoice choice = recipe_choose(&opened, method ? &current : NULL,
                                        method && terms_count_in(&job->terms, method->unit.en, method->divisor));
    choice.recipe = recipe_narrow(&choice.recipe, job->terms.idle, job->terms.efficiency, &job->arena);
    choice.recipe.selector = source_selector(billing->settings, &choice.recipe.endpoint);
    if (hour->correction && hour->result.id) {
        const char *former = ledger_recipe(billing->ledger, hour->result.recipe, &job->arena).selector;
        job->former_selector = text_equal(former, choice.recipe.selector) ? NULL : former;
    }
    job->enforced = hour->id.start < ledger_enforced_until(billing->ledger, hour->id.cluster);
    job->frozen = choice.frozen;
    job->from_source = choice.from_source || hour->remeasure;

    /* Decoding its text gives a copy, which outlives the plan. */
    Error error;
    if (recipe_decode(recipe_encode(&choice.recipe, &job->arena), &job->arena, &job->recipe, &error) < 0)
        ledger_abort(billing->ledger, &error);
}

Job *job_prepare(const Billing *billing, HourId id)
{
    AUTO(job_freep) Job *job = xcalloc(1, sizeof *job);
    Hour *hour = &job->hour;
    if (!ledger_hour(billing->ledger, id, &job->arena, hour) || hour->next_try == NEVER ||
        retry_due_at(hour, &billing->settings->timing) > billing->now)
        return NULL;
    job->settings = billing->settings;
    job->began = billing->now;
    job->terms = ledger_terms(billing->ledger, hour->terms, &job->arena);
    job->own = hour_is_of_cluster(hour, billing->settings->cluster_name, &billing->aliases);
    job->reprice = hour->correction && hour->result.id && !hour->remeasure;
    if (!job->reprice)
        choose_recipe(billing, job);
    return TAKE(job);
}

static int pass_over(void *context, const PromSeries *series, Error *error)
{
    (void)context;
    (void)series;
    (void)error;
    return 0;
}

/* Where the hour's selector is written. */
static const char *selector_place(Job *job)
{
    if (text_empty(job->recipe.endpoint.url))
        return "--prometheus-selector";
    return arena_printf(&job->usage.arena, "prometheus.selector of cluster %s in CostModel %s", job->hour.id.cluster,
                        job->hour.model);
}

/* Only Prometheus can judge a regular expression, so it is shown the selector in a query that is otherwise sound. */
static bool refuses_selector(const Job *job, const Prom *prom, Error *refusal)
{
    int64_t hour = job->hour.id.start;
    return prom_query_range(prom, prom_moment("count(up)", hour), pass_over, NULL, refusal) < 0 &&
           refusal->kind == ERROR_INVALID;
}

/* Adds to a failed measurement's error what to do about it, and returns -1. */
static int advise(Job *job, const Source *source, Error *error)
{
    Error refusal;
    if (*job->recipe.selector && error->kind == ERROR_INVALID && refuses_selector(job, &source->prom, &refusal))
        return error_set(error, ERROR_INVALID, "Prometheus refuses the selector {%.100s}: %.500s; mend %s",
                         job->recipe.selector, refusal.message, selector_place(job));
    if (*job->recipe.selector)
        error_prefix(error, "with the selector {%.100s}", job->recipe.selector);
    if (error->kind == ERROR_UNAVAILABLE || error->kind == ERROR_FAILED)
        return error_set(error, error->kind, "%.800s; check Prometheus at %s", error->message, source->name);
    if (error->kind == ERROR_INVALID || (error->kind == ERROR_TOO_LARGE && !error->http_status))
        return error_set(
            error, error->kind, "%.800s; %s", error->message,
            job->frozen ? "the method's unit has changed since, so only a correction gives this hour its new queries"
                        : "mend the BillingItem, and the hour is tried again at once");
    return error_wrap(error, "%s", source->name);
}

static int describe(Job *job, const Prom *prom, Error *error)
{
    AUTO(json_freep) cJSON *endpoint = endpoint_encode(&job->recipe.endpoint);
    /* A shared listing may be older than the probe, which would then vouch for samples that were never read. */
    AUTO(listing_cache_clear) ListingCache unshared = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    AUTO(listing_loan_done)
    ListingLoan loan = {*job->answer.text ? &unshared : job->listings, prom, json_print_to(endpoint, &job->usage.arena),
                        .hour = job->hour.id.start,
                        .cluster = {job->recipe.usage.mappers.cluster, job->hour.id.cluster}};
    bool lacks_projects = !job->own && !*job->recipe.usage.mappers.project;
    job->description = usage_describe(&job->usage, &(Inquiry){&job->terms.dimensions, !job->own,
                                                              lacks_projects ? job->settings->project_label : NULL,
                                                              listing_borrow, &loan});
    job->listing_failed = loan.failed;
    job->recipe.keys = job->description.read;
    if (job->terms.idle && !*job->recipe.capacity.query)
        usage_miss(&job->usage, "the method no longer has meter.capacity, so no idle cost is billed");
    if (*job->recipe.selector && coverage_phase(&job->usage.coverage, false) == PHASE_NO_DATA)
        usage_note(&job->usage, arena_printf(&job->usage.arena, "only series with {%.100s} were read: check %s",
                                             job->recipe.selector, selector_place(job)));
    /* A query that was cut short must not pass for one that failed. */
    return stop_requested() ? error_set(error, ERROR_CANCELLED, "cancelled") : 0;
}

/* Queries that have no sample to read and do not look at the clock give the same in every hour, whatever that is. So if
 * this hour has no sample, its measurement holds for the others that have none. Words on what is missing name times. */
static void find_silent_hours(Job *job, const Prom *prom)
{
    const Usage *usage = &job->usage;
    if (job->run.count < 2 || job->hour.result.id || usage->resources.count || !text_empty(usage->coverage.missing))
        return;
    AUTO(promql_inputs_done) PromqlInputs inputs = survey_inputs(&job->recipe, true);
    if (inputs.clocked)
        return;
    const bool covered = coverage_phase(&usage->coverage, false) != PHASE_NO_DATA;
    AUTO(promql_inputs_done) PromqlInputs of_coverage = {0};
    promql_inputs_add(&of_coverage, job->recipe.coverage, &job->recipe.records);
    /* A replica that lacks the samples which this hour has just had must not bill the others at 0. */
    if (covered && of_coverage.list.count)
        return;
    if (covered && job->run.count > REVISED_AT_ONCE)
        job->run.count = REVISED_AT_ONCE;
    job->silent = arena_alloc(&job->arena, job->run.count, sizeof *job->silent);
    survey_silence(prom, &inputs, job->run, job->silent);
}

static int measure(Job *job, const Source *source, Error *error)
{
    Measurement measurement = {.recipe = &job->recipe,
                               .cluster = job->hour.id.cluster,
                               .hour = job->hour.id.start,
                               .divisor = job->terms.divisor,
                               .needs_labels = tariff_needs_labels(&job->terms.tariff),
                               .enforced = job->enforced,
                               .from_source = job->from_source};
    Prom former = source->prom;
    former.selector = job->former_selector;
    if ((job->former_selector && meter_measure(&former, &measurement, &job->unnarrowed, &job->rewrite, error) < 0) ||
        meter_measure(&source->prom, &measurement, &job->usage, &job->rewrite, error) < 0)
        return advise(job, source, error);
    return describe(job, &source->prom, error);
}

static int try_hour(Job *job, Error *error)
{
    AUTO(source_done) Source source = {0};
    if (source_open(&source, job->settings, job->client, &job->recipe.endpoint, error) < 0)
        return -1;
    const HourProbe probe = {&job->hour, &job->recipe,     &job->terms.dimensions,
                             job->own,   job->from_source, job->enforced};
    if (job->probes)
        job->answer = hour_probe(&probe, &source.prom);
    job->unchanged = *job->answer.text && text_equal(job->answer.text, job->expected.text);
    if (job->unchanged)
        return 0;
    if (measure(job, &source, error) < 0)
        return -1;
    find_silent_hours(job, &source.prom);
    return 0;
}

static void *run(void *argument)
{
    Job *job = argument;
    Error error = {0};
    if (try_hour(job, &error) < 0)
        job->error = error;
    job->finished = true;
    waker_wake(job->waker);
    return NULL;
}

void job_start(Job *job, KubeClient *client, ListingCache *listings, const Waker *waker)
{
    job->client = client;
    job->listings = listings;
    job->waker = waker;
    job->threaded = !job->reprice;
    job->finished = job->reprice;
    if (job->threaded)
        job->thread = thread_start("meter", run, job);
    else
        waker_wake(waker);
}

void job_freep(Job **pointer)
{
    Job *job = TAKE(*pointer);
    if (!job)
        return;
    if (job->threaded)
        pthread_join(job->thread, NULL);
    description_done(&job->description);
    usage_done(&job->usage);
    usage_done(&job->unnarrowed);
    arena_done(&job->arena);
    free(job);
}
