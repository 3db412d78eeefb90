/* The regression family, and its lags. */
#include "support/named.h"

enum { MOST_TERMS = 12 };

typedef struct regression {
    named_problem given;
    int64_t regressors;
    int64_t lags;
} regression;

static void draw_responses(const regression *of) {
    rng random = {9};
    double *values = SCRATCH(double, (of->given.rows * of->regressors));
    for (int64_t i = 0; i < of->given.rows * of->regressors; ++i) {
        values[i] = 1 + random_normal(&random);
    }
    const markov_array regressors =
        markov_matrix(values, MARKOV_FLOAT64, of->given.rows, of->regressors);
    draw_values(&of->given,
                (markov_sample_options){.regressors = of->regressors > 0 ? &regressors : NULL});
}

static void add_random(named_problem *given, const char *name, int64_t rows, int64_t columns,
                       double least, double most) {
    rng random = {(uint64_t)given->parameter_count};
    double *values = add_parameter(given, name, NULL, LENGTHS(rows, columns));
    for (int64_t i = 0; i < rows * columns; ++i) {
        values[i] = least + (most - least) * random_uniform(&random);
    }
}

static regression random_regression(int64_t states, int64_t regressors, int64_t lags, bool tied,
                                    bool missing) {
    regression of = {new_named_problem("regression", tied ? "tied" : NULL, states, 1 + regressors,
                                       LENGTHS(250, 0, 1, 2, 120)),
                     regressors, lags};
    add_random(&of.given, "intercepts", states, 1, -1, 1);
    add_random(&of.given, "coefficients", states, regressors, -.5, .5);
    add_random(&of.given, "lag_coefficients", states, lags, -.2, .2);
    add_random(&of.given, "variances", tied ? 1 : states, 1, .7, 1.5);
    draw_responses(&of);
    if (missing) {
        drop_values(&of.given);
    }
    describe_case("%d states, %d regressors, %d lags, tied %d, missing %d", (int)states,
                  (int)regressors, (int)lags, tied, missing);
    return of;
}

/** Fills in 1, the regressors and the lags. NaN if the row lacks one of them, or its response. */
static double residual_of(const regression *of, const markov_model *model, int64_t row,
                          int64_t state, double *terms) {
    const named_problem *given = &of->given;
    int64_t step = row;
    for (int64_t i = 0; step >= given->lengths[i]; ++i) {
        step -= given->lengths[i];
    }
    const double *values = given->values + row * given->columns;
    double residual = values[0] - values_of(model, "intercepts")[state];
    *terms++ = 1;
    for (int64_t i = 0; i < of->regressors; ++i) {
        *terms = values[1 + i];
        residual -= *terms++ * values_of(model, "coefficients")[state * of->regressors + i];
    }
    for (int64_t i = 0; i < of->lags; ++i) {
        *terms = i < step ? values[-(1 + i) * given->columns] : NAN;
        residual -= *terms++ * values_of(model, "lag_coefficients")[state * of->lags + i];
    }
    return residual;
}

/** Least squares leaves weighted residuals orthogonal to each free term, from `first` to `end`. */
static void assert_least_squares(const regression *of, const markov_model *fitted,
                                 const double *smoothed, int64_t first, int64_t end, double bound) {
    const int64_t states = of->given.states;
    const int64_t variances = of->given.covariance ? 1 : states;
    double *weights = SCRATCH(double, variances);
    double *squares = SCRATCH(double, variances);
    for (int64_t state = 0; state < states; ++state) {
        double products[MOST_TERMS] = {0};
        double total = 0;
        for (int64_t row = 0; row < of->given.rows; ++row) {
            double terms[MOST_TERMS] = {0};
            const double residual = residual_of(of, fitted, row, state, terms);
            const double weight = smoothed[row * states + state];
            if (isnan(residual)) {
                continue;
            }
            total += weight;
            squares[state % variances] += weight * residual * residual;
            for (int64_t i = first; i < end; ++i) {
                products[i] += weight * residual * terms[i];
            }
        }
        weights[state % variances] += total;
        for (int64_t i = first; i < end; ++i) {
            assert_near(products[i] / fmax(total, 1), 0, bound);
        }
    }
    for (int64_t i = 0; i < variances; ++i) {
        assert_near(values_of(fitted, "variances")[i], squares[i] / weights[i],
                    bound / fmin(weights[i], 1));
    }
}

static const double *assert_infers_right(const target *on, const regression *of,
                                         markov_report *report) {
    const named_problem *given = &of->given;
    const markov_model *model = create_named(reference_engine(), given);
    double *table = SCRATCH(double, (given->rows * given->states));
    for (int64_t i = 0; i < given->rows * given->states; ++i) {
        double terms[MOST_TERMS];
        const int64_t state = i % given->states;
        const double residual = residual_of(of, model, i / given->states, state, terms);
        const double variance = values_of(model, "variances")[given->covariance ? 0 : state];
        table[i] =
            isnan(residual) ? 0 : -(log(2 * M_PI * variance) + residual * residual / variance) / 2;
    }
    return assert_infers_as_table(on, given, table, report);
}

static markov_report assert_regression_right(const target *on, const regression *of) {
    markov_report report;
    const double *smoothed = assert_infers_right(on, of, &report);
    assert_least_squares(of, refit_named(on->engine, &of->given, FIT_DEFAULTS, NULL), smoothed, 0,
                         1 + of->regressors + of->lags, probability_tolerance(on));
    return report;
}

static void agrees_with_the_formulas(const target *on) {
    for (int64_t lags = 0; lags <= 3; ++lags) {
        for (int variant = 0; variant < 4; ++variant) {
            const regression of = random_regression(3, 3 - lags, lags, variant / 2, variant % 2);
            assert_in_precision(on, assert_regression_right(on, &of));
        }
    }
}

static void agrees_in_each_shape_and_in_chunks(const target *on) {
    force_number(on, "chunk_length", 32);
    for (int64_t i = 0; i < (on->compiles_slowly ? 1 : SHAPE_CASE_COUNT); ++i) {
        force(on, "shape", shape_cases[i].shape);
        const int64_t states = shape_cases[i].states;
        const regression of = random_regression(states, states > 3 ? 0 : 6, 3, true, i % 2);
        assert_true(assert_regression_right(on, &of).chunks > 5);
    }
}

static void one_data_handle_serves_any_lags(const target *on) {
    const regression first = random_regression(3, 1, 0, false, true);
    const markov_observations plain = named_observations(&first.given);
    SIZED(markov_observations, kept);
    markov_data *data = NULL;
    assert_ok(markov_data_create(on->engine, &plain, &data));
    kept.data = scratch_data(data);
    for (int64_t turn = 0; turn < 4; ++turn) {
        const regression of = random_regression(3, 1, 1 + turn % 2, false, false);
        double score = 0;
        double right = 0;
        assert_ok(
            markov_score(create_named(on->engine, &of.given), &kept, NULL, &score, NULL, NULL));
        assert_ok(markov_score(create_named(reference_engine(), &of.given), &plain, NULL, &right,
                               NULL, NULL));
        assert_near(score, right, score_tolerance(on, right, first.given.rows));
    }
}

static void works_with_covariates_and_labels(const target *on) {
    assert_agrees_with_covariates(on, random_regression(3, 1, 2, false, true).given);
}

static void fixed_parameters_stay_and_the_rest_make_up(const target *on) {
    const regression of = random_regression(3, 1, 2, false, true);
    markov_report report;
    const double *smoothed = assert_infers_right(on, &of, &report);
    const markov_model *fitted =
        refit_named(on->engine, &of.given, FIT_OPTIONS(.fixed = "intercepts"), NULL);
    assert_recovered(fitted, &of.given, "intercepts", 0);
    assert_least_squares(&of, fitted, smoothed, 1, 4, 1e-9);
    fitted = refit_named(on->engine, &of.given, FIT_OPTIONS(.fixed = "lag_coefficients"), NULL);
    assert_recovered(fitted, &of.given, "lag_coefficients", 0);
    assert_least_squares(&of, fitted, smoothed, 0, 2, 1e-9);
}

/** One state, which starts from a line of zeros. */
static named_problem one_line(int64_t regressors, int64_t rows) {
    named_problem given = new_named_problem("regression", NULL, 1, 1 + regressors, LENGTHS(rows));
    add_parameter(&given, "intercepts", NULL, LENGTHS(1));
    add_parameter(&given, "coefficients", NULL, LENGTHS(1, regressors));
    add_parameter(&given, "variances", REALS(1), LENGTHS(1));
    return given;
}

static void a_steep_line_far_from_zero_fits_in_one_round(const target *on) {
    named_problem given = one_line(1, 4);
    // The residuals, 1 -1 -1 1, are orthogonal to the regressor.
    given.values = REALS(1, 1e9, 1e5 - 1, 1e9 + 1, 2e5 - 1, 1e9 + 2, 3e5 + 1, 1e9 + 3);
    const markov_model *fitted = refit_named(on->engine, &given, FIT_DEFAULTS, NULL);
    assert_near(*values_of(fitted, "coefficients"), 1e5, 1e-6);
    assert_near(*values_of(fitted, "intercepts"), -1e14, 1e3);
    assert_near(*values_of(fitted, "variances"), 1, 1e-3);
}

static void constant_and_repeated_regressors_are_reported(const target *on) {
    named_problem given = one_line(3, 4);
    given.values = REALS(1, .1, 0, 0, 1, .1, 1, 1, 3, .1, 2, 2, 7, .1, 3, 3);
    SIZED(markov_fit_report, report);
    const markov_model *fitted = refit_named(on->engine, &given, FIT_DEFAULTS, &report);
    assert_int_equal(report.ridged_states, 1);
    assert_all_near(values_of(fitted, "coefficients"), REALS(0, 1, 1), 3, 1e-6);
    assert_near(*values_of(fitted, "variances"), 1, 1e-6);
}

/** Only the slopes tell the states apart: their levels and variances are nearly the same. */
static void recovers_its_parameters(const target *on) {
    for (int tied = 0; tied < 2; ++tied) {
        regression of = {
            new_named_problem("regression", tied ? "tied" : NULL, 2, 2, LENGTHS(5000, 1, 3000)), 1,
            2};
        add_parameter(&of.given, "intercepts", REALS(-1, 1), LENGTHS(2));
        add_parameter(&of.given, "coefficients", REALS(1, -1), LENGTHS(2, 1));
        add_parameter(&of.given, "lag_coefficients", REALS(.5, -.2, -.3, .1), LENGTHS(2, 2));
        add_parameter(&of.given, "variances", REALS(.8, 1), LENGTHS(2 - tied));
        draw_responses(&of);
        SIZED(markov_fit_report, report);
        const markov_model *fitted =
            fit_named(on->engine, &of.given, FIT_OPTIONS(.lags = 2), &report);
        assert_true(report.converged);
        assert_int_equal(report.free_parameters, 13 - tied);
        assert_near(report.bic, (13 - tied) * log(7996) - 2 * report.log_likelihood, 1e-6);
        assert_recovered(fitted, &of.given, "transitions", 0.02);
        for (int64_t i = 2; i < of.given.parameter_count; ++i) {
            assert_recovered(fitted, &of.given, of.given.parameters[i].name, 0.08);
        }
        assert_reloads(on->engine, fitted);
    }
}

static void refuses_bad_input_by_place(const target *on) {
    regression of = random_regression(2, 1, 1, false, false);
    markov_model *model = create_named(on->engine, &of.given);
    const markov_array values = markov_matrix(SCRATCH(double, 4), MARKOV_FLOAT64, 2, 2);
    assert_invalid(markov_sample(model, NULL, &values, NULL), "needs options.regressors");
    const markov_array regressors = markov_vector(REALS(3, NAN), MARKOV_FLOAT64, 2);
    const markov_sample_options options = {.struct_size = sizeof options,
                                           .regressors = &regressors};
    assert_invalid(markov_sample(model, &options, &values, NULL), "options.regressors[1]");

    markov_model *made = NULL;
    assert_invalid(try_fit_named(on->engine, &of.given, FIT_OPTIONS(.lags = 250), &made, NULL),
                   "no rows to fit", "250 lags");
    assert_invalid(
        try_fit_named(on->engine, &of.given, FIT_OPTIONS(.lags = INT64_MAX), &made, NULL),
        "the limit");
    assert_invalid(
        try_fit_named(on->engine, &of.given, FIT_OPTIONS(.start = model, .lags = 2), &made, NULL),
        "options.lags is 2");
    of.given.values[5] = INFINITY;
    assert_invalid(try_fit_named(on->engine, &of.given, FIT_DEFAULTS, &made, NULL),
                   "observations[2][1]");
    ((double *)of.given.parameters[5].values.data)[1] = 0;
    assert_invalid(try_create_named(on->engine, &of.given, &made), "variances[1]");
    of.given.covariance = "diag";
    assert_invalid(try_create_named(on->engine, &of.given, &made), "full", "tied");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, agrees_with_the_formulas),
        TEST_ON(FAST_TARGETS, agrees_in_each_shape_and_in_chunks),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, one_data_handle_serves_any_lags),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, works_with_covariates_and_labels),
        TEST_ON(ONCE, fixed_parameters_stay_and_the_rest_make_up),
        TEST_ON(REFERENCE | CPU, a_steep_line_far_from_zero_fits_in_one_round),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, constant_and_repeated_regressors_are_reported),
        TEST_ON(ONCE, recovers_its_parameters),
        TEST_ON(ONCE, refuses_bad_input_by_place),
    };
    return RUN_TESTS(tests);
}
