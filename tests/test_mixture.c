/* The Gaussian mixture family. */
#include "support/density.h"
#include "support/enumerate.h"
#include "support/named.h"

typedef struct mixture {
    named_problem given;
    int64_t components;
    double *weights;
    /** For each state, a Gaussian model whose states are the components. */
    hmm *parts;
} mixture;

/** Each state's components come from a random Gaussian model, and the values from the mixture. */
static mixture random_mixture(emission_family kind, int64_t states, int64_t components,
                              int64_t columns, bool missing) {
    const hmm like = blank_hmm(kind, components, columns);
    const markov_model_spec spec = spec_of(&like);
    const markov_array *one = &spec.parameters[3].values;
    mixture result = {new_named_problem("gaussian_mixture", spec.covariance, states, columns,
                                        LENGTHS(150, 0, 1, 70)),
                      components, NULL, SCRATCH(hmm, states)};
    named_problem *given = &result.given;
    const int64_t shape[] = {states, one->shape[0], one->shape[1], one->shape[2]};
    result.weights = add_parameter(given, "weights", NULL, LENGTHS(states, components));
    double *means = add_parameter(given, "means", NULL, LENGTHS(states, components, columns));
    double *covariances = add_parameter(given, "covariances", NULL, shape, 1 + one->rank);
    for (int64_t state = 0; state < states; ++state) {
        const recipe from = {kind, DENSE, components, (uint64_t)state, columns, 1, false};
        const hmm part = result.parts[state] = random_problem(from, LENGTHS(0)).model;
        const int64_t count = covariance_count(&part);
        for (int64_t i = 0; i < components; ++i) {
            result.weights[state * components + i] = (part.initial[i] + 1 / (double)components) / 2;
        }
        memcpy(means + state * components * columns, part.emissions,
               (size_t)(components * columns) * sizeof(double));
        memcpy(covariances + state * count, part.covariances, (size_t)count * sizeof(double));
    }
    draw_values(given, (markov_sample_options){.seed = 3});
    if (missing) {
        drop_values(given);
    }
    describe_case("%s, %d states of %d components, %d columns%s", family_label(kind), (int)states,
                  (int)components, (int)columns, missing ? ", missing" : "");
    return result;
}

static double joint_density(const mixture *of, int64_t row, int64_t state, int64_t component) {
    conditioned_gaussian gaussian;
    condition_gaussian(&of->parts[state], component, of->given.values + row * of->given.columns,
                       &gaussian);
    return of->weights[state * of->components + component] * exp(gaussian.log_density);
}

static bool is_observed(const named_problem *given, int64_t row) {
    bool any = false;
    for (int64_t column = 0; column < given->columns; ++column) {
        any = any || !isnan(given->values[row * given->columns + column]);
    }
    return any;
}

static void assert_state_refitted(const mixture *of, int64_t state, const double *table,
                                  const double *smoothed, const markov_model *fitted,
                                  double bound) {
    const named_problem *given = &of->given;
    const int64_t components = of->components;
    double *shares = SCRATCH(double, (given->rows * components));
    double *weights = SCRATCH(double, components);
    double total = 0;
    for (int64_t i = 0; i < given->rows * components; ++i) {
        const int64_t at = i / components * given->states + state;
        shares[i] = smoothed[at] * joint_density(of, i / components, state, i % components) /
                    exp(table[at]) * is_observed(given, i / components);
        weights[i % components] += shares[i];
        total += shares[i];
    }
    const problem part = {.model = of->parts[state], .values = given->values, .rows = given->rows};
    const hmm right = blank_hmm(part.model.family, components, given->columns);
    estimate_emissions(&part, shares, &right);
    double least = 1;
    for (int64_t i = 0; i < components; ++i) {
        assert_near(values_of(fitted, "weights")[state * components + i], weights[i] / total,
                    bound);
        least = fmin(least, weights[i]);
    }
    const int64_t means = components * given->columns;
    const int64_t entries = covariance_count(&right);
    assert_all_near(values_of(fitted, "means") + state * means, right.emissions, means,
                    bound / least);
    assert_all_near(values_of(fitted, "covariances") + state * entries, right.covariances, entries,
                    bound / least);
}

static markov_report assert_mixture_right(const target *on, const mixture *of) {
    const named_problem *given = &of->given;
    double *table = SCRATCH(double, (given->rows * given->states));
    for (int64_t i = 0; i < given->rows * given->states; ++i) {
        for (int64_t component = 0; component < of->components; ++component) {
            table[i] += joint_density(of, i / given->states, i % given->states, component);
        }
        table[i] = log(table[i]);
    }
    markov_report report;
    const double *smoothed = assert_infers_as_table(on, given, table, &report);
    const markov_model *fitted = refit_named(on->engine, given, FIT_DEFAULTS, NULL);
    for (int64_t state = 0; state < given->states; ++state) {
        assert_state_refitted(of, state, table, smoothed, fitted, probability_tolerance(on));
    }
    return report;
}

static void agrees_with_the_formulas(const target *on) {
    for (emission_family kind = GAUSSIAN_DIAG; kind <= GAUSSIAN_TIED; ++kind) {
        for (int64_t columns = on->compiles_slowly ? 2 : 1; columns <= 2; ++columns) {
            for (int missing = 0; missing < 2; ++missing) {
                const mixture of = random_mixture(kind, 2, 3, columns, missing);
                assert_in_precision(on, assert_mixture_right(on, &of));
            }
        }
    }
}

static void agrees_in_each_shape_and_in_chunks(const target *on) {
    force_number(on, "chunk_length", 32);
    for (int64_t i = 0; i < (on->compiles_slowly ? 1 : SHAPE_CASE_COUNT); ++i) {
        force(on, "shape", shape_cases[i].shape);
        for (int full = 0; full < (on->compiles_slowly ? 1 : 2); ++full) {
            const int64_t states = shape_cases[i].states;
            const mixture of = random_mixture(full ? GAUSSIAN_FULL : GAUSSIAN_DIAG, states, 2,
                                              states > 3 ? 1 : 9, !full);
            assert_mixture_right(on, &of);
        }
    }
}

static void many_patterns_go_through_the_table(const target *on) {
    force_number(on, "device_memory", 16384);
    const mixture of = random_mixture(GAUSSIAN_FULL, 2, 2, 5, true);
    assert_mixture_right(on, &of);
}

static void works_with_covariates_and_labels(const target *on) {
    for (int missing = 0; missing < 2; ++missing) {
        assert_agrees_with_covariates(on, random_mixture(GAUSSIAN_FULL, 2, 3, 2, missing).given);
    }
}

/** One state of one column. */
static named_problem one_state(int64_t components, double *weights, double *means,
                               const int64_t *lengths, int64_t sequences) {
    named_problem given = new_named_problem("gaussian_mixture", "diag", 1, 1, lengths, sequences);
    add_parameter(&given, "weights", weights, LENGTHS(1, components));
    add_parameter(&given, "means", means, LENGTHS(1, components, 1));
    add_parameter(&given, "covariances", REALS(1, 1, 1), LENGTHS(1, components, 1));
    return given;
}

static void gathers_statistics_across_sequences(const target *on) {
    named_problem given = one_state(1, REALS(1), REALS(0), LENGTHS(2, 2));
    given.values = REALS(0, 2, 10, 12);
    const markov_model *fitted = refit_named(on->engine, &given, FIT_DEFAULTS, NULL);
    assert_near(*values_of(fitted, "means"), 6, probability_tolerance(on));
    assert_near(*values_of(fitted, "covariances"), 26, probability_tolerance(on));
}

static void a_weight_of_zero_and_a_far_outlier(const target *on) {
    named_problem given = one_state(2, REALS(0, 1), REALS(1e9, 0), LENGTHS(2));
    given.values = REALS(1e9 - 1, 1e9 + 1);
    const double constant = -log(2 * M_PI) / 2;
    markov_report report;
    assert_infers_as_table(
        on, &given, REALS(constant - pow(1e9 - 1, 2) / 2, constant - pow(1e9 + 1, 2) / 2), &report);
    const markov_model *fitted = refit_named(on->engine, &given, FIT_DEFAULTS, NULL);
    assert_all_near(values_of(fitted, "weights"), REALS(0, 1), 2, 0);
    assert_all_near(values_of(fitted, "means"), REALS(1e9, 1e9), 2, 1e-6);
    assert_all_near(values_of(fitted, "covariances"), REALS(1, 1), 2, 1e-6);
}

/** The states' components alternate along the first column, so that no level tells them apart. */
static void recovers_its_parameters(const target *on) {
    const char *const kinds[] = {"full", "tied", "diag", "spherical"};
    for (int64_t i = 0; i < COUNT(kinds); ++i) {
        describe_case("%s", kinds[i]);
        named_problem given = new_named_problem("gaussian_mixture", kinds[i], 2, 2, LENGTHS(6000));
        add_parameter(&given, "weights", REALS(.6, .4, .3, .7), LENGTHS(2, 2));
        add_parameter(&given, "means", REALS(0, 0, 8, 1, 4, -1, 12, 0), LENGTHS(2, 2, 2));
        double *entries = REALS(1, .4, .4, .8, .7, -.3, -.3, 1, .6, 0, 0, .6, 1, .5, .5, 1);
        add_parameter(&given, "covariances", i < 2 ? entries : REALS(1, .5, .7, .9, .6, 1, 1, .8),
                      (const int64_t[]){2, 2, 2, 2}, (const int64_t[]){4, 3, 3, 2}[i]);
        draw_values(&given, (markov_sample_options){.seed = 1});
        SIZED(markov_fit_report, report);
        const markov_model *fitted = fit_named(on->engine, &given, FIT_DEFAULTS, &report);
        assert_true(report.converged);
        assert_int_equal(report.free_parameters, 13 + ((const int64_t[]){12, 6, 8, 4})[i]);
        assert_recovered(fitted, &given, "transitions", 0.02);
        assert_recovered(fitted, &given, "weights", 0.04);
        assert_recovered(fitted, &given, "means", 0.12);
        assert_recovered(fitted, &given, "covariances", 0.15);
        assert_reloads(on->engine, fitted);
    }
}

static void the_search_passes_over_a_collapsed_component(const target *on) {
    named_problem given = one_state(2, REALS(.5, .5), REALS(0, 2), LENGTHS(120));
    draw_values(&given, (markov_sample_options){.seed = 2});
    given.values[10] = given.values[50] = 4.75;
    SIZED(markov_fit_report, report);
    const markov_model *fitted =
        fit_named(on->engine, &given, FIT_OPTIONS(.components = 3, .starts = 60), &report);
    assert_true(report.collapsed_starts > 0);
    assert_int_equal(report.floored_states, 0);
    for (int64_t i = 0; i < 3; ++i) {
        assert_true(values_of(fitted, "covariances")[i] > 1e-3);
    }
}

static void refuses_bad_input_by_place(const target *on) {
    markov_model *model = NULL;
    mixture of = random_mixture(GAUSSIAN_FULL, 2, 3, 2, false);
    assert_invalid(
        try_fit_named(on->engine, &of.given, FIT_OPTIONS(.components = -1), &model, NULL),
        "options.components");
    assert_invalid(try_fit_named(on->engine, &of.given, FIT_OPTIONS(.lags = 1), &model, NULL),
                   "options.lags", "gaussian_mixture");
    const markov_fit_options onwards =
        FIT_OPTIONS(.start = create_named(on->engine, &of.given), .components = 2);
    assert_invalid(try_fit_named(on->engine, &of.given, onwards, &model, NULL),
                   "options.components is 2", "has 3");
    ((double *)of.given.parameters[4].values.data)[5 * 4] = -1;
    assert_invalid(try_create_named(on->engine, &of.given, &model), "covariances[1][2]",
                   "positive definite");
    of.weights[4] += 0.5;
    assert_invalid(try_create_named(on->engine, &of.given, &model), "weights");
    of.given.family = "gaussian";
    assert_invalid(try_fit_named(on->engine, &of.given, FIT_OPTIONS(.components = 2), &model, NULL),
                   "options.components", "gaussian family");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, agrees_with_the_formulas),
        TEST_ON(FAST_TARGETS, agrees_in_each_shape_and_in_chunks),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, works_with_covariates_and_labels),
        TEST_ON(ONCE, many_patterns_go_through_the_table),
        TEST_ON(EVERY_TARGET, gathers_statistics_across_sequences),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, a_weight_of_zero_and_a_far_outlier),
        TEST_ON(ONCE, recovers_its_parameters),
        TEST_ON(ONCE, the_search_passes_over_a_collapsed_component),
        TEST_ON(ONCE, refuses_bad_input_by_place),
    };
    return RUN_TESTS(tests);
}
