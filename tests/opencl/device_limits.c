/* Devices that have little memory, or lack something. kernel_tour.c covers small work-groups. */
#include "device_calls.h"
#include "stand_in.h"
#include "support/particles.h"
#include "support/targets.h"

#define CALL(name) #name, call_##name

static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;

typedef struct named_call {
    const char *name;
    device_call call;
} named_call;

static const named_call inference[] = {
    {CALL(score)}, {CALL(filter)}, {CALL(smooth)}, {CALL(viterbi)}, {CALL(fit)}};

/** These cannot take their matrices, particles or batches a part at a time. */
static const named_call others[] = {
    {CALL(dense_step)}, {CALL(sparse_step)}, {CALL(dense_converge)}, {CALL(sparse_converge)},
    {CALL(particles)},  {CALL(predict)},     {CALL(train)}};

static void assert_agrees_on(trial in, const char *name, device_call call, const char *backend,
                             bool device_failed) {
    trial right = in;
    right.engine = reference_engine();
    assert_ok(call(&right));
    const markov_status status = call(&in);
    describe_case("%s", name);
    assert_ok(status);
    assert_report(&in, backend, device_failed);
    assert_values(&in, right.values, right.count);
    release_scratch();
}

static void assert_runs(trial in, const char *name, device_call call) {
    assert_agrees_on(in, name, call, "opencl", false);
}

static trial large_on(markov_engine *engine) {
    return (trial){.engine = engine, .is_large = true};
}

/** A training that goes to any GPU that "auto" can open. */
static void assert_auto_trains_on(const char *backend, bool device_failed) {
    markov_engine *engine = engine_on("auto");
    assert_agrees_on(large_on(engine), CALL(train), backend, device_failed);
    markov_engine_destroy(engine);
}

/* ---- Little memory --------------------------------------------------------------------------- */

/** The largest buffer is a quarter of it, as on most devices. */
static markov_engine *engine_with_memory(cl_ulong kilobytes) {
    static cl_ulong memory;
    static cl_ulong largest;
    memory = kilobytes << 10;
    largest = memory / 4;
    pretend(CL_DEVICE_GLOBAL_MEM_SIZE, &memory, sizeof memory);
    pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, &largest, sizeof largest);
    return engine_on("opencl");
}

static void restore_memory(markov_engine *engine) {
    release_scratch();
    markov_engine_destroy(engine);
    pretend(CL_DEVICE_GLOBAL_MEM_SIZE, NULL, 0);
    pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, NULL, 0);
}

/** Each call finds the scratch of those before it in its way. */
static void every_call_in_turn_with_eight_megabytes(const target *on) {
    (void)on;
    markov_engine *engine = engine_with_memory(8192);
    for (int64_t i = 0; i < COUNT(others); ++i) {
        const named_call *first = &inference[i % COUNT(inference)];
        assert_runs(large_on(engine), first->name, first->call);
        assert_runs(large_on(engine), others[i].name, others[i].call);
    }
    assert_runs(large_on(engine), CALL(fit_hybrid));
    restore_memory(engine);
}

static void input_as_large_as_the_memory_goes_in_parts(const target *on) {
    (void)on;
    markov_engine *engine = engine_with_memory(250);
    for (int64_t i = 0; i < COUNT(inference); ++i) {
        assert_runs(large_on(engine), inference[i].name, inference[i].call);
    }
    assert_runs((trial){.engine = engine, .vectors = 515}, CALL(dense_step));
    assert_runs((trial){.engine = engine, .vectors = 111}, CALL(sparse_step));
    restore_memory(engine);
}

static void what_cannot_fit_is_refused(const target *on) {
    (void)on;
    markov_engine *engine = engine_with_memory(250);
    for (int64_t i = 0; i < COUNT(others); ++i) {
        trial in = large_on(engine);
        const markov_status status = others[i].call(&in);
        describe_case("%s", others[i].name);
        assert_fails(status, MARKOV_ERROR_OUT_OF_MEMORY, "largest buffer, of 64000 bytes");
        release_scratch();
        assert_runs((trial){.engine = engine}, others[i].name, others[i].call);
    }
    assert_auto_trains_on("cpu", true);
    restore_memory(engine);
}

static void handles_that_fill_the_memory_are_named(const target *on) {
    (void)on;
    markov_engine *engine = engine_with_memory(250);
    markov_status status = MARKOV_OK;
    int chains = 0;
    for (; status == MARKOV_OK && chains < 10; ++chains) {
        status = call_dense_step(&(trial){.engine = engine});
    }
    /* Each keeps a padded matrix of 32 KB, and a step takes as much again. */
    assert_int_equal(chains, 7);
    assert_fails(status, MARKOV_ERROR_OUT_OF_MEMORY, "the engine's handles", "has 256000");
    release_scratch();
    assert_runs((trial){.engine = engine}, CALL(dense_step));
    restore_memory(engine);
}

/* ---- What a device or a kernel lacks --------------------------------------------------------- */

#define ANSWER(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})

static void an_unfit_device_is_refused_and_passed_over(const target *on) {
    (void)on;
    const struct {
        cl_device_info query;
        const void *value;
        size_t bytes;
        const char *reason;
    } cases[] = {
        {CL_DEVICE_EXTENSIONS, ANSWER(char, "cl_khr_fp16"), "has no float64"},
        {CL_DEVICE_VERSION, ANSWER(char, "OpenCL 1.1 old"), "older than OpenCL 1.2"},
        {CL_DEVICE_OPENCL_C_VERSION, ANSWER(char, "OpenCL C 1.1 "), "older than OpenCL 1.2"},
        {CL_DEVICE_AVAILABLE, ANSWER(cl_bool, CL_FALSE), "is not available"},
        {CL_DEVICE_COMPILER_AVAILABLE, ANSWER(cl_bool, CL_FALSE), "has no compiler"},
        {CL_DEVICE_ENDIAN_LITTLE, ANSWER(cl_bool, CL_FALSE), "does not order bytes"},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, ANSWER(size_t, 63), "allows 63 work-items"},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, ANSWER(size_t, 32, 256, 256), "allows 32 work-items"},
        {CL_DEVICE_LOCAL_MEM_SIZE, ANSWER(cl_ulong, 8191), "allows 8191 bytes of local memory"},
        {CL_DEVICE_MAX_PARAMETER_SIZE, ANSWER(size_t, 256), "allows 256 bytes of arguments"}};
    assert_auto_trains_on("opencl", false);
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        pretend(cases[i].query, cases[i].value, cases[i].bytes);
        markov_engine *engine = NULL;
        assert_fails(create_engine("opencl", &engine), MARKOV_ERROR_DEVICE, cases[i].reason);
        assert_fails(create_engine("opencl:0", &engine), MARKOV_ERROR_DEVICE, "opencl:0",
                     cases[i].reason);
        SIZED(markov_device_info, info);
        assert_ok(markov_device_describe(1, &info));
        assert_int_equal(info.has_float64, cases[i].query != CL_DEVICE_EXTENSIONS);
        assert_auto_trains_on("cpu", false);
        pretend(cases[i].query, NULL, 0);
    }
}

static void kernels_with_limits_of_their_own(const target *on) {
    (void)on;
    limit_kernel("export_rows", 48);
    markov_engine *engine = engine_on("opencl");
    assert_runs((trial){.engine = engine}, CALL(filter));

    limit_kernel("gather", 128);
    assert_fails(call_predict(&(trial){.engine = engine}), MARKOV_ERROR_DEVICE,
                 "gather needs 256 work-items", "allows it 128");
    assert_auto_trains_on("cpu", true);
    limit_kernel(NULL, 0);

    pretend(CL_KERNEL_LOCAL_MEM_SIZE, ANSWER(cl_ulong, 1 << 30));
    assert_fails(call_particles(&(trial){.engine = engine}), MARKOV_ERROR_DEVICE,
                 "move_particles takes 1073741824 bytes of local memory");
    pretend(CL_KERNEL_LOCAL_MEM_SIZE, NULL, 0);
    assert_runs((trial){.engine = engine}, CALL(particles));
    markov_engine_destroy(engine);
}

static void a_processor_refuses_particles_beyond_its_stack(const target *on) {
    (void)on;
    enum { SIDE = 257 };
    static const cl_device_type processor = CL_DEVICE_TYPE_CPU;
    pretend(CL_DEVICE_TYPE, &processor, sizeof processor);
    markov_engine *engine = scratch_engine(engine_on("opencl"));
    pretend(CL_DEVICE_TYPE, &gpu, sizeof gpu);

    particle_problem given = linear_problem(&drifting_level, 2);
    double *zeros = SCRATCH(double, SIDE *SIDE);
    /* All but the last parameter, the observation's covariance, grow with the dimensions. */
    const int64_t shapes[][2] = {{SIDE, 1}, {SIDE, SIDE}, {SIDE, SIDE}, {SIDE, SIDE}, {1, SIDE}};
    for (int64_t i = 0; i < COUNT(shapes); ++i) {
        given.parameters[i].values =
            markov_matrix(zeros, MARKOV_FLOAT64, shapes[i][0], shapes[i][1]);
    }
    given.dimensions = SIDE;
    assert_fails(try_particles(engine, &given, PARTICLES(4)).status, MARKOV_ERROR_UNSUPPORTED,
                 "257 dimensions", "at most 256");
}

static void only_auto_passes_over_a_failing_driver(const target *on) {
    (void)on;
    /* Two calls list the drivers, and two name the first. */
    const opencl_fault first_driver = {5, CL_OUT_OF_RESOURCES, false};
    const char *const devices[] = {"opencl", "opencl:0"};
    pretend_two_drivers(true);
    for (int64_t i = 0; i < COUNT(devices); ++i) {
        markov_engine *engine = NULL;
        plan_fault(first_driver);
        assert_fails(create_engine(devices[i], &engine), MARKOV_ERROR_DEVICE, "in the driver \"",
                     "clGetDeviceIDs returned -5");
    }
    plan_fault(first_driver);
    assert_auto_trains_on("opencl", false);
    pretend_two_drivers(false);
}

#define TEST(function) TEST_ON(OPENCL | FLOAT64_ONLY, function)

int main(void) {
    pretend(CL_DEVICE_TYPE, &gpu, sizeof gpu);
    /* NVIDIA's driver, which is known by an extension, would not be held to its limits. */
    pretend(CL_DEVICE_EXTENSIONS, "cl_khr_fp64", sizeof "cl_khr_fp64");
    const target_test tests[] = {
        TEST(every_call_in_turn_with_eight_megabytes),
        TEST(input_as_large_as_the_memory_goes_in_parts),
        TEST(what_cannot_fit_is_refused),
        TEST(handles_that_fill_the_memory_are_named),
        TEST(an_unfit_device_is_refused_and_passed_over),
        TEST(kernels_with_limits_of_their_own),
        TEST(a_processor_refuses_particles_beyond_its_stack),
        TEST(only_auto_passes_over_a_failing_driver),
    };
    return RUN_TESTS(tests);
}
