/* The particle filter's exact properties, and its back ends against the reference. */
#include "support/particles.h"
#include "support/targets.h"

enum { STEPS = 8 };
static const uint64_t wide_seed = 0xFEDCBA9876543210U;

static void assert_alike(const particle_problem *given, const particle_result *actual,
                         const particle_result *expected, double tolerance) {
    const int64_t side = given->dimensions;
    assert_int_equal(actual->summary.resamplings, expected->summary.resamplings);
    assert_all_near(actual->particles, expected->particles, expected->count * side, tolerance);
    assert_all_near(actual->log_weights, expected->log_weights, expected->count, 1e3 * tolerance);
    assert_all_near(actual->means, expected->means, given->steps * side, 10 * tolerance);
    assert_all_near(actual->covariances, expected->covariances, given->steps * side * side,
                    10 * tolerance);
    assert_all_near(actual->effective_sizes, expected->effective_sizes, given->steps,
                    1e6 * tolerance);
    assert_near(actual->summary.log_likelihood, expected->summary.log_likelihood, 10 * tolerance);
}

/** Rounding changes the copies only if it changes a quantum and that moves a tooth of the comb. */
static void agrees_with_the_reference(const target *on) {
    const particle_problem problems[] = {volatility_problem(0.5, 0.8, 0.4, STEPS),
                                         linear_problem(&drifting_level, STEPS),
                                         linear_problem(&coupled_system, STEPS)};
    const int64_t counts[] = {1, 2, 33, 480, 1921, 5000};
    for (int64_t i = 0; i < 2 * COUNT(problems) * COUNT(counts); ++i) {
        const particle_problem *given = &problems[i / 2 % COUNT(problems)];
        const markov_particle_options options = PARTICLES(
            counts[i / 2 / COUNT(problems)], .seed = wide_seed, .resample_below = i % 2 ? 1 : -1);
        describe_case("case %d, of %d particles", (int)i, (int)options.particles);
        const particle_result actual = run_particles(on->engine, given, options);
        const particle_result expected = run_particles(reference_engine(), given, options);
        assert_ran_on(on, &actual.report);
        assert_int_equal(actual.report.precision, MARKOV_PRECISION_FLOAT64);
        assert_int_equal(actual.summary.resamplings, i % 2 ? STEPS - 1 : 0);
        assert_alike(given, &actual, &expected, 1e-13);
    }
}

static void threads_change_no_bit(const target *on) {
    const particle_problem problems[] = {volatility_problem(0, 0.9, 0.5, STEPS),
                                         linear_problem(&coupled_system, STEPS),
                                         regime_problem(STEPS)};
    markov_engine *one = scratch_engine(new_engine(on, 1));
    markov_engine *five = scratch_engine(new_engine(on, 5));
    for (int64_t i = 0; i < COUNT(problems); ++i) {
        const markov_particle_options options = PARTICLES(20011, .resample_below = 0.8);
        const particle_result alone = run_particles(one, &problems[i], options);
        const particle_result shared = run_particles(five, &problems[i], options);
        assert_true(alone.summary.resamplings > 0);
        assert_alike(&problems[i], &shared, &alone, 0);
    }
}

/** Particles that stand still show each one's copies: its expected number, rounded either way. */
static void resampling_is_systematic(const target *on) {
    enum { MANY = 6000 };
    const double noises[] = {10, 0.1, 1e-5};
    for (int64_t i = 0; i < COUNT(noises); ++i) {
        const linear_system still = {1, 1, {0}, {1}, {1}, {0}, {1}, {noises[i]}};
        particle_problem given = linear_problem(&still, 2);
        given.rows[1] = NAN;
        const markov_particle_options options = PARTICLES(MANY, .resample_below = 1);
        const particle_result after = run_particles(on->engine, &given, options);
        given.steps = 1;
        const particle_result before = run_particles(on->engine, &given, options);
        int64_t made = 0;
        for (int64_t parent = 0; parent < MANY; ++parent) {
            const int64_t first = made;
            while (made < MANY && after.particles[made] == before.particles[parent]) {
                ++made;
            }
            assert_near((double)(made - first), MANY * exp(before.log_weights[parent]), 1);
            assert_near(after.log_weights[parent], -log(MANY), 1e-12);
        }
        assert_int_equal(made, MANY);
        assert_near(after.effective_sizes[1], MANY, 0);
        assert_near(after.summary.log_likelihood, before.summary.log_likelihood, 1e-12);
    }
}

/** So many have fewer bits for a weight. Resampling adds less error than independent draws. */
static void millions_of_particles_resample_too(const target *on) {
    enum { MANY = 4200000 };
    const linear_system still = {1, 1, {0}, {1}, {1}, {0}, {1}, {1}};
    const particle_problem given = linear_problem(&still, 2);
    given.rows[0] = 1;
    given.rows[1] = NAN;
    const particle_result result =
        run_particles(on->engine, &given, PARTICLES(MANY, .resample_below = 1));
    const double five_errors = 5 / sqrt(MANY);
    assert_near(result.effective_sizes[0] / MANY, sqrt(0.75) * exp(-1 / 6.0), five_errors);
    assert_near(result.effective_sizes[1], MANY, 0);
    assert_near(result.means[1], 0.5, five_errors);
    assert_near(result.covariances[1], 0.5, five_errors);
}

static void resamples_when_the_effective_size_falls(const target *on) {
    const particle_problem given = linear_problem(&drifting_level, 30);
    const particle_result result = run_particles(on->engine, &given, PARTICLES(1000));
    int64_t falls = 0;
    double least = INFINITY;
    for (int64_t step = 0; step < given.steps; ++step) {
        falls += step + 1 < given.steps && result.effective_sizes[step] <= 500;
        least = fmin(least, result.effective_sizes[step]);
    }
    assert_true(falls > 0 && falls < given.steps - 1);
    assert_int_equal(result.summary.resamplings, falls);
    assert_near(result.summary.least_effective_size, least, 0);
}

/** Raw second moments would leave nothing of a variance of 1 at a level of 1e9. */
static void moments_are_those_of_the_particles_at_any_level(const target *on) {
    enum { MANY = 3000 };
    const double level = 1e9;
    const linear_system high = {1, 1, {level}, {1}, {1}, {1}, {1}, {1}};
    const particle_problem given = linear_problem(&high, 2);
    given.rows[0] += level;
    given.rows[1] += level;
    const particle_result result = run_particles(on->engine, &given, PARTICLES(MANY));
    double sums[3] = {0};
    double squared_weights = 0;
    for (int64_t i = 0; i < MANY; ++i) {
        for (int power = 0; power < 3; ++power) {
            sums[power] += exp(result.log_weights[i]) * pow(result.particles[i] - level, power);
        }
        squared_weights += exp(2 * result.log_weights[i]);
    }
    assert_near(sums[0], 1, 1e-12);
    assert_near(result.means[1], level + sums[1], 2e-7);
    assert_near(result.covariances[1], sums[2] - sums[1] * sums[1], 1e-12);
    assert_near(result.effective_sizes[1] * squared_weights, 1, 1e-8);
}

static void an_outlier_leaves_the_nearest_particle(const target *on) {
    enum { MANY = 1000 };
    const linear_system walk = {1, 1, {0}, {1}, {0.5}, {1}, {1}, {1}};
    particle_problem given = linear_problem(&walk, 30);
    given.rows[0] = 1e6;
    const particle_result whole = run_particles(on->engine, &given, PARTICLES(MANY));
    assert_true(whole.effective_sizes[29] > MANY / 10.0 && isfinite(whole.summary.log_likelihood));
    given.steps = 1;
    const particle_result first = run_particles(on->engine, &given, PARTICLES(MANY));
    double nearest = -INFINITY;
    for (int64_t i = 0; i < MANY; ++i) {
        nearest = fmax(nearest, first.particles[i]);
    }
    assert_near(whole.means[0], nearest, 0);
    assert_near(whole.covariances[0], 0, 0);
    assert_near(whole.summary.least_effective_size, 1, 0);
    assert_near(first.summary.log_likelihood,
                -(log(2 * M_PI) + pow(1e6 - nearest, 2)) / 2 - log(MANY), 1e-3);
}

static void constant_volatility_has_a_closed_form(const target *on) {
    const double returns[] = {0.3, 0, -1e6, 1e-200, NAN, 2};
    const particle_problem given = volatility_problem(0.5, 0.5, 0, COUNT(returns));
    for (int64_t step = 0; step < given.steps; ++step) {
        const double y = given.rows[0] = returns[step];
        particle_problem single = given;
        single.steps = 1;
        const double expected = isnan(y) ? 0 : -(log(2 * M_PI) + 0.5 + y * y / exp(0.5)) / 2;
        const particle_result result = run_particles(on->engine, &single, PARTICLES(100));
        assert_near(result.summary.log_likelihood, expected, 1e-13 * fabs(expected));
        assert_near(result.effective_sizes[0], 100, 0);
    }
}

/** A random walk, which cancels the call unless its batches come in order. */
static int32_t walk(void *user_data, const markov_particle_batch *batch) {
    int64_t *next = user_data;
    *next = batch->first == 0 ? 0 : *next;
    for (int64_t i = 0; i < batch->count * MOST_SIDE; ++i) {
        batch->particles[i] = batch->normals[i] + (batch->step == 0 ? 0 : batch->particles[i]);
    }
    const bool is_in_order = batch->first == *next;
    *next += batch->count;
    return !is_in_order;
}

static int32_t weigh_walk(void *user_data, const markov_particle_batch *batch) {
    (void)user_data;
    for (int64_t i = 0; i < batch->count; ++i) {
        const double gap = batch->observation[0] - batch->particles[i * MOST_SIDE];
        batch->log_densities[i] = -(log(2 * M_PI) + gap * gap) / 2;
    }
    return 0;
}

/** There are more particles than one batch holds. */
static void callbacks_get_the_draws_of_the_built_in_models(const target *on) {
    const linear_system system = {3,
                                  1,
                                  {0},
                                  {1, 0, 0, 0, 1, 0, 0, 0, 1},
                                  {1, 0, 0, 0, 1, 0, 0, 0, 1},
                                  {1, 0, 0, 0, 1, 0, 0, 0, 1},
                                  {1, 0, 0},
                                  {1}};
    particle_problem given = linear_problem(&system, 5);
    const markov_particle_options options = PARTICLES(70001, .seed = wide_seed);
    const particle_result expected = run_particles(reference_engine(), &given, options);
    int64_t next = 0;
    given.model = (markov_particle_model){.struct_size = sizeof given.model,
                                          .dimensions = MOST_SIDE,
                                          .normals = MOST_SIDE,
                                          .initialise = walk,
                                          .propagate = walk,
                                          .weigh = weigh_walk,
                                          .user_data = &next};
    const particle_result actual = run_particles(on->engine, &given, options);
    assert_string_equal(actual.report.backend, "cpu");
    assert_true(actual.summary.resamplings > 0);
    assert_alike(&given, &actual, &expected, 1e-12);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS, agrees_with_the_reference),
        TEST_ON(CPU | FLOAT64_ONLY, threads_change_no_bit),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, resampling_is_systematic),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY | BEST_INSTRUCTION_SET,
                millions_of_particles_resample_too),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, resamples_when_the_effective_size_falls),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, moments_are_those_of_the_particles_at_any_level),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, an_outlier_leaves_the_nearest_particle),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, constant_volatility_has_a_closed_form),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, callbacks_get_the_draws_of_the_built_in_models),
    };
    return RUN_TESTS(tests);
}
