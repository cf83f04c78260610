#include "web/api.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/zone.h"
#include "finance/budget/forecast.h"
#include "finance/budget/view.h"
#include "finance/focus/export.h"
#include "finance/metrics/metrics.h"
#include "finance/print/print.h"
#include "kube/object.h"
#include "report/report.h"
#include "report/values.h"
#include "web/catalog_view.h"
#include "web/hours_view.h"
#include "web/keys.h"
#include "web/parameters.h"
#include "web/sight.h"

enum { LONGEST_LINK = 4096 };

typedef struct {
    const Settings *settings;
    const WebRequest *request;
    WebReply *reply;
    Visitor visitor;
    ReportQuery query;
    Ledger *ledger;
    int64_t billed_until; /* the end of the last selected hour that has been measured, or 0 */
} Call;

static void call_done(Call *call)
{
    ledger_closep(&call->ledger);
    report_query_done(&call->query);
    visitor_done(&call->visitor);
}

/* Takes the JSON, which is NULL after a failure. */
static int send_view(Call *call, cJSON *view)
{
    AUTO(json_freep) cJSON *json = view;
    AUTO(buffer_done) Buffer body = {0};
    if (!json)
        return -1;
    json_print(json, &body);
    web_reply_begin(call->reply, 200, "application/json");
    web_reply_add(call->reply, body.data, body.length);
    return 0;
}

static int open_ledger(Call *call, Error *error)
{
    call->ledger = call->ledger ? call->ledger : ledger_open(call->settings->ledger, LEDGER_READ, error);
    return call->ledger ? 0 : -1;
}

static const char *sight_name(Sight sight)
{
    static const char *const names[] = {"namespaces", "cluster", "everything"};
    return names[sight];
}

static int list_rights(Call *call, cJSON *json, Error *error)
{
    Visitor *visitor = &call->visitor;
    if (visitor->sight == SEES_NAMESPACES && sight_find_all_namespaces(visitor, error) < 0)
        return -1;
    /* Without the ledger the rest is still worth an answer. */
    bool rights_known = visitor->sight == SEES_EVERYTHING ||
                        (open_ledger(call, error) == 0 && sight_find_all_rights(visitor, call->ledger, error) == 0);
    if (!rights_known && error->http_status)
        return -1;
    view_set_keys(json, "namespaces", &visitor->namespaces);
    if (rights_known)
        view_set_keys(json, "charges", &visitor->rights);
    return 0;
}

static int answer_whoami(Call *call, Error *error)
{
    const Visitor *visitor = &call->visitor;
    bool rights;
    if (parameters_parse_whoami(&call->request->query, &rights, error) < 0)
        return web_refuse(400, error->message, error);
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set_string(json, "user", visitor->name);
    json_set_string(json, "knownBy", visitor->token ? "token" : "proxy");
    json_set_string(json, "cluster", call->settings->cluster_name);
    json_set_string(json, "sees", sight_name(visitor->sight));
    if (rights && list_rights(call, json, error) < 0)
        return -1;
    return send_view(call, TAKE(json));
}

static bool client_has_gone(void *reply)
{
    return web_reply_abandoned(reply);
}

/* An hour belongs to a whole cluster, so this tells nothing of who used it. */
static int note_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Call *call = context;
    const Hour *hour = fact->hour;
    if (hour->result.id && hour->id.start + HOUR > call->billed_until)
        call->billed_until = hour->id.start + HOUR;
    return 0;
}

/* Finds what the visitor may see of the query. Every way to the ledger's charges leads through here. */
static int confine_query(Call *call, Error *error)
{
    call->query.cancelled = client_has_gone;
    call->query.cancel_context = call->reply;
    if (open_ledger(call, error) < 0 || sight_find_for_query(&call->visitor, call->ledger, &call->query, error) < 0)
        return -1;
    call->query.scope = visitor_scope(&call->visitor);
    return 0;
}

static int read_query(Call *call, Error *error)
{
    if (parameters_parse(&call->request->query, &call->query, error) < 0)
        return web_refuse(400, error->message, error);
    call->query.issuer = text_or(call->settings->issuer, call->query.issuer);
    return confine_query(call, error);
}

static int open_query(Call *call, Incomplete *incomplete, Error *error)
{
    if (read_query(call, error) < 0)
        return -1;
    const Scan scan = {
        .query = &call->query, .now = clock_now(), .on_hour = note_hour, .context = call, .incomplete = incomplete};
    return report_scan(call->ledger, &scan, error);
}

static int answer_incomplete(Call *call, Error *error)
{
    AUTO(incomplete_done) Incomplete incomplete = {0};
    if (open_query(call, &incomplete, error) < 0)
        return -1;
    AUTO(json_freep) cJSON *json = cJSON_CreateArray();
    ARRAY_FOREACH (hour, &incomplete.hours) {
        cJSON *entry = json_push_object(json);
        json_set_string(entry, "hour", timestamp_format(hour->start).text);
        cJSON *days = cJSON_AddArrayToObject(entry, "days");
        for (size_t i = 0; i < hour->day_count; i++)
            cJSON_AddItemToArray(days, cJSON_CreateString(date_format(hour->days[i]).text));
        json_set_string(entry, "phase", phase_name(hour->phase));
    }
    return send_view(call, TAKE(json));
}

static int answer_values(Call *call, Error *error)
{
    if (read_query(call, error) < 0)
        return -1;
    return send_view(call, report_values(call->ledger, &call->query, clock_now(), error));
}

static int keep_page(void *page, const char *bytes, size_t length, Error *error)
{
    (void)error;
    buffer_append(page, bytes, length);
    return 0;
}

/* At the client's pace, so that a page which nobody reads still counts against its user. */
static int stream_page(WebReply *reply, const Buffer *page, Error *error)
{
    for (size_t at = 0; at < page->length; at += REPLY_BUFFER) {
        size_t left = page->length - at;
        if (web_reply_stream(reply, page->data + at, left < REPLY_BUFFER ? left : REPLY_BUFFER, error) < 0)
            return -1;
    }
    return 0;
}

static void name_dimensions(const Call *call, const Map *dimensions)
{
    AUTO(buffer_done) Buffer names = {0};
    MAP_FOREACH (entry, dimensions) {
        buffer_separate(&names, ",");
        buffer_add(&names, entry->key);
    }
    if (names.length)
        web_reply_header(call->reply, "x-dimensions", "%s", names.data);
}

static int answer_report(Call *call, Error *error)
{
    static const char *const types[] = {[SHEET_TABLE] = "text/plain; charset=utf-8",
                                        [SHEET_CSV] = "text/csv; charset=utf-8",
                                        [SHEET_JSON] = "application/json"};
    const ReportQuery *query = &call->query;
    WebReply *reply = call->reply;
    AUTO(incomplete_done) Incomplete incomplete = {0};
    if (open_query(call, &incomplete, error) < 0)
        return -1;
    web_reply_begin(reply, 200, types[query->format]);
    web_reply_header(reply, "x-incomplete-hours", "%zu", incomplete.hours.count);
    if (call->billed_until)
        web_reply_header(reply, "x-billed-until", "%s", timestamp_format(call->billed_until).text);
    if (incomplete.dropped && report_query_needs_lines(query))
        web_reply_header(reply, "x-dropped-hours", "%" PRId64, incomplete.dropped);
    name_dimensions(call, &incomplete.dimensions);
    if (query->format == SHEET_CSV)
        web_reply_header(reply, "content-disposition", "attachment; filename=\"%s.csv\"",
                         query->focus ? "focus" : "report");

    /* A page is held back whole, because only its end shows whether a header must point to the next. */
    bool more = false;
    int64_t total = 0;
    AUTO(buffer_done) Buffer page = {0};
    Sink sink = query->page.limit ? (Sink){keep_page, &page, &more, query->focus ? NULL : &total}
                                  : (Sink){web_reply_stream, .context = reply};
    if ((query->focus ? focus_export(call->ledger, query, sink, clock_now(), NULL, NULL, error)
                      : report_write(call->ledger, query, sink, clock_now(), NULL, error)) < 0)
        return -1;
    AUTO(buffer_done) Buffer next = {0};
    parameters_next_page(&call->request->query, query, &next);
    if (sink.total)
        web_reply_header(reply, "x-total-rows", "%" PRId64, total);
    if (more)
        web_reply_header(reply, "x-next-offset", "%" PRId64, query->page.offset + query->page.limit);
    if (more && next.length <= LONGEST_LINK)
        web_reply_header(reply, "link", "<%s>; rel=\"next\"", next.data);
    return stream_page(reply, &page, error);
}

static int confine_invoices(Call *call, InvoiceQuery *query, Map *wholes, Error *error)
{
    AUTO(map_done) Map names = {0};
    int sees_all = call->visitor.sight == SEES_EVERYTHING ? 1 : visitor_may_list(&call->visitor, "invoices", error);
    if (sees_all)
        return sees_all < 0 ? -1 : 0;
    query->wholes = wholes;
    if (invoice_query_names(call->ledger, query, &names, error) < 0)
        return -1;
    return sight_find_wholes(&call->visitor, call->ledger, &names, wholes, error);
}

static int answer_invoices(Call *call, Error *error)
{
    static const char *const types[] = {[INVOICES_TABLE] = "text/plain; charset=utf-8",
                                        [INVOICES_CSV] = "text/csv; charset=utf-8",
                                        [INVOICES_JSON] = "application/json",
                                        [INVOICES_HTML] = "text/html; charset=utf-8"};
    InvoiceQuery query;
    AUTO(map_done) Map wholes = {0};
    if (parameters_parse_invoices(&call->request->query, call->settings->issuer, &query, error) < 0)
        return web_refuse(400, error->message, error);
    if (open_ledger(call, error) < 0 || confine_invoices(call, &query, &wholes, error) < 0)
        return -1;
    web_reply_begin(call->reply, 200, types[query.format]);
    if (query.format == INVOICES_CSV)
        web_reply_header(call->reply, "content-disposition", "attachment; filename=\"invoices.csv\"");
    if (query.format == INVOICES_HTML)
        web_reply_header(call->reply, "content-security-policy", "default-src 'none'; style-src 'unsafe-inline'");
    size_t count;
    return invoices_print(call->ledger, &query, (Sink){web_reply_stream, .context = call->reply}, &count, error);
}

static int ask_about_budgets(Call *call, const KubeObjects *budgets, Map *wholes, Error *error)
{
    const char *own_namespace = call->settings->namespace;
    AUTO(map_done) Map namespaces = {0};
    AUTO(map_done) Map names = {0};
    ARRAY_FOREACH (budget, budgets)
        if (!text_equal((*budget)->namespace, own_namespace))
            map_entry(&namespaces, (*budget)->namespace);
    if (visitor_ask_namespaces(&call->visitor, &namespaces, error) < 0)
        return -1;
    const Scope scope = visitor_scope(&call->visitor);
    ARRAY_FOREACH (budget, budgets)
        if (!budget_in_scope(*budget, &scope, wholes, own_namespace))
            budget_add_names(*budget, own_namespace, &names);
    if (!map_count(&names))
        return 0;
    return open_ledger(call, error) < 0 ? -1 : sight_find_wholes(&call->visitor, call->ledger, &names, wholes, error);
}

static int list_budgets(Call *call, KubeObjects *visible, Error *error)
{
    KubeInformer *cache = call->visitor.gate->environment->budgets;
    const KubeInformerState state = cache ? kube_informer_state(cache, NULL) : KUBE_INFORMER_ABSENT;
    if (state == KUBE_INFORMER_ABSENT)
        return 0;
    if (state != KUBE_INFORMER_SYNCED)
        return web_refuse(503, "the operator has not listed the Budgets; its log has the cause", error);
    AUTO(kube_objects_done) KubeObjects budgets = kube_informer_list(cache);
    AUTO(map_done) Map wholes = {0};
    if (ask_about_budgets(call, &budgets, &wholes, error) < 0)
        return -1;
    const Scope scope = visitor_scope(&call->visitor);
    ARRAY_FOREACH (budget, &budgets)
        if (budget_in_scope(*budget, &scope, &wholes, call->settings->namespace))
            *ARRAY_PUSH(visible) = kube_object_retain(*budget);
    return 0;
}

static int answer_budgets(Call *call, Error *error)
{
    AUTO(kube_objects_done) KubeObjects budgets = {0};
    if (list_budgets(call, &budgets, error) < 0)
        return -1;
    AUTO(json_freep) cJSON *json = cJSON_CreateArray();
    ARRAY_FOREACH (budget, &budgets)
        cJSON_AddItemToArray(json, budget_view(*budget));
    return send_view(call, TAKE(json));
}

static int answer_metrics(Call *call, Error *error)
{
    AUTO(kube_objects_done) KubeObjects budgets = {0};
    AUTO(buffer_done) Buffer text = {0};
    const int64_t now = clock_now();
    call->query.from = cost_metrics_since(now);
    if (list_budgets(call, &budgets, error) < 0 || confine_query(call, error) < 0 ||
        cost_metrics_print(call->ledger, &call->query, now, &text, error) < 0)
        return -1;
    budget_metrics_print(&budgets, &text);
    web_reply_begin(call->reply, 200, "text/plain; version=0.0.4; charset=utf-8");
    return stream_page(call->reply, &text, error);
}

static int answer_hours(Call *call, Error *error)
{
    int sees = read_query(call, error) < 0 ? -1 : sight_find_any(&call->visitor, call->ledger, error);
    if (sees <= 0)
        return sees < 0 ? -1 : send_view(call, hours_view_none());
    call->query.scope = visitor_scope(&call->visitor);
    return send_view(call, hours_view(call->ledger, &call->query, call->visitor.lists_models, clock_now(), error));
}

static int answer_catalog(Call *call, Error *error)
{
    Visitor *visitor = &call->visitor;
    const int64_t now = clock_now();
    /* The last day's charges are the cheapest way to find some of their rights. */
    call->query.from.moment = hour_of(now) - DAY;
    int sees = confine_query(call, error) < 0 ? -1 : sight_find_any(visitor, call->ledger, error);
    int audits = sees == 0 ? visitor_may_list(visitor, "invoices", error) : 0;
    if (sees < 0 || audits < 0)
        return -1;
    const bool reaches_all = audits || visitor->sight == SEES_EVERYTHING || map_count(&visitor->rights);
    const Acquaintance acquaintance = visitor->lists_models ? KNOWS_CAUSES
                                      : reaches_all         ? KNOWS_ALL_MODELS
                                      : sees                ? KNOWS_OWN_MODELS
                                                            : KNOWS_NO_MODEL;
    cJSON *json = catalog_view(visitor->gate->environment, call->ledger, acquaintance, now, error);
    if (!json)
        return -1;
    json_set_string(json, "sees", sees ? sight_name(visitor->sight) : "nothing");
    json_set(json, "granted", cJSON_CreateBool(map_count(&visitor->rights) > 0));
    return send_view(call, json);
}

static int answer_forecast(Call *call, Error *error)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateArray();
    const int64_t now = clock_now();
    call->query.from = forecasts_since(now);
    if (confine_query(call, error) < 0 || forecasts_view(call->ledger, &call->query, now, json, error) < 0)
        return -1;
    return send_view(call, TAKE(json));
}

static int refuse_parameters(const WebRequest *request, Error *error)
{
    return parameters_parse_none(&request->query, error) < 0 ? web_refuse(400, error->message, error) : 0;
}

static void answer_error(const Call *call, const Error *error)
{
    if (error->http_status) {
        web_reply_fail(call->reply, error->http_status, error->message);
    } else if (error->kind == ERROR_TOO_LARGE) {
        web_reply_fail(call->reply, 422,
                       "the report is too large: narrow it, sum by day or hour too, or ask for lines or a sorted page");
    } else {
        if (error->kind != ERROR_CANCELLED)
            log_warning("a report for %s failed: %s", call->visitor.name, error->message);
        web_reply_fail(call->reply, 503, call->visitor.lists_models ? error->message : "the ledger cannot be read");
    }
    if (error->http_status == 401)
        web_reply_header(call->reply, "www-authenticate", "Bearer");
    if (error->http_status == 429)
        web_reply_header(call->reply, "retry-after", "5");
}

void api_handle(Gate *gate, const WebRequest *request, WebReply *reply)
{
    static const struct {
        const char *path;
        int (*answer)(Call *call, Error *error);
        bool takes_parameters;
    } routes[] = {
        {API_PREFIX "v1/report", answer_report, .takes_parameters = true},
        {API_PREFIX "v1/incomplete", answer_incomplete, .takes_parameters = true},
        {API_PREFIX "v1/values", answer_values, .takes_parameters = true},
        {API_PREFIX "v1/hours", answer_hours, .takes_parameters = true},
        {API_PREFIX "v1/invoices", answer_invoices, .takes_parameters = true},
        {API_PREFIX "v1/whoami", answer_whoami, .takes_parameters = true},
        {API_PREFIX "v1/budgets", answer_budgets, .takes_parameters = false},
        {API_PREFIX "v1/metrics", answer_metrics, .takes_parameters = false},
        {API_PREFIX "v1/catalog", answer_catalog, .takes_parameters = false},
        {API_PREFIX "v1/forecast", answer_forecast, .takes_parameters = false},
    };
    AUTO(call_done) Call call = {.settings = gate->environment->settings, .request = request, .reply = reply};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!text_equal(request->path, routes[i].path))
            continue;
        Error error;
        if (gate_admit(gate, request, &call.visitor, &error) < 0 ||
            (!routes[i].takes_parameters && refuse_parameters(request, &error) < 0) ||
            routes[i].answer(&call, &error) < 0)
            answer_error(&call, &error);
        return;
    }
    web_reply_fail(reply, 404, "there is no such path");
}
