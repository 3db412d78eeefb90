/* Makes OpenCL calls fail, one after another. */
#include "device_calls.h"
#include "stand_in.h"
#include "support/ranks.h"
#include "support/scratch.h"
#include "support/targets.h"

static const opencl_fault no_fault = {0};
static const opencl_fault broken = {1, CL_OUT_OF_RESOURCES, true};
static const opencl_fault exhausted = {1, CL_MEM_OBJECT_ALLOCATION_FAILURE, true};

/** The call in hand, and its results on the reference. */
static struct {
    const char *name;
    device_call call;
    double *values;
    int64_t count;
} right;

#define TAKE_UP(call, is_large) take_up(#call, call, is_large)

static void take_up(const char *name, device_call call, bool is_large) {
    trial reference = {.engine = reference_engine(), .is_large = is_large};
    plan_fault(no_fault);
    assert_ok(call(&reference));
    free(right.values);
    right.name = name;
    right.call = call;
    right.count = reference.count;
    right.values = ALLOCATE(double, right.count);
    memcpy(right.values, reference.values, (size_t)right.count * sizeof(double));
    release_scratch();
}

static markov_status make_call(trial *in, opencl_fault fault) {
    const markov_status status = right.call(in);
    describe_case("%s, with call %lld failing%s", right.name, (long long)fault.call,
                  fault.lasts ? " and all later ones" : "");
    if (status == MARKOV_OK) {
        assert_values(in, right.values, right.count);
    }
    return status;
}

static void assert_runs_on(trial *in, opencl_fault fault, const char *backend) {
    plan_fault(fault);
    assert_ok(make_call(in, fault));
    assert_report(in, backend, strcmp(backend, "cpu") == 0);
}

/** `before` has those of the engine that the test runner keeps. */
static void assert_no_leak(int64_t before) {
    assert_int_equal(live_references(), before);
}

static markov_status status_for(opencl_fault fault) {
    return fault.error == exhausted.error ? MARKOV_ERROR_OUT_OF_MEMORY : MARKOV_ERROR_DEVICE;
}

/* ---- A named device -------------------------------------------------------------------------- */

/** Each engine is new, so the fault also meets its first allocations and builds, and its end. */
static void fail_each_call(opencl_fault fault) {
    const int64_t before = live_references();
    int64_t errors = 0;
    for (bool was_met = true; was_met; ++fault.call) {
        plan_fault(no_fault);
        trial in = {.engine = scratch_engine(engine_on("opencl"))};
        plan_fault(fault);
        const markov_status status = make_call(&in, fault);
        was_met = calls_since_plan() >= fault.call;
        if (status == MARKOV_OK) {
            assert_report(&in, "opencl", false);
        } else {
            assert_that(was_met, "%s", markov_last_error());
            assert_fails(status, status_for(fault), "OpenCL device");
            ++errors;
        }
        /* After a lasting fault, everything must go while the device still fails. */
        if (was_met && !fault.lasts) {
            assert_ok(make_call(&in, fault));
        }
        release_scratch();
        was_met = calls_since_plan() >= fault.call;
        assert_no_leak(before);
    }
    plan_fault(no_fault);
    assert_that(errors > 5, "only %lld faults gave errors", (long long)errors);
}

#define NAMED_TEST(call)                                                                           \
    static void named_##call(const target *on) {                                                   \
        (void)on;                                                                                  \
        TAKE_UP(call_##call, false);                                                               \
        fail_each_call((opencl_fault){1, broken.error, false});                                    \
        fail_each_call(exhausted);                                                                 \
    }

NAMED_TEST(score)
NAMED_TEST(filter)
NAMED_TEST(smooth)
NAMED_TEST(viterbi)
NAMED_TEST(fit)
NAMED_TEST(dense_step)
NAMED_TEST(sparse_step)
NAMED_TEST(dense_converge)
NAMED_TEST(sparse_converge)
NAMED_TEST(particles)
NAMED_TEST(predict)
NAMED_TEST(train)
NAMED_TEST(batch_norm)
NAMED_TEST(layer_norm_backward)

/** A list that left out a failing driver's devices would give their numbers to others. */
static void listing_and_opening(const target *on) {
    (void)on;
    const int64_t before = live_references();
    int64_t all = 0;
    plan_fault(no_fault);
    assert_ok(markov_device_count(&all));
    for (int lasts = 0; lasts < 2; ++lasts) {
        opencl_fault fault = {0, broken.error, lasts};
        do {
            describe_case("call %lld fails", (long long)++fault.call);
            plan_fault(fault);
            int64_t count = 0;
            markov_engine *engine = NULL;
            markov_status status = markov_device_count(&count);
            assert_that(status != MARKOV_OK || count == all, "the count is wrong");
            status = status == MARKOV_OK ? create_engine("opencl", &engine) : status;
            if (engine == NULL) {
                assert_that(calls_since_plan() >= fault.call, "%s", markov_last_error());
                assert_fails(status, MARKOV_ERROR_DEVICE, "OpenCL device");
            }
            markov_engine_destroy(engine);
            assert_no_leak(before);
        } while (calls_since_plan() >= fault.call);
        assert_that(fault.call > 20, "the stand-in saw too few calls");
    }
    plan_fault(no_fault);
}

/* ---- "auto" ---------------------------------------------------------------------------------- */

static markov_engine *auto_with_open_gpu(void) {
    trial in = {.engine = engine_on("auto"), .is_large = true};
    plan_fault(no_fault);
    assert_ok(call_train(&in));
    assert_report(&in, "opencl", false);
    release_scratch();
    return in.engine;
}

/** These calls are large, so only so many of their OpenCL calls fail, from first to last. */
enum { SPREAD_FAULTS = 6 };

static opencl_fault spread_fault(int index, int64_t calls) {
    return (opencl_fault){1 + calls * index / SPREAD_FAULTS,
                          index % 3 ? broken.error : exhausted.error, index % 2 == 0};
}

static void hand_over_at_spread_calls(markov_engine *engine) {
    trial in = {.engine = engine, .is_large = true};
    assert_runs_on(&in, no_fault, "opencl");
    assert_runs_on(&in, no_fault, "opencl");
    const int64_t calls = calls_since_plan();
    for (int index = 0; index < SPREAD_FAULTS; ++index) {
        opencl_fault fault = spread_fault(index, calls);
        plan_fault(fault);
        assert_ok(make_call(&in, fault));
        /* A single fault may fall on a release, which is no failure. */
        const bool has_failed = fault.lasts || in.report.device_failed;
        assert_report(&in, has_failed ? "cpu" : "opencl", has_failed);
        assert_runs_on(&in, no_fault, "opencl");
    }
    release_scratch();
}

static void the_cpu_finishes_each_kind_of_call(const target *on) {
    (void)on;
    const int64_t before = live_references();
#define ENTRY(call)                                                                                \
    { #call, call }
    const struct {
        const char *name;
        device_call call;
    } kinds[] = {ENTRY(call_score),
                 ENTRY(call_filter),
                 ENTRY(call_smooth),
                 ENTRY(call_viterbi),
                 ENTRY(call_fit),
                 ENTRY(call_dense_step),
                 ENTRY(call_sparse_step),
                 ENTRY(call_dense_converge),
                 ENTRY(call_particles),
                 ENTRY(call_predict),
                 ENTRY(call_sparse_converge),
                 ENTRY(call_train),
                 ENTRY(call_fit_hybrid)};
    markov_engine *engine = auto_with_open_gpu();
    for (int64_t i = 0; i < COUNT(kinds); ++i) {
        take_up(kinds[i].name, kinds[i].call, true);
        hand_over_at_spread_calls(engine);
    }
    markov_engine_destroy(engine);
    assert_no_leak(before);
}

/** So late that the training has already been told to stop. */
static void a_fault_in_the_last_transfer(const target *on) {
    (void)on;
    markov_engine *engine = auto_with_open_gpu();
    TAKE_UP(call_train, true);
    trial in = {.engine = engine, .is_large = true};
    assert_runs_on(&in, no_fault, "opencl");
    opencl_fault fault = {calls_since_plan(), broken.error, true};
    do {
        --fault.call;
        plan_fault(fault);
        assert_ok(make_call(&in, fault));
    } while (!in.report.device_failed);
    assert_runs_on(&in, no_fault, "opencl");
    scratch_engine(engine);
}

static void three_failures_in_a_row_retire_the_gpu(const target *on) {
    (void)on;
    TAKE_UP(call_train, true);
    trial in = {.engine = scratch_engine(engine_on("auto")), .is_large = true};
    /* This one fails while it is being opened. */
    assert_runs_on(&in, (opencl_fault){10, broken.error, true}, "cpu");
    assert_runs_on(&in, no_fault, "opencl");
    for (int call = 0; call < 5; ++call) {
        assert_runs_on(&in, call < 3 ? exhausted : broken, "cpu");
    }
    assert_runs_on(&in, no_fault, "opencl");
    for (int call = 0; call < 3; ++call) {
        assert_runs_on(&in, broken, "cpu");
    }
    assert_runs_on(&in, no_fault, "cpu");
    assert_that(calls_since_plan() == 0, "the GPU was tried again");
}

static void too_little_device_memory(const target *on) {
    (void)on;
    TAKE_UP(call_train, true);
    trial in = {.engine = scratch_engine(engine_on("auto")), .is_large = true};
    assert_ok(markov_engine_set(in.engine, "device_memory", "1000"));
    assert_runs_on(&in, no_fault, "cpu");
}

/* ---- Several ranks --------------------------------------------------------------------------- */

typedef struct pair {
    trial of[2];
    opencl_fault fault;
    markov_status status[2];
} pair;

static void call_on_rank(const rank_place *at, void *context) {
    pair *ranks = context;
    ranks->of[at->rank].executor = at->executor;
    ranks->status[at->rank] = make_call(&ranks->of[at->rank], ranks->fault);
}

/** Returns on how many ranks the CPU took over, or -1 if both failed. */
static int call_on_pair(pair *ranks, opencl_fault fault) {
    plan_fault(ranks->fault = fault);
    on_threads(2, call_on_rank, ranks);
    assert_that(ranks->status[0] == ranks->status[1], "the ranks disagree");
    return ranks->status[0] != MARKOV_OK
               ? -1
               : ranks->of[0].report.device_failed + ranks->of[1].report.device_failed;
}

/** Makes single calls fail. Those that matter must all give `outcome`. */
static void fail_one_rank(markov_engine *first, markov_engine *second, int outcome) {
    pair ranks = {
        .of = {{.engine = first, .is_large = true}, {.engine = second, .is_large = true}}};
    assert_int_equal(call_on_pair(&ranks, no_fault), 0);
    assert_int_equal(call_on_pair(&ranks, no_fault), 0);
    const int64_t calls = calls_since_plan();
    int hits = 0;
    for (int index = 0; index < SPREAD_FAULTS; ++index) {
        opencl_fault fault = spread_fault(index, calls);
        fault.lasts = false;
        const int found = call_on_pair(&ranks, fault);
        assert_that(found == 0 || found == outcome, "the outcome is %d", found);
        hits += found != 0;
        assert_int_equal(call_on_pair(&ranks, no_fault), 0);
    }
    assert_that(hits > SPREAD_FAULTS / 2, "only %d faults mattered", hits);
    release_scratch();
}

static void ranks_stay_in_step(const target *on) {
    (void)on;
    const int64_t before = live_references();
    markov_engine *engines[] = {auto_with_open_gpu(), auto_with_open_gpu(), engine_on("opencl")};
    TAKE_UP(call_fit, true);
    fail_one_rank(engines[0], engines[1], 1);
    TAKE_UP(call_particles, true);
    fail_one_rank(engines[0], engines[1], 2);
    fail_one_rank(engines[0], engines[2], -1);
    for (int64_t i = 0; i < COUNT(engines); ++i) {
        markov_engine_destroy(engines[i]);
    }
    assert_no_leak(before);
}

#define TEST(function) TEST_ON(OPENCL | FLOAT64_ONLY, function)

int main(void) {
    static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    pretend(CL_DEVICE_TYPE, &gpu, sizeof gpu);
    const target_test tests[] = {
        TEST(listing_and_opening),
        TEST(named_score),
        TEST(named_filter),
        TEST(named_smooth),
        TEST(named_viterbi),
        TEST(named_fit),
        TEST(named_dense_step),
        TEST(named_sparse_step),
        TEST(named_dense_converge),
        TEST(named_sparse_converge),
        TEST(named_particles),
        TEST(named_predict),
        TEST(named_train),
        TEST(named_batch_norm),
        TEST(named_layer_norm_backward),
        TEST(the_cpu_finishes_each_kind_of_call),
        TEST(a_fault_in_the_last_transfer),
        TEST(three_failures_in_a_row_retire_the_gpu),
        TEST(too_little_device_memory),
        TEST(ranks_stay_in_step),
    };
    const int status = RUN_TESTS(tests);
    free(right.values);
    return status;
}
