/* Pseudo-residuals, against their definition and closed forms. */
#include "support/enumerate.h"
#include "support/generate.h"
#include "support/predict.h"

static const markov_residual_kind kinds[] = {MARKOV_RESIDUAL_ORDINARY, MARKOV_RESIDUAL_FORECAST};

static double normal_cdf(double z) {
    return erfc(-z / sqrt(2)) / 2;
}

/** Extended precision holds it to 150 deviations. */
static double log_normal_cdf(double z) {
    return (double)logl(erfcl(-z / sqrtl(2)) / 2);
}

/** The state probabilities of a row, given the rows that the kind allows, are those with it
 * missing. */
static void assert_definition(const problem *given, int64_t row, markov_residual_kind kind,
                              const double *residuals) {
    const hmm *model = &given->model;
    const int64_t columns = column_count(model);
    const problem rest =
        cut_or_padded(given, kind == MARKOV_RESIDUAL_FORECAST ? row + 1 : given->rows);
    for (int64_t column = 0; column < columns; ++column)
        rest.values[row * columns + column] = NAN;
    const outcome right = given->rows < 8 ? enumerate_paths(&rest).of[SMOOTH]
                                          : run_job(SMOOTH, reference_engine(), &rest);
    for (int64_t column = 0; column < columns; ++column) {
        const double value = given->values[row * columns + column];
        const double before = is_gaussian(model->family) ? value : value - 1;
        double level = isnan(value) ? NAN : 0;
        for (int64_t state = 0; state < model->states && !isnan(value); ++state)
            level += right.output[row * model->states + state] / 2 *
                     (marginal_cdf(model, state, column, before) +
                      marginal_cdf(model, state, column, value));
        assert_near(normal_cdf(residuals[row * columns + column]), level, 1e-9);
    }
}

static void check_random_problems(const target *on, int64_t rows, int64_t stride) {
    int64_t on_host = 0, on_back_end = 0;
    for (emission_family family = 0; family <= CATEGORICAL; ++family)
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics)
            for (int64_t i = 0; i < COUNT(kinds) && (!on->compiles_slowly || family == POISSON);
                 ++i) {
                const recipe from = {family, dynamics, .states = 3, .seed = 2, .missing = true};
                const problem given = random_problem(from, &rows, 1);
                SIZED(markov_report, report);
                const double *found = residuals_of(create_model(on->engine, &given.model),
                                                   observations_of(&given), kinds[i], &report);
                assert_ran_on(on, &report);
                assert_int_equal(report.precision, MARKOV_PRECISION_FLOAT64);
                ++*(report.wide_range_lanes > 0 ? &on_host : &on_back_end);
                for (int64_t row = 0; row < rows; row += stride)
                    assert_definition(&given, row, kinds[i], found);
                release_scratch();
            }
    assert_true(on_host > 0 && on_back_end > 0);
}

static void equals_enumeration(const target *on) {
    check_random_problems(on, 5, 1);
}

static void equals_the_reference_across_chunks(const target *on) {
    force_number(on, "chunk_length", 64);
    check_random_problems(on, 400, 133);
}

static void batches_with_empty_and_impossible_sequences(const target *on) {
    const problem given =
        random_problem((recipe){POISSON, STICKY, .states = 3}, LENGTHS(0, 2048, 0, 3000, 1, 0));
    const markov_model *model = create_model(on->engine, &given.model);
    const double *all =
        residuals_of(model, observations_of(&given), MARKOV_RESIDUAL_ORDINARY, NULL);
    for (int64_t i = 0, row = 0; i < given.sequences; row += given.lengths[i++])
        assert_all_near(all + 2 * row,
                        residuals_of(model, rows_of(given.values + 2 * row, given.lengths[i], 2),
                                     MARKOV_RESIDUAL_ORDINARY, NULL),
                        2 * given.lengths[i], 1e-9);

    model = written_model(on->engine, "poisson", MIXING "'rates': [0, 0]");
    markov_observations batch = rows_of(REALS(0, 1, 0), 3, 1);
    batch.lengths = (const int64_t[]){2, 1};
    batch.sequences = 2;
    const markov_array output = markov_vector(REALS(7, 7, 7), MARKOV_FLOAT64, 3);
    assert_fails(markov_residuals(model, &batch, 0, NULL, &output, NULL, NULL, NULL),
                 MARKOV_ERROR_IMPOSSIBLE, "sequence 0", "step 1");
    assert_all_near(output.data, REALS(NAN, NAN, 0), 3, 1e-15);
}

static void a_gaussian_gives_its_deviations_however_far(const target *on) {
    const markov_model *model =
        written_model(on->engine, "gaussian", ONE_STATE "'means': [5], 'covariances': [4]");
    const double distances[] = {0,  .001, 1,  2.4, 6,   9,   29,  31,   35,
                                36, 37,   38, 39,  100, 1e4, 1e9, 1e100};
    for (int64_t i = 0; i < 2 * COUNT(distances); ++i) {
        const double z = i % 2 ? distances[i / 2] : -distances[i / 2];
        assert_near(
            *residuals_of(model, rows_of(REALS(5 + 2 * z), 1, 1), MARKOV_RESIDUAL_FORECAST, NULL),
            z, 1e-11 * fmax(1, fabs(z)));
    }
}

static double log_poisson_middle(double rate, int count, int direction) {
    long double total = 0;
    for (int k = count; k >= 0 && k < count + 1000; k += direction)
        total += expl(k * logl(rate) - rate - lgammal(k + 1)) / (k == count ? 2 : 1);
    return (double)logl(total);
}

static void far_tails_of_other_families(const target *on) {
    const char *t = ONE_STATE "'locations': [0], 'scales': [1], 'degrees_of_freedom': [2]";
    const char *gamma = ONE_STATE "'shapes': [5], 'scales': [1]";
    const char *geometric = ONE_STATE "'means': [999], 'dispersions': [1]";
    const struct {
        const char *family;
        const char *parameters;
        double value;
        /** -1 for the lower tail. */
        double side;
        double log_tail;
    } cases[] = {
        {"poisson", ONE_STATE "'rates': [5]", 60, 1, log_poisson_middle(5, 60, 1)},
        {"poisson", ONE_STATE "'rates': [5]", 500, 1, log_poisson_middle(5, 500, 1)},
        {"poisson", ONE_STATE "'rates': [2000]", 0, -1, -2000 - M_LN2},
        {"poisson", ONE_STATE "'rates': [2000]", 300, -1, log_poisson_middle(2000, 300, -1)},
        {"negative_binomial", geometric, 1e6, 1, 1e6 * log1p(-.001) + log(.9995)},
        {"bernoulli", ONE_STATE "'probabilities': [1e-300]", 1, 1, log(5e-301)},
        {"categorical", ONE_STATE "'probabilities': [[1, 1e-300]]", 1, 1, log(5e-301)},
        {"exponential", ONE_STATE "'rates': [2]", 1000, 1, -2000},
        {"exponential", ONE_STATE "'rates': [2]", 1e-20, -1, log(2e-20)},
        {"gamma", gamma, 1e-70, -1, 5 * log(1e-70) - log(120)},
        {"gamma", gamma, 1000, 1, log(1 + 1e3 + 1e6 / 2 + 1e9 / 6 + 1e12 / 24) - 1000},
        {"zero_inflated_gamma",
         ONE_STATE "'shapes': [1], 'scales': [1], 'zero_probabilities': [0.2]", 0, -1, log(.1)},
        {"log_normal", ONE_STATE "'log_means': [0], 'log_variances': [1]", exp(-50), -1,
         log_normal_cdf(-50)},
        {"student_t", t, -1e9, -1, log(5e-19)},
        {"student_t", ONE_STATE "'locations': [0], 'scales': [1], 'degrees_of_freedom': [4]", 1e75,
         1, log(3e-300)},
        {"von_mises", ONE_STATE "'means': [0], 'concentrations': [0]", -1.5 * M_PI, 1, log(.25)},
        {"gaussian_mixture",
         ONE_STATE "'weights': [[0.9, 0.1]], 'means': [[0, 0]], 'covariances': [[1, 4]]", 100, 1,
         log(.1) + log_normal_cdf(-50)},
    };
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const markov_model *model = written_model(on->engine, cases[i].family, cases[i].parameters);
        const double z =
            *residuals_of(model, rows_of(&cases[i].value, 1, 1), MARKOV_RESIDUAL_ORDINARY, NULL);
        assert_near(log_normal_cdf(-cases[i].side * z), cases[i].log_tail, 1e-6);
    }
}

/* An outlier makes state 1 certain, and yet it must not count towards its own weights. */
static void an_outlier_does_not_vouch_for_itself(const target *on) {
    const markov_model *model =
        written_model(on->engine, "gaussian", MIXING "'means': [0, 0], 'covariances': [1, 4]");
    const double *found =
        residuals_of(model, rows_of(REALS(120, NAN), 2, 1), MARKOV_RESIDUAL_ORDINARY, NULL);
    assert_near(log_normal_cdf(-found[0]), log(.4) + log_normal_cdf(-60), 1e-8);
}

/* Each of the first and last rows favours its state by e^1250, and the chain never moves. */
static void states_far_behind_keep_their_weight(const target *on) {
    const markov_model *model =
        written_model(on->engine, "gaussian", STAYING "'means': [0, 50], 'covariances': [1, 1]");
    const markov_observations values = rows_of(REALS(0, 100, 50), 3, 1);
    const double *found = residuals_of(model, values, MARKOV_RESIDUAL_FORECAST, NULL);
    assert_near(log_normal_cdf(-found[1]), -1250 + log_normal_cdf(-50), 1e-8);
    found = residuals_of(model, values, MARKOV_RESIDUAL_ORDINARY, NULL);
    assert_near(log_normal_cdf(-found[1]), log(.5) + log_normal_cdf(-50), 1e-8);
}

static void regression(const target *on) {
    const markov_model *model = written_model(
        on->engine, "regression",
        ONE_STATE
        "'intercepts': [1], 'coefficients': [[2]], 'lag_coefficients': [[0.5]], 'variances': [4]");
    const markov_observations values = rows_of(REALS(4, 0, 8, 1, 205, 0, 1, NAN), 4, 2);
    assert_all_near(residuals_of(model, values, MARKOV_RESIDUAL_FORECAST, NULL),
                    REALS(NAN, NAN, 1.5, NAN, 100, NAN, NAN, NAN), 8, 1e-9);
    const markov_array output = markov_matrix(SCRATCH(double, 8), MARKOV_FLOAT64, 4, 2);
    assert_fails(
        markov_residuals(model, &values, MARKOV_RESIDUAL_ORDINARY, NULL, &output, NULL, NULL, NULL),
        MARKOV_ERROR_UNSUPPORTED, "autoregression", "forecast");
}

/** Of three values of 1/2, in a model with means of 0 and 1, given the weights of state 0. */
static void assert_weights(const markov_model *model, markov_observations values,
                           markov_residual_kind kind, const double *weights) {
    const double *found = residuals_of(model, values, kind, NULL);
    for (int64_t row = 0; row < 3; ++row)
        assert_near(normal_cdf(found[row]),
                    weights[row] * normal_cdf(.5) + (1 - weights[row]) * normal_cdf(-.5), 1e-12);
}

/* The values say nothing of the state, so the weights come from the chain and the last label. */
static void known_states_and_other_transitions(const target *on) {
#define HALVES "'initial': [0.6, 0.4], 'means': [0, 1], 'covariances': [1, 1], 'transitions': "
    const markov_array states = markov_vector(REALS(-1, -1, 1), MARKOV_FLOAT64, 3);
    const markov_array choices = markov_vector(REALS(0, 1, 0), MARKOV_FLOAT64, 3);
    markov_observations values = rows_of(REALS(.5, .5, .5), 3, 1);
    values.labels = &states;
    const markov_model *model = written_model(
        on->engine, "gaussian",
        HALVES "[0.9, 0.1, 1], 'transition_starts': [0, 2, 3], 'transition_targets': [0, 1, 0]");
    assert_weights(model, values, MARKOV_RESIDUAL_FORECAST, REALS(.6, .94, 0));
    assert_weights(model, values, MARKOV_RESIDUAL_ORDINARY, REALS(.54 / .94, 1, 0));

    values.covariates = &choices;
    model = written_model(on->engine, "gaussian",
                          HALVES "[[[0.9, 0.1], [0.3, 0.7]], [[0.2, 0.8], [0.5, 0.5]]]");
    assert_weights(model, values, MARKOV_RESIDUAL_FORECAST, REALS(.6, .32, 0));
    assert_weights(model, values, MARKOV_RESIDUAL_ORDINARY, REALS(.348 / .508, .032 / .508, 0));
}

static void bad_calls(const target *on) {
    const markov_observations values = rows_of(REALS(1, 1), 1, 2);
    const markov_array output = markov_vector(REALS(7, 7), MARKOV_FLOAT64, 2);
    const markov_model *model =
        written_model(on->engine, "likelihood", STAYING "'initial': [1, 0]");
    assert_fails(markov_residuals(model, &values, 0, NULL, &output, NULL, NULL, NULL),
                 MARKOV_ERROR_UNSUPPORTED, "likelihood family", "pseudo-residuals");
    model = written_model(on->engine, "poisson", ONE_STATE "'rates': [[1, 2]]");
    assert_invalid(markov_residuals(model, &values, 2, NULL, &output, NULL, NULL, NULL),
                   "kind is 2");
    assert_invalid(markov_residuals(model, &values, 0, NULL, NULL, NULL, NULL, NULL),
                   "residuals is NULL");
    assert_invalid(markov_residuals(model, &values, 0, NULL, &values.values, NULL, NULL, NULL),
                   "overlaps");
    assert_all_near(output.data, REALS(7, 7), 2, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, equals_enumeration),
        TEST_ON(FAST_TARGETS | BEST_INSTRUCTION_SET | FLOAT64_ONLY,
                equals_the_reference_across_chunks),
        TEST_ON(ONCE, batches_with_empty_and_impossible_sequences),
        TEST_ON(ONCE, a_gaussian_gives_its_deviations_however_far),
        TEST_ON(ONCE, far_tails_of_other_families),
        TEST_ON(ONCE | REFERENCE, an_outlier_does_not_vouch_for_itself),
        TEST_ON(ONCE | REFERENCE, states_far_behind_keep_their_weight),
        TEST_ON(ONCE, regression),
        TEST_ON(ONCE, known_states_and_other_transitions),
        TEST_ON(ONCE, bad_calls),
    };
    return RUN_TESTS(tests);
}
