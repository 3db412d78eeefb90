/* Devices, settings, the lives of handles, and struct sizes. */
#include "support/agreement.h"

static markov_status create_on(const char *device, markov_engine **engine) {
    const markov_engine_options options = {.struct_size = sizeof options, .device = device};
    return markov_engine_create(&options, engine);
}

static markov_report report_from(const char *device) {
    markov_engine *engine = NULL;
    assert_ok(create_on(device, &engine));
    const problem given = random_problem((recipe){.states = 2}, LENGTHS(10));
    return run_job(SCORE, scratch_engine(engine), &given).report;
}

static void devices_are_listed(const target *on) {
    (void)on;
    int64_t count = 0;
    SIZED(markov_device_info, info);
    assert_ok(markov_device_count(&count));
    assert_true(count >= 1);
    for (int64_t i = 0; i < count; ++i) {
        assert_ok(markov_device_describe(i, &info));
        assert_true(i == 0 ? strcmp(info.id, "cpu") == 0 : strncmp(info.id, "opencl:", 7) == 0);
        assert_true(strcmp(info.kind, "cpu") == 0 ||
                    (i > 0 && info.kind[0] != '\0' && strstr("gpu accelerator", info.kind)));
        assert_true(info.name[0] != '\0' && info.compute_units > 0 && info.memory_bytes > 0);
        assert_true(i > 0 || info.has_float64);
    }
    assert_invalid(markov_device_describe(count, &info), "index");
    assert_invalid(markov_device_describe(-1, &info), "index");
    assert_invalid(markov_device_describe(0, NULL), "info");
    assert_invalid(markov_device_count(NULL), "count");
}

static void opencl_means_the_first_device_listed(const target *on) {
    (void)on;
    SIZED(markov_device_info, info);
    assert_ok(markov_device_describe(1, &info));
    const markov_report by_kind = report_from("opencl");
    const markov_report by_id = report_from(info.id);
    assert_string_equal(by_kind.device, info.name);
    assert_string_equal(by_id.device, info.name);
    assert_string_equal(by_id.backend, "opencl");
}

static void a_named_device_never_falls_back(const target *on) {
    (void)on;
    markov_engine *engine = NULL;
    assert_fails(create_on("opencl:99", &engine), MARKOV_ERROR_DEVICE, "opencl:99");
    assert_invalid(create_on("abacus", &engine), "abacus");
    assert_null(engine);
}

static void options_override_the_environment(const target *on) {
    (void)on;
    setenv("MARKOV_DEVICE", "reference", 1);
    const markov_report by_default = report_from(NULL);
    const markov_report named = report_from("cpu");
    unsetenv("MARKOV_DEVICE");
    const markov_report small_job = report_from(NULL);
    assert_string_equal(by_default.backend, "reference");
    assert_string_equal(named.backend, "cpu");
    assert_string_equal(small_job.backend, "cpu");

    markov_engine *engine = NULL;
    setenv("MARKOV_THREADS", "many", 1);
    scratch_engine(new_engine(on, 2));
    const markov_status status = markov_engine_create(NULL, &engine);
    unsetenv("MARKOV_THREADS");
    assert_invalid(status, "MARKOV_THREADS");
}

static void bad_options_and_settings_are_refused(const target *on) {
    static const char *const settings[][2] = {
        {"instruction_set", "mmx"}, {"shape", "round"}, {"chunk_length", "-4"},
        {"chunk_length", "12x"},    {"warm_up", "0"},   {"device_memory", "plenty"},
        {"colour", "auto"}};
    for (int64_t i = 0; i < COUNT(settings); ++i) {
        assert_invalid(markov_engine_set(on->engine, settings[i][0], settings[i][1]),
                       settings[i][0]);
    }
    assert_invalid(markov_engine_set(NULL, "shape", "wide"), "engine");
    assert_invalid(markov_engine_set(on->engine, NULL, "wide"), "name");
    assert_invalid(markov_engine_set(on->engine, "shape", NULL), "value");

    markov_engine *engine = NULL;
    markov_engine_options options = {sizeof options, on->device, 7, 0, NULL};
    assert_invalid(markov_engine_create(&options, &engine), "precision");
    options = (markov_engine_options){sizeof options, on->device, .threads = -1};
    assert_invalid(markov_engine_create(&options, &engine), "threads");
    assert_invalid(markov_engine_create(NULL, NULL), "engine");
    assert_null(engine);
}

static void auto_gives_a_choice_back(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(10));
    force(on, "shape", "wide");
    force(on, "shape", "auto");
    const markov_report report = run_job(SCORE, on->engine, &given).report;
    assert_string_equal(report.shape, "narrow");
}

/** Handles that the test destroys itself. */
typedef struct family_of_handles {
    markov_engine *engine;
    markov_model *model;
    markov_data *data;
} family_of_handles;

static family_of_handles create_handles(markov_engine *engine, const problem *given) {
    family_of_handles made = {.engine = engine};
    const markov_model_spec spec = spec_of(&given->model);
    const markov_observations observations = observations_of(given);
    assert_ok(markov_model_create(engine, &spec, &made.model));
    assert_ok(markov_data_create(engine, &observations, &made.data));
    return made;
}

/** Uses whichever of the model and the data are left. */
static void use_handles(const target *on, family_of_handles left, const problem *given) {
    const markov_observations in_handle = {.struct_size = sizeof in_handle, .data = left.data};
    const markov_observations observations = left.data ? in_handle : observations_of(given);
    if (left.model) {
        const double right = run_job(SCORE, reference_engine(), given).total;
        double score = 0;
        assert_ok(markov_score(left.model, &observations, NULL, &score, NULL, NULL));
        assert_near(score, right, score_tolerance(on, right, given->rows));
    } else if (left.data) {
        SIZED(markov_data_info, info);
        assert_ok(markov_data_describe(left.data, &info));
        assert_int_equal(info.rows, given->rows);
    }
}

static void handles_are_destroyed_in_any_order(const target *on) {
    static const char *const orders[] = {"emd", "edm", "med", "mde", "dem", "dme"};
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(500));
    for (int64_t i = 0; i < COUNT(orders); ++i) {
        family_of_handles left = create_handles(new_engine(on, 0), &given);
        for (const char *next = orders[i]; *next; ++next) {
            use_handles(on, left, &given);
            markov_engine_destroy(*next == 'e' ? left.engine : NULL);
            markov_model_destroy(*next == 'm' ? left.model : NULL);
            markov_data_destroy(*next == 'd' ? left.data : NULL);
            left.model = *next == 'm' ? NULL : left.model;
            left.data = *next == 'd' ? NULL : left.data;
        }
    }
}

static int64_t memory_held(const markov_engine *engine) {
    int64_t bytes = -1;
    assert_ok(markov_engine_device_memory(engine, &bytes));
    return bytes;
}

static void device_memory_falls_as_handles_go(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(20000));
    markov_engine *engine = scratch_engine(new_engine(on, 0));
    int64_t idle[2];
    for (int i = 0; i < 2; ++i) {
        const family_of_handles handles = create_handles(engine, &given);
        use_handles(on, handles, &given);
        const int64_t with_both = memory_held(engine);
        markov_data_destroy(handles.data);
        const int64_t with_model = memory_held(engine);
        markov_model_destroy(handles.model);
        idle[i] = memory_held(engine);
        if (on->backend == OPENCL) {
            assert_true(with_both - with_model >= given.rows * 2 * (int64_t)sizeof(float));
            assert_true(with_model > idle[i]);
        } else {
            assert_int_equal(with_both, 0);
        }
    }
    assert_int_equal(idle[1], idle[0]);
}

static void a_struct_without_its_size_is_refused(const target *on) {
    const problem given = random_problem((recipe){.states = 2}, LENGTHS(10));
    for (int i = 0; i < 4; ++i) {
        job_call call = prepare_job(SMOOTH, on->engine, &given, (array_layout){0});
        uint64_t *const sizes[] = {&call.observations.struct_size, &call.options.struct_size,
                                   &call.each.struct_size, &call.report.struct_size};
        *sizes[i] = 0;
        assert_invalid(call_job(&call), "struct_size");
        assert_outputs_untouched(&call);
    }
}

static void an_older_struct_is_not_overrun(const target *on) {
    const problem given = random_problem((recipe){.states = 2}, LENGTHS(10));
    job_call call = prepare_job(SCORE, on->engine, &given, (array_layout){0});
    call.observations.struct_size = offsetof(markov_observations, lengths);
    call.observations.sequences = -5;
    call.observations.lengths = &call.observations.sequences;
    call.report.struct_size = offsetof(markov_report, chunks);
    call.report.chunks = -5;
    assert_ok(call_job(&call));
    assert_ran_on(on, &call.report);
    assert_int_equal(call.report.struct_size, offsetof(markov_report, chunks));
    assert_int_equal(call.report.chunks, -5);
}

static void a_newer_struct_works_unless_it_asks_for_more(const target *on) {
    struct {
        markov_engine_options known;
        int64_t added;
    } newer = {{sizeof newer, .device = on->device}, 0};
    markov_engine *engine = NULL;
    assert_ok(markov_engine_create(&newer.known, &engine));
    scratch_engine(engine);
    newer.added = 1;
    assert_int_not_equal(markov_engine_create(&newer.known, &engine), MARKOV_OK);
}

int main(void) {
    const int each_backend = EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(ONCE, devices_are_listed),
        TEST_ON(OPENCL | FLOAT64_ONLY, opencl_means_the_first_device_listed),
        TEST_ON(ONCE, a_named_device_never_falls_back),
        TEST_ON(ONCE, options_override_the_environment),
        TEST_ON(ONCE | OPENCL, bad_options_and_settings_are_refused),
        TEST_ON(FAST_TARGETS, auto_gives_a_choice_back),
        TEST_ON(each_backend, handles_are_destroyed_in_any_order),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, device_memory_falls_as_handles_go),
        TEST_ON(ONCE, a_struct_without_its_size_is_refused),
        TEST_ON(ONCE, an_older_struct_is_not_overrun),
        TEST_ON(ONCE, a_newer_struct_works_unless_it_asks_for_more),
    };
    return RUN_TESTS(tests);
}
