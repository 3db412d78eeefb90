/* The particle filter agrees with exact filters within Monte Carlo error.
 *
 * Each estimate is nearly normal about the exact value: its bias falls as 1 / particles, and is a
 * few hundredths of its deviation here. So over 20 seeds, the error of the mean divided by its
 * standard error follows Student's t with 19 degrees of freedom, which exceeds 7 with a chance of
 * about 1e-6. A noisy filter could hide behind its own standard error, so that is bounded too.
 */
#include "support/particles.h"
#include "support/targets.h"

enum { RUNS = 20, PARTICLE_COUNT = 4000, STEPS = 12, SQUARE = MOST_SIDE * MOST_SIDE };

typedef struct exact_filter {
    double means[STEPS * MOST_SIDE];
    double covariances[STEPS * SQUARE];
    double log_likelihood;
} exact_filter;

/** The quantities are of order 1, so `inflation` / sqrt(draws) bounds a sound standard error. */
static void check_estimates(const char *name, const double *const runs[RUNS], const double *exact,
                            int64_t count, double inflation) {
    for (int64_t at = 0; at < count; ++at) {
        double mean = 0;
        double squares = 0;
        for (int run = 0; run < RUNS; ++run) {
            mean += runs[run][at] / RUNS;
        }
        for (int run = 0; run < RUNS; ++run) {
            squares += pow(runs[run][at] - mean, 2);
        }
        const double error = sqrt(squares / (RUNS - 1) / RUNS);
        assert_that(fabs(mean - exact[at]) <= 7 * error + 1e-12 &&
                        error <= inflation / sqrt(RUNS * PARTICLE_COUNT),
                    "%s[%d] is %g with standard error %g, but exactly %g", name, (int)at, mean,
                    error, exact[at]);
    }
}

static void check_filter(const target *on, const particle_problem *given, const exact_filter *exact,
                         double resample_below) {
    const double *means[RUNS];
    const double *covariances[RUNS];
    const double *scores[RUNS];
    particle_result *results = SCRATCH(particle_result, RUNS);
    for (int run = 0; run < RUNS; ++run) {
        results[run] = run_particles(
            on->engine, given,
            PARTICLES(PARTICLE_COUNT, .seed = (uint64_t)run, .resample_below = resample_below));
        assert_ran_on(on, &results[run].report);
        assert_true(results[run].summary.resamplings > 0);
        means[run] = results[run].means;
        covariances[run] = results[run].covariances;
        scores[run] = &results[run].summary.log_likelihood;
    }
    const int64_t side = given->dimensions;
    check_estimates("means", means, exact->means, STEPS * side, 5);
    check_estimates("covariances", covariances, exact->covariances, STEPS * side * side, 5);
    check_estimates("log-likelihood", scores, &exact->log_likelihood, 1, 5 * sqrt(STEPS));
}

/* ---- Kalman's filter ------------------------------------------------------------------------- */

enum { JOINT = 2 * MOST_SIDE };

/** The Gaussian of the state and then the observation. */
typedef struct joint_gaussian {
    double mean[JOINT];
    double covariance[JOINT][JOINT];
} joint_gaussian;

/** Sets the entries from `first` on to `matrix` times the state, plus noise. */
static joint_gaussian map_state(const joint_gaussian *from, int64_t side, int64_t first,
                                int64_t rows, const double *matrix, const double *noise) {
    double map[JOINT][MOST_SIDE] = {{0}};
    joint_gaussian to = {{0}, {{0}}};
    for (int64_t a = 0; a < first + rows; ++a) {
        for (int64_t i = 0; i < side; ++i) {
            map[a][i] = a < first ? a == i : matrix[(a - first) * side + i];
            to.mean[a] += map[a][i] * from->mean[i];
        }
    }
    for (int64_t a = 0; a < first + rows; ++a) {
        for (int64_t b = 0; b < first + rows; ++b) {
            to.covariance[a][b] =
                a < first || b < first ? 0 : noise[(a - first) * rows + b - first];
            for (int64_t i = 0; i < side * side; ++i) {
                to.covariance[a][b] +=
                    map[a][i / side] * from->covariance[i / side][i % side] * map[b][i % side];
            }
        }
    }
    return to;
}

/** Conditions on one entry, and returns its log-density. */
static double condition(joint_gaussian *belief, int64_t entry, double value) {
    const joint_gaussian before = *belief;
    const double variance = before.covariance[entry][entry];
    const double surprise = value - before.mean[entry];
    for (int64_t a = 0; a < JOINT; ++a) {
        const double gain = before.covariance[a][entry] / variance;
        belief->mean[a] += gain * surprise;
        for (int64_t b = 0; b < JOINT; ++b) {
            belief->covariance[a][b] -= gain * before.covariance[entry][b];
        }
    }
    return -(log(2 * M_PI * variance) + surprise * surprise / variance) / 2;
}

static exact_filter kalman_filter(const linear_system *system, const double *rows) {
    const int64_t side = system->dimensions;
    exact_filter exact = {{0}, {0}, 0};
    joint_gaussian belief = {{0}, {{0}}};
    for (int64_t i = 0; i < side * side; ++i) {
        belief.mean[i / side] = system->initial_mean[i / side];
        belief.covariance[i / side][i % side] = system->initial_covariance[i];
    }
    for (int64_t step = 0; step < STEPS; ++step) {
        belief = map_state(&belief, side, side, system->columns, system->observation,
                           system->observation_covariance);
        for (int64_t column = 0; column < system->columns; ++column) {
            const double value = rows[step * system->columns + column];
            exact.log_likelihood += isnan(value) ? 0 : condition(&belief, side + column, value);
        }
        for (int64_t i = 0; i < side * side; ++i) {
            exact.means[step * side + i / side] = belief.mean[i / side];
            exact.covariances[step * side * side + i] = belief.covariance[i / side][i % side];
        }
        belief =
            map_state(&belief, side, 0, side, system->transition, system->transition_covariance);
    }
    return exact;
}

static void check_system(const target *on, const linear_system *system, double resample_below) {
    const particle_problem given = linear_problem(system, STEPS);
    const exact_filter exact = kalman_filter(system, given.rows);
    check_filter(on, &given, &exact, resample_below);
}

static void agrees_with_kalman(const target *on) {
    check_system(on, &drifting_level, 1);
    check_system(on, &coupled_system, 0.5);
}

/** The start is known, the noise has rank 1, and the last dimension never has any. */
static void agrees_with_kalman_when_covariances_are_singular(const target *on) {
    const linear_system system = {3,
                                  1,
                                  {0.2, -0.1, 0.7},
                                  {0},
                                  {0.8, 0.1, 0.2, 0, 0.6, 0, 0, 0, 1},
                                  {0.36, 0.18, 0, 0.18, 0.09, 0, 0, 0, 0},
                                  {1, -0.5, 0.3},
                                  {0.7}};
    check_system(on, &system, 0.5);
}

/* ---- A fine grid ----------------------------------------------------------------------------- */

static double normal_density(double gap, double variance) {
    return exp(-gap * gap / variance / 2) / sqrt(2 * M_PI * variance);
}

/** The grid spans 8 stationary deviations each way, with 10 points in a deviation of the noise. */
static exact_filter grid_filter(double mean, double persistence, double deviation,
                                const double *rows) {
    enum { POINTS = 368 };
    const double stationary = deviation * deviation / (1 - persistence * persistence);
    const double gap = 16 * sqrt(stationary) / POINTS;
    double offsets[POINTS];
    double belief[POINTS] = {0};
    for (int i = 0; i < POINTS; ++i) {
        offsets[i] = (i - POINTS / 2.0) * gap;
    }
    exact_filter exact = {{0}, {0}, 0};
    for (int step = 0; step < STEPS; ++step) {
        double next[POINTS];
        double total = 0;
        for (int i = 0; i < POINTS; ++i) {
            next[i] = step == 0 ? normal_density(offsets[i], stationary) : 0;
            for (int j = 0; step > 0 && j < POINTS; ++j) {
                next[i] += belief[j] * normal_density(offsets[i] - persistence * offsets[j],
                                                      deviation * deviation);
            }
            next[i] *=
                isnan(rows[step]) ? gap : gap * normal_density(rows[step], exp(mean + offsets[i]));
            total += next[i];
        }
        double first = 0;
        double second = 0;
        for (int i = 0; i < POINTS; ++i) {
            belief[i] = next[i] / total;
            first += belief[i] * offsets[i];
            second += belief[i] * offsets[i] * offsets[i];
        }
        exact.means[step] = mean + first;
        exact.covariances[step] = second - first * first;
        exact.log_likelihood += log(total);
    }
    return exact;
}

static void volatility_agrees_with_a_grid(const target *on) {
    const particle_problem given = volatility_problem(-0.5, 0.9, 0.4, STEPS);
    given.rows[7] = 0;
    const exact_filter exact = grid_filter(-0.5, 0.9, 0.4, given.rows);
    check_filter(on, &given, &exact, 0.8);
}

/* ---- The forward filter ---------------------------------------------------------------------- */

static void callbacks_agree_with_the_forward_filter(const target *on) {
    const particle_problem given = regime_problem(STEPS);
    const double variances[REGIMES] = {1, 1, 1};
    const markov_parameter parameters[] = {
        {"initial", markov_vector(regime_initial, MARKOV_FLOAT64, REGIMES)},
        {"transitions", markov_matrix(regime_transitions, MARKOV_FLOAT64, REGIMES, REGIMES)},
        {"means", markov_vector(regime_means, MARKOV_FLOAT64, REGIMES)},
        {"covariances", markov_vector(variances, MARKOV_FLOAT64, REGIMES)}};
    const markov_model_spec spec = {.struct_size = sizeof spec,
                                    .family = "gaussian",
                                    .parameters = parameters,
                                    .parameter_count = COUNT(parameters)};
    markov_model *model = NULL;
    assert_ok(markov_model_create(reference_engine(), &spec, &model));
    SIZED(markov_observations, observations);
    observations.values = markov_vector(given.rows, MARKOV_FLOAT64, STEPS);
    exact_filter exact;
    const markov_array chances = markov_matrix(exact.means, MARKOV_FLOAT64, STEPS, REGIMES);
    assert_ok(markov_filter(scratch_model(model), &observations, NULL, &chances,
                            &exact.log_likelihood, NULL, NULL));
    for (int64_t row = 0; row < (int64_t)STEPS * REGIMES; ++row) {
        for (int64_t other = 0; other < REGIMES; ++other) {
            exact.covariances[row * REGIMES + other] =
                exact.means[row] *
                ((row % REGIMES == other) - exact.means[row - row % REGIMES + other]);
        }
    }
    check_filter(on, &given, &exact, 0.5);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, agrees_with_kalman),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, agrees_with_kalman_when_covariances_are_singular),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, volatility_agrees_with_a_grid),
        TEST_ON(CPU | FLOAT64_ONLY, callbacks_agree_with_the_forward_filter),
    };
    return RUN_TESTS(tests);
}
