/* One seed gives the same particles on any number of ranks, and a failure reaches them all. */
#include "support/particles.h"
#include "support/ranks.h"
#include "support/replies.h"
#include "support/targets.h"

enum { STEPS = 8 };

static void check_against_one_process(const rank_place *at, markov_engine *engine,
                                      const particle_problem *given,
                                      markov_particle_options options) {
    const particle_result whole = run_particles(engine, given, options);
    options.executor = at->executor;
    const particle_result own = run_particles(engine, given, options);
    const int64_t side = given->dimensions;
    assert_memory_equal(own.particles, whole.particles + own.first * side,
                        (size_t)(own.count * side) * sizeof(double));
    assert_int_equal(own.summary.resamplings, whole.summary.resamplings);
    assert_true(own.summary.resamplings > 0 || options.particles < 100);
    assert_all_near(own.effective_sizes, whole.effective_sizes, STEPS, 0);
    assert_all_near(own.log_weights, whole.log_weights + own.first, own.count, 1e-9);
    assert_all_near(own.means, whole.means, STEPS * side, 1e-12);
    assert_all_near(own.covariances, whole.covariances, STEPS * side * side, 1e-12);
    assert_near(own.summary.log_likelihood, whole.summary.log_likelihood,
                1e-12 * fabs(whole.summary.log_likelihood));
}

/** The threads take turns and hold no lock inside the transport, so they can share an engine. */
static void compare_with_one_process(const rank_place *at, void *engine) {
    const particle_problem problems[] = {
        volatility_problem(0, 0.9, 0.5, STEPS), linear_problem(&coupled_system, STEPS),
        regime_problem(STEPS), linear_problem(&drifting_level, STEPS)};
    problems[3].rows[2] = 1e6; /* One rank's particle then fills all shares. */
    for (int64_t i = 0; i < COUNT(problems); ++i) {
        check_against_one_process(at, engine, &problems[i],
                                  PARTICLES(4099, .seed = 7, .resample_below = 0.8));
        check_against_one_process(at, engine, &problems[i], PARTICLES(2, .resample_below = 1));
    }
}

static void same_particles_on_any_ranks(const target *on) {
    on_ranks(compare_with_one_process, on->engine);
}

static int64_t exchanges_of(const rank_place *at, markov_engine *engine, int64_t steps) {
    SIZED(markov_executor_info, before);
    SIZED(markov_executor_info, after);
    const particle_problem given = linear_problem(&coupled_system, steps);
    assert_ok(markov_executor_describe(at->executor, &before));
    run_particles(engine, &given, PARTICLES(100, .resample_below = -1, .executor = at->executor));
    assert_ok(markov_executor_describe(at->executor, &after));
    return after.exchanges - before.exchanges;
}

static void count_exchanges(const rank_place *at, void *engine) {
    const int64_t shorter = exchanges_of(at, engine, 5);
    assert_int_equal(exchanges_of(at, engine, 15) - shorter, at->ranks > 1 ? 20 : 0);
}

static void a_step_makes_two_exchanges(const target *on) {
    on_ranks(count_exchanges, on->engine);
}

static void ask_on_the_last_rank(const rank_place *at, void *engine) {
    const particle_problem given = linear_problem(&coupled_system, STEPS);
    const particle_result whole = run_particles(engine, &given, PARTICLES(500));
    const markov_particle_options options =
        PARTICLES(500, .struct_size = sizeof options, .executor = at->executor);
    if (at->rank == at->ranks - 1) {
        const particle_result own = run_particles(engine, &given, options);
        assert_all_near(own.covariances, whole.covariances, (int64_t)STEPS * 9, 1e-12);
        return;
    }
    const markov_array rows = markov_matrix(given.rows, MARKOV_FLOAT64, STEPS, given.columns);
    assert_ok(markov_particle_filter(engine, &given.model, &rows, &options, NULL, NULL, NULL));
}

static void ranks_may_want_different_outputs(const target *on) {
    on_ranks(ask_on_the_last_rank, on->engine);
}

static void mix_back_ends(const rank_place *at, void *engine) {
    const particle_problem given = volatility_problem(0, 0.9, 0.5, STEPS);
    const particle_result whole = run_particles(engine, &given, PARTICLES(500));
    const particle_result own = run_particles(at->rank % 2 ? reference_engine() : engine, &given,
                                              PARTICLES(500, .executor = at->executor));
    assert_string_equal(own.report.backend, at->rank % 2 ? "reference" : "cpu");
    assert_all_near(own.particles, whole.particles + own.first, own.count, 1e-12);
}

static void ranks_keep_the_devices_that_they_name(const target *on) {
    on_ranks(mix_back_ends, on->engine);
}

typedef struct fault {
    int64_t step;
    /** For the particles from this number on. */
    int64_t first;
    double log_density;
    int32_t cancels;
} fault;

static int32_t weigh_with_fault(void *user_data, const markov_particle_batch *batch) {
    const fault *planned = user_data;
    int32_t cancels = 0;
    for (int64_t i = 0; i < batch->count; ++i) {
        const bool strikes = batch->step == planned->step && batch->first + i >= planned->first;
        batch->log_densities[i] = strikes ? planned->log_density : -batch->particles[i * REGIMES];
        cancels |= strikes && planned->cancels;
    }
    return cancels;
}

static void fail_on_the_last_rank(const rank_place *at, void *engine) {
    const bool is_last = at->rank == at->ranks - 1;
    markov_particle_options options = PARTICLES(100, .resample_below = 1, .executor = at->executor);
    particle_problem given = regime_problem(STEPS);
    fault planned = {3, 99, NAN, 0};
    given.model.weigh = weigh_with_fault;
    given.model.user_data = &planned;
    assert_invalid(try_particles(engine, &given, options).status, "step 3", "particle 99");
    planned = (fault){STEPS - 1, 99, 0, 1};
    assert_fails(try_particles(engine, &given, options).status, MARKOV_ERROR_CANCELLED, "step 7");
    planned = (fault){2, 0, -INFINITY, 0};
    assert_fails(try_particles(engine, &given, options).status, MARKOV_ERROR_IMPOSSIBLE, "step 2");
    planned.first = 1; /* Only rank 0 has a possible particle. */
    assert_near(run_particles(engine, &given, options).effective_sizes[2], 1, 0);

    given = volatility_problem(0, is_last ? 1 : 0.5, 1, STEPS);
    assert_invalid(try_particles(engine, &given, options).status, "persistence is 1");
    given = volatility_problem(0, 0.5, 1, STEPS);
    assert_invalid(try_particles(is_last ? NULL : engine, &given, options).status,
                   "engine is NULL");
    options.progress = is_last ? cancel_at_once : NULL;
    assert_fails(try_particles(engine, &given, options).status, MARKOV_ERROR_CANCELLED, "progress");
}

static void a_failure_reaches_every_rank(const target *on) {
    on_ranks(fail_on_the_last_rank, on->engine);
}

static void differ_on_the_last_rank(const rank_place *at, void *engine) {
    const char *const subjects[] = {"observations", "model", "particles", "seed", "resample_below"};
    for (int64_t i = 0; at->ranks > 1 && i < COUNT(subjects); ++i) {
        const int64_t odd = at->rank == at->ranks - 1 ? i : -1;
        const particle_problem given = volatility_problem(odd == 1, 0.5, 1, STEPS + (odd == 0));
        const markov_particle_options options =
            PARTICLES(100 + (odd == 2), .seed = odd == 3, .resample_below = odd == 4,
                      .executor = at->executor);
        assert_invalid(try_particles(engine, &given, options).status, "differ", subjects[i]);
    }
}

static void ranks_must_give_the_same_input(const target *on) {
    on_ranks(differ_on_the_last_rank, on->engine);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, same_particles_on_any_ranks),
        TEST_ON(ONCE, a_step_makes_two_exchanges),
        TEST_ON(ONCE, ranks_may_want_different_outputs),
        TEST_ON(ONCE, ranks_keep_the_devices_that_they_name),
        TEST_ON(ONCE, a_failure_reaches_every_rank),
        TEST_ON(ONCE, ranks_must_give_the_same_input),
    };
    return RUN_TESTS(tests);
}
