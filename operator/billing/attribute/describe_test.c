#include "billing/attribute/describe.h"

#include "base/text.h"
#include "billing/attribute/dimensions.h"
#include "billing/attribute/testing.h"

#define POD " namespace=n pod=p "
#define OWNER(kind, name) " owner_kind=" kind " owner_name=" name " owner_is_controller=true"

/* The pod n/p has usage. Each series begins with its metric; one that is nothing more fails. */
typedef struct {
    const char *name, *sources, *series[4];
    const char *outcome; /* project, node, workload, dimensions and their sources */
    const char *note;
    bool remote, undescribed;
} Case;

typedef struct {
    const Case *row;
    Listing listings[LISTING_KINDS];
} Store;

static const Listing *list(void *context, ListingKind kind, const Strings *keys)
{
    Store *store = context;
    Listing *listing = &store->listings[kind];
    assert_int_equal(listing->hour, 0);
    *listing = listing_new(kind, AT(0), keys);
    for (size_t i = 0; i < COUNT_OF(store->row->series); i++) {
        const char *rest = text_after(store->row->series[i], listing_metric(kind));
        if (rest && *rest)
            testing_list(listing, rest + 1);
        else if (rest)
            listing->failure = (Error){ERROR_UNAVAILABLE, .message = "HTTP 503"};
    }
    return listing;
}

static void check(const Case *cases, size_t count)
{
    for (const Case *row = cases; row < cases + count; row++) {
        AUTO(usage_done) Usage usage = {.start = AT(0), .note = "", .coverage.missing = ""};
        AUTO(cost_model_freep)
        CostModel *model = testing_model(
            "m",
            row->sources ? arena_printf(&usage.arena, "dimensions: [{name: d, sources: [%s]}]", row->sources) : "");
        Resource *resource = ARRAY_PUSH(&usage.resources);
        *resource = (Resource){.account = {"", "n", "{}", ""}, .name = "a"};
        usage_attributes(&usage, resource)->pod = "p";
        Store store = {.row = row};
        Map namespaces = {0};

        AUTO(description_done)
        Description description = usage_describe(
            &usage, &(Inquiry){&model->dimensions, row->remote, row->remote ? "a.io/project" : NULL, list, &store});
        dimensions_assign(&model->dimensions,
                          &(Knowledge){&description.read, &description.unread, row->remote ? NULL : &namespaces},
                          &usage);

        const Attributes *found = resource->attributes;
        assert_case(row->name,
                    arena_printf(&usage.arena, "%s|%s|%s|%s|%s", resource->account.project, found->node,
                                 found->workload, resource->account.dimensions, found->sources),
                    row->outcome);
        const char *said = arena_printf(&usage.arena, "%s%s", usage.note, usage.coverage.missing);
        if (row->note)
            assert_contains(said, row->note);
        else
            assert_case(row->name, said, "");
        assert_int_equal(usage.coverage.undescribed, row->undescribed);
        for (ListingKind kind = 0; kind < LISTING_KINDS; kind++)
            listing_done(&store.listings[kind]);
    }
}

TEST(a_workload_is_the_top_controller)
{
    static const Case cases[] = {
        {"no kube-state-metrics", .outcome = "||||"},
        {"a Deployment",
         .series = {"kube_pod_info" POD "node=n1", "kube_pod_owner" POD OWNER("ReplicaSet", "r"),
                    "kube_replicaset_owner namespace=n replicaset=r" OWNER("Deployment", "chat")},
         .outcome = "|n1|Deployment/chat||"},
        {"a CronJob",
         .series = {"kube_pod_owner" POD OWNER("Job", "j"),
                    "kube_job_owner job=ksm namespace=m exported_namespace=n job_name=j" OWNER("CronJob", "c")},
         .outcome = "||CronJob/c||"},
        {"a Job of its own",
         .series = {"kube_pod_owner" POD OWNER("Job", "j"),
                    "kube_job_owner namespace=n job_name=j owner_kind=<none> owner_name=<none>"},
         .outcome = "||Job/j||"},
        {"a loop",
         .series = {"kube_pod_owner" POD OWNER("Job", "j"), "kube_job_owner namespace=n job_name=j" OWNER("Job", "j")},
         .outcome = "||Job/j||"},
        {"a second owner",
         .series = {"kube_pod_owner" POD OWNER("Ray", "a"),
                    "kube_pod_owner" POD "owner_kind=Z owner_name=z owner_is_controller=false"},
         .outcome = "||Ray/a||"},
        {"a bare pod", .series = {"kube_pod_owner" POD "uid=1"}, .outcome = "||Pod/p||"},
        {"from kube_pod_info alone",
         .series = {"kube_pod_info" POD "node=n1 created_by_kind=DaemonSet created_by_name=d"},
         .outcome = "|n1|DaemonSet/d||"},
        {"a namesake on another node",
         .series = {"kube_pod_info" POD "uid=1 node=z 0-20",
                    "kube_pod_info" POD "uid=2 node=ksm exported_node=a 20-60"},
         .outcome = "|a|Pod/p||"},
        {"a namesake that waits for a node",
         .series = {"kube_pod_info" POD "uid=1 node=a 0-20", "kube_pod_info" POD "uid=2 20-60"},
         .outcome = "|a|Pod/p||"},
        {"the same with the target's node",
         .series = {"kube_pod_info exported_namespace=n exported_pod=p node=ksm exported_node=a 0-20",
                    "kube_pod_info exported_namespace=n exported_pod=p node=ksm 20-60"},
         .outcome = "|a|Pod/p||"},
        {"namesakes of a target without a node",
         .series = {"kube_pod_info exported_namespace=n exported_pod=p node=z host_ip=1 0-20",
                    "kube_pod_info exported_namespace=n exported_pod=p node=a host_ip=2 20-60"},
         .outcome = "|a|Pod/p||"},
        {"a failure", .series = {"kube_pod_owner" POD OWNER("Job", "j"), "kube_job_owner"}, .outcome = "||||",
         "kube_job_owner failed: HTTP 503"},
    };
    check(cases, COUNT_OF(cases));
}

#define FALLBACK ", {value: z}"

TEST(the_first_source_with_a_value_wins)
{
    static const Case cases[] = {
        {"a pod's label",
         "{podLabel: k}" FALLBACK,
         {"kube_pod_labels" POD "label_k=a"},
         .outcome = "|||{\"d\":\"a\"}|0"},
        {"a pod without it",
         "{podLabel: k}" FALLBACK,
         {"kube_pod_labels" POD "label_other=a"},
         .outcome = "|||{\"d\":\"z\"}|1"},
        {"none", "{podLabel: k}", {"kube_pod_labels" POD "label_other=a"}, .outcome = "||||"},
        {"a node's label",
         "{nodeLabel: k}",
         {"kube_pod_info" POD "node=n1", "kube_node_labels namespace=m pod=ksm node=n1 label_k=a"},
         .outcome = "|n1|Pod/p|{\"d\":\"a\"}|0"},
        {"another namespace's rule", "{namespaces: [m], value: a}" FALLBACK, .outcome = "|||{\"d\":\"z\"}|1"},
        {"another project's", "{projects: [q], value: a}" FALLBACK, .outcome = "|||{\"d\":\"z\"}|1"},
        {"from this hour", "{from: 2026-12-01, value: a}" FALLBACK, .outcome = "|||{\"d\":\"a\"}|0"},
        {"up to it", "{to: 2026-12-01, value: a}" FALLBACK, .outcome = "|||{\"d\":\"z\"}|1"},
        {"another cluster",
         "{namespaceLabel: k}, {projects: [q], namespaceAnnotation: k}",
         {"kube_namespace_labels namespace=n label_a_io_project=q",
          "kube_namespace_annotations namespace=n annotation_k=a"},
         "q|||{\"d\":\"a\"}|1",
         .remote = true},
    };
    check(cases, COUNT_OF(cases));
}

TEST(labels_that_cannot_be_read_are_not_taken_for_absent)
{
    static const Case cases[] = {
        {"no allowlist",
         "{podLabel: a.io/k}" FALLBACK,
         {"kube_pod_labels" POD "uid=1"},
         "|||{\"d\":\"z\"}|1",
         "--metric-labels-allowlist=pods=[a.io/k]",
         .undescribed = true},
        {"a failure", "{podLabel: k}", {"kube_pod_labels"}, "||||", "HTTP 503", .undescribed = true},
        {"no nodes",
         "{nodeLabel: k}",
         {"kube_node_labels node=n1 label_k=a"},
         "||||",
         "kube_pod_info has no series",
         .undescribed = true},
        {"no annotations",
         "{namespaceAnnotation: k}",
         {0},
         "||||",
         "--metric-annotations-allowlist=namespaces=[k]",
         true,
         true},
        {"a source that is not reached", "{value: a}, {podLabel: k}", .outcome = "|||{\"d\":\"a\"}|0"},
        {"a pod that is not listed",
         "{podLabel: k}",
         {"kube_pod_labels namespace=n pod=q label_k=a"},
         "||||",
         .note = "does not list n/p"},
        {"a pod whose node is not known",
         "{nodeLabel: k}",
         {"kube_pod_info namespace=n pod=q node=n1", "kube_node_labels node=n1 label_k=a"},
         "||||",
         .note = "no node is known for n/p"},
        {"two keys of one spelling",
         "{podLabel: k}",
         {"kube_pod_labels" POD "label_k_conflict1=a label_k_conflict2=b"},
         "||||",
         .note = "two keys of n/p"},
        {"a namespace that is not listed",
         NULL,
         {"kube_namespace_labels namespace=m label_a_io_project=q"},
         "||||",
         "does not list n (1 in all)",
         .remote = true},
        {"no projects", NULL, {"kube_namespace_labels"}, "||||", "projects are left out", .remote = true},
    };
    check(cases, COUNT_OF(cases));
}

TEST(idle_capacity_without_a_node_is_named)
{
    AUTO(usage_done) Usage usage = {.start = AT(0), .note = "", .coverage.missing = ""};
    AUTO(cost_model_freep) CostModel *model = testing_model("m", "dimensions: [{name: d, sources: [{nodeLabel: k}]}]");
    *ARRAY_PUSH(&usage.resources) = (Resource){.account = {IDLE, IDLE, "{}", ""}, .name = "GPU-1"};
    *ARRAY_PUSH(&usage.resources) = (Resource){.account = {"", "n", "{}", ""}, .name = "a volume"};

    AUTO(description_done)
    Description description = usage_describe(&usage, &(Inquiry){.dimensions = &model->dimensions});

    assert_contains(usage.note, "no node is known for GPU-1 (1 in all)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_workload_is_the_top_controller),
        cmocka_unit_test(the_first_source_with_a_value_wins),
        cmocka_unit_test(labels_that_cannot_be_read_are_not_taken_for_absent),
        cmocka_unit_test(idle_capacity_without_a_node_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
