#include "init/outline.h"

#include "base/testing.h"
#include "base/text.h"

enum { START = 1000 * DAY, NOW = START + 10 * HOUR };

/* "hami:A100@1" is a source with a kind and a device that it holds at step 1; "@-" holds nothing of it. "+2" begins two
 * hours late, and a "?" before it has no coverage. */
static void add_source(Site *site, char *word, Arena *arena)
{
    static const char *const names[OFFERS] = {"hami", "vgpu",    "dra",    "volcano",    "gpu",
                                              "mig",  "npu",     "kai",    "extended",   "quota",
                                              "cpu",  "cpu-use", "memory", "memory-use", "volume"};
    bool covered = *word != '?';
    char *late = word + !covered, *step = strsep(&late, "+"), *kind = strsep(&step, "@");
    int offer = text_index(strsep(&kind, ":"), names, OFFERS);
    assert_in_range(offer, 0, OFFERS - 1);
    Sighting *sighting = &site->sightings[offer];
    sighting->present = sighting->stocked = true;
    sighting->covered = covered;
    sighting->first = START + MINUTE + (late ? *late - '0' : 0) * HOUR;
    sighting->last = NOW;
    Pair label = {OFFER_TABLE[offer].labels[0], kind};
    if (kind) {
        Pairs *labels = map_entry(&sighting->kinds, kind)->value = arena_alloc(arena, 1, sizeof *labels);
        *labels = pairs_copy(&(Pairs){.items = &label, .count = 1}, arena);
    }
    MapEntry *device = step ? map_entry(&sighting->devices, text_or(kind, "A100")) : NULL;
    if (device && *step != '-') {
        bool *held = device->value = arena_alloc(arena, RECENT_STEPS, sizeof *held);
        held[*step - '0'] = true;
    }
}

/* Clusters have ";" between them, and so have the models. Each warning adds a "!". */
static const char *outline_of(const char *sources, Arena *arena)
{
    AUTO(sites_done) Sites sites = {0};
    for (char *rest = arena_strdup(arena, sources), *words; (words = strsep(&rest, ";"));) {
        Site *site = ARRAY_PUSH(&sites);
        site->name = site->selector = "";
        for (char *word; (word = strsep(&words, " ")) && *word;)
            add_source(site, word, arena);
    }
    AUTO(catalog_done) Catalog catalog = catalog_load();
    AUTO(outline_done) Outline outline = outline_make(&sites, &catalog, &(ClusterObjects){0}, NOW);
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (model, &outline.models) {
        buffer_separate(&text, ";");
        ARRAY_FOREACH (price, &model->prices) {
            buffer_printf(&text, "%s%s", price == model->prices.items ? "" : " ", OFFER_TABLE[price->offer].item);
            if (price->from != START)
                buffer_printf(&text, "+%d", (int)((price->from - START) / HOUR));
        }
    }
    ARRAY_FOREACH (item, &outline.items)
        ARRAY_FOREACH (parameter, &item->tuning.parameters)
            if (text_after(parameter->name, "resource") || text_equal(parameter->name, "skipHamiCards"))
                buffer_printf(&text, " [%s]", text_or(strrchr(parameter->value, '|'), parameter->value));
    for (size_t i = 0; i < outline.warnings.count; i++)
        buffer_add(&text, "!");
    return arena_strdup(arena, buffer_text(&text));
}

TEST(no_two_items_bill_one_device)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"hami vgpu", "hami"},
        {"hami+2 vgpu", "vgpu-memory"},
        {"hami:A100@1 gpu:A100@1", "hami"},
        {"hami:A100@1 gpu:A100@1 gpu:T4@-", "hami gpu [.+]"},
        {"?hami:A100@1 gpu:A100@1 gpu:T4@-", "hami!!"},
        {"hami:A100@1 hami:L4@- gpu:A100@1 gpu:L4@1 gpu:T4@-", "hami gpu [.+]!"},
        {"dra:A100@1 mig:A100@1 mig:H100@1 gpu:T4@1", "hami-dra-memory gpu mig [.+]"},
        {"hami:A100@1 dra:A100@1 dra:T4@1", "hami!"},
        {"hami:A100@1 gpu:A100@2", "hami gpu"},
        {"hami:A100@1 gpu:A100@- mig:A100@-", "hami"},
        {"hami:A100@1 mig:A100@1 gpu:T4@1", "hami gpu"},
        {"gpu:A100@1 mig:A100@1", "gpu mig"},
        {"dra:A100@1 gpu:A100@1", "hami-dra-memory"},
        {"hami:A100@1 volcano@1", "hami"},
        {"volcano@1 gpu:A100@1", "volcano-memory!"},
        {"hami:Ascend910B npu", "hami!"},
        {"hami:A100 npu", "hami npu"},
        {"gpu kai", "gpu"},
        {"npu kai", "npu kai!!"},
        {"gpu extended:nvidia_com_gpu extended:nvidia_com_mig_1g_10gb", "gpu"},
        {"gpu extended:nvidia_com_gpu extended:amd_com_gpu", "gpu extended [|habana_ai_gaudi]"},
        {"extended:nvidia_com_gpu extended:nvidia_com_gpumem extended:rdma_hca", "extended [|nvidia_com_gpu]"},
        {"hami:AMD-MI300 extended:amd_com_gpu extended:habana_ai_gaudi", "hami"},
        {"kai extended:amd_com_gpu extended:habana_ai_gaudi", "kai extended [habana_ai_gaudi]!!"},
        {"gpu quota:requests.nvidia.com/gpu", "gpu"},
        {"quota:requests.amd.com/gpu quota:requests.example.com/licence", "namespace-quota [requests.amd.com/gpu]"},
        {"gpu+2 cpu", "gpu+2 cpu!"},
        {"gpu cpu+2", "gpu cpu+2"},
        {"cpu cpu-use memory-use volume+3", "cpu memory volume+3"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], outline_of(cases[i][0], &arena), cases[i][1]);
}

TEST(clusters_share_a_model_if_their_sources_are_alike)
{
    static const char *const cases[][2] = {
        {"gpu cpu;gpu cpu", "gpu cpu"},
        {"gpu cpu;cpu", "gpu cpu;cpu"},
        {"cpu;gpu cpu", "cpu;gpu cpu"},
        {"hami:A100@1 gpu:A100@2;hami:A100@1 gpu:A100@1 gpu:T4@1", "hami gpu [.+]!"},
        {"gpu;gpu+2;", "gpu;gpu+2!"},
        {"gpu extended:nvidia_com_gpu;extended:nvidia_com_gpu", "gpu;extended [|nvidia_com_gpu]"},
        {"gpu extended:amd_com_gpu;extended:nvidia_com_gpu cpu", "gpu extended;cpu [|habana_ai_gaudi]!"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], outline_of(cases[i][0], &arena), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_items_bill_one_device),
        cmocka_unit_test(clusters_share_a_model_if_their_sources_are_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
