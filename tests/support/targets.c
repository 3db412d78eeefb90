#include "support/targets.h"

#include "support/scratch.h"

static target targets[] = {
    {REFERENCE, "reference", "", MARKOV_PRECISION_FLOAT64, NULL, false},
    {REFERENCE, "reference", "", MARKOV_PRECISION_FLOAT32, NULL, false},
    {CPU, "cpu", "baseline", MARKOV_PRECISION_FLOAT64, NULL, false},
    {CPU, "cpu", "baseline", MARKOV_PRECISION_FLOAT32, NULL, false},
    {CPU, "cpu", "avx2", MARKOV_PRECISION_FLOAT64, NULL, false},
    {CPU, "cpu", "avx2", MARKOV_PRECISION_FLOAT32, NULL, false},
    {CPU, "cpu", "avx512", MARKOV_PRECISION_FLOAT64, NULL, false},
    {CPU, "cpu", "avx512", MARKOV_PRECISION_FLOAT32, NULL, false},
    {OPENCL, "opencl", "", MARKOV_PRECISION_FLOAT64, NULL, false},
    {OPENCL, "opencl", "", MARKOV_PRECISION_FLOAT32, NULL, false},
};

/** One test on one target. */
typedef struct test_run {
    char name[160];
    const target_test *test;
    target *on;
} test_run;

static const char *backend_name(int backend) {
    return backend == REFERENCE ? "reference" : backend == CPU ? "cpu" : "opencl";
}

static bool is_float32(const target *on) {
    return on->precision == MARKOV_PRECISION_FLOAT32;
}

/** The back end's entry in MARKOV_TEST_DEVICES and the rest of the list, or NULL. */
static const char *selection_of(int backend) {
    const char *list = getenv("MARKOV_TEST_DEVICES");
    return list && *list ? strstr(list, backend_name(backend)) : backend_name(backend);
}

bool backend_is_selected(int backend) {
    return selection_of(backend) != NULL;
}

bool running_in_ci(void) {
    const char *value = getenv("CI");
    return value && strcmp(value, "true") == 0;
}

bool opencl_is_present(void) {
    int64_t count = 0;
    return markov_device_count(&count) == MARKOV_OK && count > 1;
}

void print_devices(void) {
    SIZED(markov_device_info, info);
    for (int64_t i = 0; markov_device_describe(i, &info) == MARKOV_OK; ++i) {
        printf("device %s (%s): %s\n", info.id, info.kind, info.name);
    }
    if (!opencl_is_present()) {
        printf("there is no OpenCL device\n");
    }
}

/** Points the target at the selected OpenCL device, by default the strongest. */
static void choose_opencl_device(target *on) {
    static SIZED(markov_device_info, info);
    const char *entry = selection_of(OPENCL);
    const size_t length = strcspn(entry, ", ");
    for (int64_t i = 1; markov_device_describe(i, &info) == MARKOV_OK; ++i) {
        if (strncmp(info.id, entry, length) == 0) {
            printf("testing OpenCL on %s: %s\n", info.id, info.name);
            on->device = info.id;
            on->compiles_slowly = strcmp(info.kind, "cpu") == 0;
            return;
        }
    }
    fail_because("MARKOV_TEST_DEVICES names an absent device: %s", entry);
}

markov_engine *new_engine(const target *on, int32_t threads) {
    const markov_engine_options options = {sizeof options, on->device, on->precision, threads,
                                           NULL};
    markov_engine *engine = NULL;
    assert_ok(markov_engine_create(&options, &engine));
    if (on->backend == CPU) {
        assert_ok(markov_engine_set(engine, "instruction_set", on->instruction_set));
    }
    return engine;
}

static void open_target(target *on) {
    if (!on->engine) {
        if (on->backend == OPENCL) {
            choose_opencl_device(on);
        }
        on->engine = new_engine(on, 0);
    }
}

markov_engine *reference_engine(void) {
    open_target(&targets[0]);
    return targets[0].engine;
}

void force(const target *on, const char *setting, const char *value) {
    assert_ok(markov_engine_set(on->engine, setting, value));
}

void force_number(const target *on, const char *setting, int64_t value) {
    char text[24];
    (void)snprintf(text, sizeof text, "%lld", (long long)value);
    force(on, setting, text);
}

double score_tolerance(const target *on, double value, int64_t steps) {
    return (is_float32(on) ? 1e-5 : 1e-10) * fmax(fmax(1, fabs(value)), (double)steps);
}

double probability_tolerance(const target *on) {
    return is_float32(on) ? 1e-4 : 1e-9;
}

double path_tolerance(const target *on) {
    return is_float32(on) ? 1e-3 : 1e-8;
}

void assert_ran_on(const target *on, const markov_report *report) {
    assert_string_equal(report->backend, backend_name(on->backend));
    assert_string_equal(report->instruction_set, on->instruction_set);
    assert_true(report->device[0] != '\0');
    assert_true(is_float32(on) || report->precision == MARKOV_PRECISION_FLOAT64);
}

/** Only "unsupported" rules an instruction set out: any other fault must show in the tests. */
static bool processor_has(const char *instruction_set) {
    const markov_engine_options options = {sizeof options, "cpu", MARKOV_PRECISION_FLOAT64, 1,
                                           NULL};
    markov_engine *engine = NULL;
    const bool lacking =
        markov_engine_create(&options, &engine) == MARKOV_OK &&
        markov_engine_set(engine, "instruction_set", instruction_set) == MARKOV_ERROR_UNSUPPORTED;
    markov_engine_destroy(engine);
    return !lacking;
}

static const char *best_instruction_set(void) {
    return processor_has("avx512") ? "avx512" : processor_has("avx2") ? "avx2" : "baseline";
}

static bool applies(int where, const target *on) {
    if (!(where & on->backend) || !backend_is_selected(on->backend) ||
        (where & (is_float32(on) ? FLOAT64_ONLY : FLOAT32_ONLY))) {
        return false;
    }
    if (on->backend != CPU) {
        return true;
    }
    const bool is_best_alone =
        where & BEST_INSTRUCTION_SET || strstr(selection_of(CPU), "cpu:best");
    return is_best_alone ? strcmp(on->instruction_set, best_instruction_set()) == 0
                         : processor_has(on->instruction_set);
}

static void run_on_target(void **state) {
    static const char *const settings[] = {"shape", "chunk_length", "band_states", "warm_up",
                                           "device_memory"};
    const test_run *run = *state;
    describe_case("%s", "");
    if (run->on->backend == OPENCL && !opencl_is_present()) {
        assert_that(!running_in_ci(), "CI must have an OpenCL device");
        print_message("there is no OpenCL device\n");
        skip();
    }
#ifdef __SANITIZE_ADDRESS__
    if (run->test->where & BULKY && !getenv("MARKOV_TEST_EXHAUSTIVE")) {
        skip();
    }
#endif
    open_target(run->on);
    for (int64_t i = 0; run->on->backend != REFERENCE && i < COUNT(settings); ++i) {
        force(run->on, settings[i], "auto");
    }
    run->test->run(run->on);
}

static int end_test(void **state) {
    (void)state;
    release_scratch();
    return 0;
}

int run_target_tests(const target_test *tests, int64_t count) {
    test_run *runs = ALLOCATE(test_run, count * COUNT(targets));
    struct CMUnitTest *units = ALLOCATE(struct CMUnitTest, count * COUNT(targets));
    size_t total = 0;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)setenv("MARKOV_KERNEL_CACHE", "off", 0);
    if (backend_is_selected(OPENCL)) {
        print_devices();
    }
    for (const target_test *test = tests; test < tests + count; ++test) {
        for (target *on = targets; on < targets + COUNT(targets); ++on) {
            if (applies(test->where, on)) {
                test_run *run = &runs[total];
                *run = (test_run){.test = test, .on = on};
                (void)snprintf(run->name, sizeof run->name, "%s/%s%s%s/%s", test->name,
                               backend_name(on->backend), on->backend == CPU ? "-" : "",
                               on->instruction_set, is_float32(on) ? "float32" : "float64");
                units[total++] = (struct CMUnitTest){run->name, run_on_target, NULL, end_test, run};
            }
        }
    }
    cmocka_set_test_filter(getenv("MARKOV_TEST_FILTER"));
    const int failures = _cmocka_run_group_tests("markov", units, total, NULL, NULL);
    for (target *on = targets; on < targets + COUNT(targets); ++on) {
        markov_engine_destroy(on->engine);
        on->engine = NULL;
    }
    free(units);
    free(runs);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
