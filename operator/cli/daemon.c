#include "cli/daemon.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "api/version.h"
#include "base/crypto.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/thread.h"
#include "billing/controller.h"
#include "finance/bill/controller.h"
#include "finance/budget/controller.h"
#include "finance/invoice/controller.h"
#include "health/probes/controller.h"
#include "ledger/ledger.h"
#include "runtime/leader.h"
#include "slark/render/controller.h"
#include "slark/restart/controller.h"
#include "web/routes.h"
#include "web/server.h"

static Metric BUILD = {"build_info", METRIC_GAUGE, "Always 1.", .labels = {"version"}};

static void on_signal(int number)
{
    (void)number;
    int saved = errno;
    stop_request();
    errno = saved;
}

static void prepare_process(void)
{
    /* An arena for each thread would hold on to what every measurement once needed. */
    mallopt(M_ARENA_MAX, 2);
    stop_descriptor();
    struct sigaction stop = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, ignore = {.sa_handler = SIG_IGN};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGPIPE, &ignore, NULL);
    sigaction(SIGXFSZ, &ignore, NULL); /* a ledger at its quota is an error to show, not a reason to die */
}

/* So that reports work as soon as the operator is ready. A location that cannot exist is a mistake in the flag; any
 * other trouble may pass, and billing shows it in a status meanwhile. */
static int create_ledger(const Settings *settings, Error *error)
{
    AUTO(ledger_closep) Ledger *ledger = ledger_open(settings->ledger, LEDGER_WRITE, error);
    return ledger || error->kind != ERROR_NOT_FOUND ? 0 : -1;
}

typedef struct {
    BillsController *bills;
    InvoicesController *invoices;
    BudgetsController *budgets;
} Finance;

static void on_ledger(void *context, bool sound)
{
    const Finance *finance = context;
    bills_controller_observe(finance->bills, sound);
    invoices_controller_observe(finance->invoices, sound);
    budgets_controller_observe(finance->budgets, sound);
}

static void run_controllers(Environment *environment)
{
    RenderController *render = render_controller_start(environment);
    RestartController *restart = restart_controller_start(environment);
    Finance finance = {0};
    BillingController *billing = NULL;
    if (environment->settings->roles.billing) {
        finance = (Finance){bills_controller_start(environment), invoices_controller_start(environment),
                            budgets_controller_start(environment)};
        billing = billing_controller_start(environment, (BillingObserver){on_ledger, &finance});
    }
    ProbesController *probes = probes_controller_start(environment);

    while (!stop_wait(-1))
        continue;
    log_info("stopping");

    environment_join(environment);
    probes_controller_free(probes);
    billing_controller_free(billing);
    budgets_controller_free(finance.budgets);
    invoices_controller_free(finance.invoices);
    bills_controller_free(finance.bills);
    restart_controller_free(restart);
    render_controller_free(render);
}

int daemon_run(const DaemonOptions *options, Error *error)
{
    const Settings *settings = options->settings;
    prepare_process();
    AUTO(kube_client_freep) KubeClient *client = kube_client_new(options->kube, error);
    if (!client || (settings->roles.billing && create_ledger(settings, error) < 0))
        return -1;
    Environment environment;
    AUTO(gate_done) Gate gate = {.environment = &environment, .mutex = PTHREAD_MUTEX_INITIALIZER};
    WebOptions web = {options->listen, options->certificate_file, options->key_file, routes_handle, API_PREFIX,
                      &gate,           options->proxy_socket};
    AUTO(web_server_freep) WebServer *server = web_server_new(&web, error);
    if (!server)
        return -1;

    char host[64] = "";
    gethostname(host, sizeof host - 1);
    AUTO(buffer_done) Buffer identity = {0};
    buffer_printf(&identity, "%s_%.8s", host, digest_random().text);
    metric_set(&BUILD, LABELS(VERSION), 1);
    log_info("version " VERSION " starting for cluster %s, listening on %s", settings->cluster_name,
             options->listen.text);
    if (settings->roles.billing && !*settings->prometheus.url)
        log_warning("without --prometheus-url, only clusters that have a prometheus of their own can be billed");

    environment_start(&environment, settings, client, identity.data);
    web_server_start(server);
    AUTO(leader_done) Leader leader = {.environment = &environment};
    if (leader_await(&leader, identity.data, options->leader_elect))
        run_controllers(&environment);
    int result = leader_resign(&leader, error);
    web_server_freep(&server);
    environment_done(&environment);
    return result;
}
