/* What the particle filter accepts, and how it refuses the rest. */
#include "support/buffer.h"
#include "support/particles.h"
#include "support/replies.h"
#include "support/targets.h"

enum { STEPS = 6, FEW = 50 };

static markov_status status_of(const target *on, particle_problem given) {
    return try_particles(on->engine, &given, PARTICLES(FEW)).status;
}

static markov_status call(const target *on, const particle_problem *given,
                          markov_particle_options options, const markov_particle_outputs *outputs) {
    const markov_array rows =
        markov_matrix(given->rows, MARKOV_FLOAT64, given->steps, given->columns);
    options.struct_size = sizeof options;
    return markov_particle_filter(on->engine, &given->model, &rows, &options, outputs, NULL, NULL);
}

static void defaults_need_no_options(const target *on) {
    const particle_problem given = volatility_problem(0, 0.9, 1, STEPS);
    const particle_result expected =
        run_particles(on->engine, &given, PARTICLES(10000, .resample_below = 0.5));
    const markov_array rows = markov_vector(given.rows, MARKOV_FLOAT64, STEPS);
    SIZED(markov_particle_report, summary);
    assert_ok(markov_particle_filter(on->engine, &given.model, &rows, NULL, NULL, &summary, NULL));
    assert_near(summary.log_likelihood, expected.summary.log_likelihood, 0);
}

static void outputs_take_any_order(const target *on) {
    const particle_problem problems[] = {linear_problem(&coupled_system, STEPS),
                                         regime_problem(STEPS)};
    for (int64_t i = 0; i < COUNT(problems) * ORDER_COUNT; ++i) {
        const particle_problem *given = &problems[i / ORDER_COUNT];
        const memory_order order = (memory_order)(i % ORDER_COUNT);
        const particle_result expected = run_particles(on->engine, given, PARTICLES(FEW));
        const buffer means = new_buffer(MARKOV_FLOAT32, order, STEPS, 3);
        const buffer particles = new_buffer(MARKOV_FLOAT64, order, FEW, 3);
        const markov_particle_outputs outputs = {
            .struct_size = sizeof outputs, .means = &means.array, .particles = &particles.array};
        assert_ok(call(on, given, PARTICLES(FEW), &outputs));
        assert_all_near(drain_buffer(&means), expected.means, (int64_t)STEPS * 3, 1e-6);
        assert_all_near(drain_buffer(&particles), expected.particles, (int64_t)FEW * 3, 0);
    }
}

static void refuses_bad_built_in_models(const target *on) {
    assert_invalid(status_of(on, volatility_problem(NAN, 0.5, 1, STEPS)), "mean", "finite");
    assert_invalid(status_of(on, volatility_problem(0, -1, 1, STEPS)), "persistence is -1");
    assert_invalid(status_of(on, volatility_problem(0, 0.5, -2, STEPS)), "deviation is -2");
    particle_problem given = volatility_problem(0, 0.5, 1, STEPS);
    given.model.weigh = regime_problem(1).model.weigh;
    assert_invalid(status_of(on, given), "no callbacks");
    given = linear_problem(&coupled_system, STEPS);
    given.model.kind = "linear";
    assert_invalid(status_of(on, given), "model.kind is \"linear\"");
    given.model.kind = "stochastic_volatility";
    assert_invalid(status_of(on, given), "2 columns");
    given.model.kind = "linear_gaussian";
    given.columns = 1;
    assert_invalid(status_of(on, given), "observation has shape 2 x 3", "1 x 3");
    given.model.parameter_count = 2;
    assert_invalid(status_of(on, given), "\"transition\" is missing");

    linear_system system = coupled_system;
    system.transition_covariance[1] = 0;
    assert_invalid(status_of(on, linear_problem(&system, STEPS)), "transition_covariance",
                   "symmetric");
    system = drifting_level;
    system.observation_covariance[0] = 0;
    assert_invalid(status_of(on, linear_problem(&system, STEPS)), "positive definite");
    system.initial_covariance[0] = -1;
    assert_invalid(status_of(on, linear_problem(&system, STEPS)), "initial_covariance");
}

static void refuses_bad_calls(const target *on) {
    particle_problem given = regime_problem(STEPS);
    assert_invalid(call(on, &given, PARTICLES(-1), NULL), "options.particles is -1");
    assert_invalid(call(on, &given, PARTICLES(INT64_C(1) << 31), NULL), "2147483647");
    assert_invalid(call(on, &given, PARTICLES(FEW, .resample_below = 25), NULL), "at most 1");
    assert_invalid(call(on, &given, PARTICLES(FEW, .resample_below = NAN), NULL), "resample_below");
    const buffer short_one = new_buffer(MARKOV_FLOAT64, C_ORDER, FEW - 1, AS_VECTOR);
    const markov_particle_outputs outputs = {.struct_size = sizeof outputs,
                                             .log_weights = &short_one.array};
    assert_invalid(call(on, &given, PARTICLES(FEW), &outputs), "outputs.log_weights has shape 49");
    given.model.dimensions = 1000000;
    assert_fails(call(on, &given, PARTICLES(2000000000), NULL), MARKOV_ERROR_OUT_OF_MEMORY,
                 "2000000000 particles");
    given.model.normals = -1;
    assert_invalid(status_of(on, given), "model.normals is -1");
    given.model.dimensions = 0;
    assert_invalid(status_of(on, given), "model.dimensions is 0");
    given.model.propagate = NULL;
    assert_invalid(status_of(on, given), "model.propagate is NULL");
    assert_invalid(markov_particle_filter(on->engine, NULL, NULL, NULL, NULL, NULL, NULL),
                   "model is NULL");

    assert_invalid(status_of(on, linear_problem(&drifting_level, 0)), "observations has shape 0");
    given = linear_problem(&coupled_system, STEPS);
    given.rows[3] = -INFINITY;
    assert_invalid(status_of(on, given), "observations[1][1] is -inf");
}

static void overflow_names_its_step(const target *on) {
    const linear_system explosive = {1, 1, {1}, {0}, {1e200}, {0}, {0}, {1}};
    assert_invalid(status_of(on, linear_problem(&explosive, STEPS)), "step 2", "overflowed");
    const linear_system wide = {1, 1, {0}, {1}, {1e200}, {0}, {0}, {1}};
    assert_invalid(status_of(on, linear_problem(&wide, STEPS)), "step 1", "moments");
    const particle_problem problems[] = {linear_problem(&drifting_level, STEPS),
                                         volatility_problem(0, 0.5, 1, STEPS)};
    for (int64_t i = 0; i < COUNT(problems); ++i) {
        problems[i].rows[3] = 1e200;
        const buffer means = new_buffer(MARKOV_FLOAT64, C_ORDER, STEPS, AS_VECTOR);
        const markov_particle_outputs outputs = {.struct_size = sizeof outputs,
                                                 .means = &means.array};
        assert_fails(call(on, &problems[i], PARTICLES(FEW), &outputs), MARKOV_ERROR_IMPOSSIBLE,
                     "step 3");
        assert_untouched(&means);
    }
}

static int32_t do_nothing(void *user_data, const markov_particle_batch *batch) {
    (void)user_data;
    (void)batch;
    return 0;
}

static int32_t spoil_a_particle(void *value, const markov_particle_batch *batch) {
    batch->particles[7 * REGIMES + 0] = *(double *)value;
    return 0;
}

static int32_t spoil_a_density(void *value, const markov_particle_batch *batch) {
    memset(batch->log_densities, 0, (size_t)batch->count * sizeof(double));
    batch->log_densities[FEW - 1] = batch->step == 5 ? *(double *)value : -INFINITY;
    return 0;
}

static void refuses_what_callbacks_get_wrong(const target *on) {
    double values[] = {NAN, INFINITY};
    for (int64_t i = 0; i < COUNT(values); ++i) {
        particle_problem given = regime_problem(STEPS);
        given.model.user_data = &values[i];
        given.model.weigh = spoil_a_density;
        assert_invalid(status_of(on, given), "step 5", "log-density of particle 49");
        given.model.propagate = spoil_a_particle;
        assert_invalid(status_of(on, given), "step 1", "propagate", "particle 7");
        given.model.weigh = do_nothing;
        assert_invalid(status_of(on, given), "step 0", "weigh");
        given.model.initialise = do_nothing;
        assert_invalid(status_of(on, given), "step 0", "initialise");
    }
}

static void long_work_can_be_cancelled(const target *on) {
    const particle_problem given = volatility_problem(0, 0.9, 0.3, 100000);
    assert_fails(call(on, &given, PARTICLES(20000, .progress = cancel_once_begun), NULL),
                 MARKOV_ERROR_CANCELLED, "cancelled");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, defaults_need_no_options),
        TEST_ON(ONCE, outputs_take_any_order),
        TEST_ON(ONCE, refuses_bad_built_in_models),
        TEST_ON(ONCE, refuses_bad_calls),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, overflow_names_its_step),
        TEST_ON(CPU | FLOAT64_ONLY, refuses_what_callbacks_get_wrong),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET, long_work_can_be_cancelled),
    };
    return RUN_TESTS(tests);
}
