/* Standard errors against closed forms, and the choice of the number of states. */
#include "support/fitting.h"
#include "support/generate.h"
#include "support/random.h"
#include "support/replies.h"
#include "support/sparse.h"
#include "support/varying.h"

enum { MOST_ENTRIES = 32 };

#define ERROR_OPTIONS(...)                                                                         \
    ((markov_standard_error_options){.struct_size = sizeof(markov_standard_error_options),         \
                                     __VA_ARGS__})

typedef struct assessment {
    double errors[MOST_ENTRIES];
    int32_t estimates[MOST_ENTRIES];
    markov_standard_error_report report;
} assessment;

static markov_status try_assess(const markov_model *model, markov_observations observations,
                                markov_standard_error_options options, assessment *result) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    int64_t entries = 0;
    for (int64_t index = 0; index < info.parameter_count; ++index) {
        const markov_array *values = &info.parameters[index].values;
        int64_t size = 1;
        for (int32_t axis = 0; axis < values->rank; ++axis) {
            size *= values->shape[axis];
        }
        entries += size;
    }
    *result = (assessment){.report.struct_size = sizeof result->report};
    const markov_array errors = markov_vector(result->errors, MARKOV_FLOAT64, entries);
    const markov_array estimates = markov_vector(result->estimates, MARKOV_INT32, entries);
    return markov_standard_errors(model, &observations, &options, &errors, &estimates,
                                  &result->report, NULL);
}

static assessment assess(const target *on, const problem *given,
                         markov_standard_error_options options) {
    assessment result;
    assert_ok(try_assess(create_model(on->engine, &given->model), observations_of(given), options,
                         &result));
    return result;
}

/** An expected 0, NaN or infinity also stands for the estimate that goes with it. */
static void assert_errors(const assessment *actual, const double *expected, int64_t count) {
    int64_t on_boundary = 0;
    int64_t undetermined = 0;
    for (int64_t entry = 0; entry < count; ++entry) {
        const double error = expected[entry];
        const markov_entry_kind estimate = isnan(error)   ? MARKOV_ENTRY_BOUNDARY
                                           : isinf(error) ? MARKOV_ENTRY_UNDETERMINED
                                           : error == 0   ? MARKOV_ENTRY_FIXED
                                                          : MARKOV_ENTRY_REGULAR;
        assert_that(actual->estimates[entry] == (int32_t)estimate &&
                        is_near(actual->errors[entry], error, isfinite(error) ? 1e-3 * error : 0),
                    "entry %d has estimate %d and error %g, not %g", (int)entry,
                    actual->estimates[entry], actual->errors[entry], error);
        on_boundary += isnan(error) != 0;
        undetermined += isinf(error) != 0;
    }
    assert_int_equal(actual->report.boundary_entries, on_boundary);
    assert_int_equal(actual->report.undetermined_entries, undetermined);
}

/** Four points, repeated, whose mean and covariance are exactly those of the one state. */
static void check_one_gaussian(const target *on, double unit, double offset, double correlation) {
    const int64_t rows = 200;
    describe_case("unit %g, offset %g, correlation %g", unit, offset, correlation);
    const problem given = {
        .model = blank_hmm(GAUSSIAN_FULL, 1, 2), .values = SCRATCH(double, 2 * rows), .rows = rows};
    for (int64_t row = 0; row < rows; ++row) {
        const double first = row % 2 ? 1 : -1;
        const double second = row / 2 % 2 ? 1 : -1;
        given.values[2 * row] = offset + unit * first;
        given.values[2 * row + 1] =
            3 * (correlation * first + sqrt(1 - correlation * correlation) * second);
    }
    const double shared = 3 * unit * correlation;
    given.model.initial[0] = given.model.transitions[0] = 1;
    given.model.emissions[0] = offset;
    memcpy(given.model.covariances, REALS(unit * unit, shared, shared, 9), 4 * sizeof(double));

    const assessment result = assess(on, &given, ERROR_OPTIONS(.fixed = NULL));
    const double root = sqrt((double)rows);
    const double of_shared = hypot(3 * unit, shared) / root;
    assert_errors(&result,
                  REALS(0, 0, unit / root, 3 / root, M_SQRT2 * unit * unit / root, of_shared,
                        of_shared, M_SQRT2 * 9 / root),
                  8);
    assert_near(result.report.distance_to_maximum, 0, 1e-2);
}

static void a_gaussian_in_any_units(const target *on) {
    check_one_gaussian(on, 1, 0, 0);
    check_one_gaussian(on, 1e-100, 0, 0.5);
    check_one_gaussian(on, 1e100, 3e100, -0.5);
    check_one_gaussian(on, 1, 1e12, 0.5);
    check_one_gaussian(on, 1, 5, 0.9999);
}

/** From state 0 it stays 6 times and leaves 3; from 1 it stays 4 times and leaves 2. */
static problem visible_chain(void) {
    static double values[] = {0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0, 1};
    const problem given = {
        .model = blank_hmm(CATEGORICAL, 2, 2), .values = values, .rows = COUNT(values)};
    given.model.initial[0] = given.model.emissions[0] = given.model.emissions[3] = 1;
    memcpy(given.model.transitions, REALS(6. / 9, 3. / 9, 2. / 6, 4. / 6), 4 * sizeof(double));
    return given;
}

static void a_visible_chain_has_binomial_errors(const target *on) {
    const problem given = visible_chain();
    const double first = sqrt(2. / 9 / 9);
    const double second = sqrt(2. / 9 / 6);
    assessment result = assess(on, &given, ERROR_OPTIONS(.fixed = NULL));
    assert_errors(&result, REALS(NAN, NAN, first, first, second, second, NAN, NAN, NAN, NAN), 10);
    assert_near(result.report.log_likelihood, 10 * log(2. / 3) + 5 * log(1. / 3), 1e-12);

    given.model.initial[0] = given.model.initial[1] = 0.5;
    result = assess(on, &given,
                    ERROR_OPTIONS(.fixed = "probabilities", .initial = MARKOV_INITIAL_UNIFORM));
    assert_errors(&result, REALS(0, 0, first, first, second, second, 0, 0, 0, 0), 10);

    // At 1/2 the first row's slope is 6, and its curvature 36.
    given.model.transitions[0] = given.model.transitions[1] = 0.5;
    result = assess(on, &given, ERROR_OPTIONS(.fixed = "initial,probabilities"));
    assert_near(result.report.distance_to_maximum, 1, 1e-3);
}

/** Labels make the chain visible. The second state is never left, and has no entry for leaving. */
static void sparse_transitions_and_labels(const target *on) {
    problem given = {.model = blank_hmm(POISSON, 2, 1),
                     .values = REALS(1, 2, 3, 2, 7, 9),
                     .rows = 6,
                     .labels = REALS(0, 0, 0, 0, 1, 1)};
    given.model.initial = REALS(1, 0);
    given.model.transitions = REALS(0.75, 0.25, 0, 1);
    given.model.emissions = REALS(2, 8);
    assessment result;
    assert_ok(try_assess(create_sparse_model(on->engine, &given.model), observations_of(&given),
                         ERROR_OPTIONS(.fixed = "initial"), &result));
    const double row = sqrt(0.75 * 0.25 / 4);
    assert_errors(&result, REALS(0, 0, row, row, 0, sqrt(0.5), 2, 0, 0, 0, 0, 0, 0), 13);
}

/** With p and q the chances of leaving, the start adds log q - log(p + q). */
static void a_stationary_start_enters_the_information(const target *on) {
    problem given = visible_chain();
    given.model = fit_onwards(on->engine, &given,
                              FIT_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY, .tolerance = 1e-13))
                      .model;
    const double p = given.model.transitions[1];
    const double q = given.model.transitions[2];
    const double both = -1 / pow(p + q, 2);
    const double pp = 6 / pow(1 - p, 2) + 3 / (p * p) + both;
    const double qq = 4 / pow(1 - q, 2) + 3 / (q * q) + both;
    const double determinant = pp * qq - both * both;
    const double of_p = sqrt(qq / determinant);
    const double of_q = sqrt(pp / determinant);
    const double of_start =
        -both * sqrt((q * q * qq + 2 * p * q * both + p * p * pp) / determinant);
    const assessment result = assess(
        on, &given, ERROR_OPTIONS(.fixed = "probabilities", .initial = MARKOV_INITIAL_STATIONARY));
    assert_errors(&result, REALS(of_start, of_start, of_p, of_p, of_q, of_q, 0, 0, 0, 0), 10);
}

/**
 * Each sequence is one toss of a hidden coin. Heads has probability w a + (1 - w) b, so any one of
 * the three has the binomial error over its derivative, and no two can be told apart.
 */
static void hidden_coins(const target *on) {
    enum { TOSSES = 100 };
    int64_t *lengths = SCRATCH(int64_t, TOSSES);
    problem given = {.model = blank_hmm(CATEGORICAL, 2, 2),
                     .values = SCRATCH(double, TOSSES),
                     .rows = TOSSES,
                     .lengths = lengths,
                     .sequences = TOSSES};
    for (int64_t row = 0; row < TOSSES; ++row) {
        lengths[row] = 1;
        given.values[row] = row < 35;
    }
    given.model.initial = REALS(0.75, 0.25);
    given.model.transitions = REALS(0.5, 0.5, 0.5, 0.5);
    given.model.emissions = REALS(0.8, 0.2, 0.2, 0.8);
    const double error = sqrt(0.35 * 0.65 / TOSSES) / 0.6;
    const double no = INFINITY;
    assessment result = assess(on, &given, ERROR_OPTIONS(.fixed = "probabilities"));
    assert_errors(&result, REALS(error, error, no, no, no, no, 0, 0, 0, 0), 10);
    result = assess(on, &given, ERROR_OPTIONS(.fixed = "initial,transitions"));
    assert_errors(&result, REALS(0, 0, 0, 0, 0, 0, no, no, no, no), 10);
    result = assess(on, &given, ERROR_OPTIONS(.fixed = "transitions"));
    assert_errors(&result, REALS(no, no, 0, 0, 0, 0, no, no, no, no), 10);
}

/**
 * States that lie 100 apart are as good as visible. With a covariate of two values, a logit's slope
 * is then a log odds ratio, and the second state's is undetermined, since it is never left.
 */
static void a_logit_has_the_errors_of_a_contingency_table(const target *on) {
    enum { PAIRS = 20 };
    int64_t *lengths = SCRATCH(int64_t, PAIRS);
    for (int64_t pair = 0; pair < PAIRS; ++pair) {
        lengths[pair] = 2;
    }
    varying given = random_varying((varying_recipe){.states = 2, .covariates = 1, .spacing = 100},
                                   lengths, PAIRS);
    // At 0 it stays 6 times and leaves 2, and at 1000 it stays 4 times and leaves 8.
    for (int64_t pair = 0; pair < PAIRS; ++pair) {
        given.inputs[2 * pair + 1] = pair < 8 ? 0 : 1000;
        given.values[2 * pair] = 0;
        given.values[2 * pair + 1] = pair >= 6 && pair < 16 ? 100 : 0;
    }
    given.initial = REALS(1, 0);
    given.transitions = REALS(0.75, 0.25, 0.5, 0.5);
    given.slopes = REALS(0, log(6) / 1000, 0, 0);
    given.centres = REALS(0);
    assessment result;
    assert_ok(try_assess(varying_model(on->engine, &given), varying_observations(&given),
                         ERROR_OPTIONS(.fixed = "initial,means,covariances"), &result));
    const double row = sqrt(0.75 * 0.25 / 8);
    const double slope = sqrt(1. / 6 + 1. / 2 + 1. / 4 + 1. / 8) / 1000;
    const double no = INFINITY;
    assert_errors(&result, REALS(0, 0, row, row, no, no, 0, 0, 0, 0, 0, slope, no, 0, 0), 15);
}

static void an_unused_state_leaves_the_others_their_errors(const target *on) {
    problem given = {.model = blank_hmm(GAUSSIAN_DIAG, 2, 1),
                     .values = REALS(1, 3, 1, 3, 1, 3, 1, 3),
                     .rows = 8};
    given.model.initial = REALS(1, 1e-12);
    given.model.transitions = REALS(1, 1e-12, 0.5, 0.5);
    given.model.emissions = REALS(2, 100);
    given.model.covariances = REALS(1, 1);
    const assessment result = assess(on, &given, ERROR_OPTIONS(.fixed = NULL));
    const double no = INFINITY;
    assert_errors(&result, REALS(NAN, NAN, NAN, NAN, no, no, sqrt(1. / 8), no, 0.5, no), 10);
}

static void errors_that_cannot_be_had_are_refused(const target *on) {
    problem given = visible_chain();
    const markov_model *model = create_model(on->engine, &given.model);
    assessment result;
    assert_invalid(
        try_assess(model, observations_of(&given), ERROR_OPTIONS(.fixed = "means"), &result),
        "means");
    assert_invalid(try_assess(model, observations_of(&given),
                              ERROR_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY), &result),
                   "stationary", "initial[0] is 1");
    given.values = REALS(1);
    given.rows = 1;
    assert_fails(try_assess(model, observations_of(&given), ERROR_OPTIONS(.fixed = NULL), &result),
                 MARKOV_ERROR_IMPOSSIBLE, "step 0");
    given = random_problem((recipe){.family = POISSON, .states = 14, .width = 1}, LENGTHS(5));
    assert_fails(try_assess(create_model(on->engine, &given.model), observations_of(&given),
                            ERROR_OPTIONS(.fixed = NULL), &result),
                 MARKOV_ERROR_UNSUPPORTED, "209 free parameters", "200");
}

static int32_t watch_fraction(void *latest, const markov_progress *progress) {
    const bool falls = progress->fraction < *(double *)latest;
    *(double *)latest = progress->fraction;
    return cancel_if(falls);
}

static void bic_finds_the_states_that_made_the_data(const target *on) {
    const int64_t rows = 180;
    const problem given = {
        .model = blank_hmm(GAUSSIAN_TIED, 3, 1), .values = SCRATCH(double, rows), .rows = rows};
    rng random = {1};
    for (int64_t row = 0; row < rows; ++row) {
        given.values[row] = 6 * (double)(row / 20 % 3) + random_normal(&random);
    }
    const markov_observations input = observations_of(&given);
    double fraction = 0;
    markov_fit_options options = FIT_OPTIONS(.covariance = "tied", .starts = 8,
                                             .progress = watch_fraction, .user_data = &fraction);
    markov_fit_report candidates[4];
    for (int64_t index = 0; index < COUNT(candidates); ++index) {
        candidates[index].struct_size = sizeof candidates[index];
    }
    markov_model *model = NULL;
    assert_ok(markov_choose_states(on->engine, &input, 1, 4, &options, &model, candidates, NULL));
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(scratch_model(model), &info));
    assert_int_equal(info.states, 3);
    assert_true(fraction >= 0.75);
    for (int64_t states = 1; states <= 4; ++states) {
        const markov_fit_report *fit = &candidates[states - 1];
        assert_int_equal(fit->free_parameters, states * states + states);
        assert_near(fit->bic, (double)fit->free_parameters * log(180) - 2 * fit->log_likelihood,
                    1e-9);
    }
    double score = 0;
    assert_ok(markov_score(model, &input, NULL, &score, NULL, NULL));
    assert_near(score, candidates[2].log_likelihood, 1e-8);

    assert_invalid(markov_choose_states(on->engine, &input, 3, 2, NULL, &model, NULL, NULL),
                   "from 3 to 2");
    options.start = model;
    assert_invalid(markov_choose_states(on->engine, &input, 2, 3, &options, &model, NULL, NULL),
                   "options.start");
}

/** With a state for each of three values, the likelihood is as high as the floor lets it be. */
static void a_collapsed_fit_is_not_chosen(const target *on) {
    const problem given = {
        .model = blank_hmm(GAUSSIAN_DIAG, 1, 1), .values = REALS(1, 2, 4), .rows = 3};
    const markov_observations input = observations_of(&given);
    markov_fit_report candidates[] = {{.struct_size = sizeof(markov_fit_report)},
                                      {.struct_size = sizeof(markov_fit_report)}};
    const markov_fit_options options = FIT_OPTIONS(.starts = 1, .tolerance = -1, .max_rounds = 200);
    markov_model *model = NULL;
    assert_ok(markov_choose_states(on->engine, &input, 1, 2, &options, &model, candidates, NULL));
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(scratch_model(model), &info));
    assert_true(candidates[1].bic < candidates[0].bic);
    assert_int_equal(info.states, 1);
}

int main(void) {
    const int every_back_end = EVERY_TARGET | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(every_back_end, a_gaussian_in_any_units),
        TEST_ON(every_back_end, a_visible_chain_has_binomial_errors),
        TEST_ON(ONCE, sparse_transitions_and_labels),
        TEST_ON(ONCE, a_stationary_start_enters_the_information),
        TEST_ON(every_back_end, hidden_coins),
        TEST_ON(ONCE, a_logit_has_the_errors_of_a_contingency_table),
        TEST_ON(ONCE, an_unused_state_leaves_the_others_their_errors),
        TEST_ON(ONCE, errors_that_cannot_be_had_are_refused),
        TEST_ON(ONCE, bic_finds_the_states_that_made_the_data),
        TEST_ON(ONCE, a_collapsed_fit_is_not_chosen),
    };
    return RUN_TESTS(tests);
}
