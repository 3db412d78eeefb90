/* Priors in a fit. The figures are closed forms. */
#include "support/fitting.h"
#include "support/generate.h"

#define HALVES REALS(.5, .5)
#define SCALAR(name, value)                                                                        \
    {                                                                                              \
        name, {                                                                                    \
            REALS(value), MARKOV_FLOAT64, 0, {0}, {                                                \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
#define VECTOR(name, ...)                                                                          \
    { name, markov_vector(REALS(__VA_ARGS__), MARKOV_FLOAT64, COUNT(REALS(__VA_ARGS__))) }
#define TWO_ROWS(name, ...)                                                                        \
    { name, markov_matrix(REALS(__VA_ARGS__), MARKOV_FLOAT64, 2, COUNT(REALS(__VA_ARGS__)) / 2) }
/** Fields of the fit options. */
#define PRIORS(...)                                                                                \
    .priors = (markov_parameter[]){__VA_ARGS__},                                                   \
    .prior_count = COUNT(((markov_parameter[]){__VA_ARGS__}))

/** Two states that take turns, so that even rows belong to state 0 and odd ones to state 1. */
static problem taking_turns(emission_family family, int64_t width, double *values, int64_t rows) {
    const hmm model = blank_hmm(family, 2, width);
    model.initial[0] = model.transitions[1] = model.transitions[2] = 1;
    const bool has_matrices = family == GAUSSIAN_FULL || family == GAUSSIAN_TIED;
    for (int64_t entry = 0; entry < covariance_count(&model); ++entry) {
        model.covariances[entry] = !has_matrices || entry % (width * width) % (width + 1) == 0;
    }
    for (int64_t entry = 0; entry < 2 * width && family == POISSON; ++entry) {
        model.emissions[entry] = 1;
    }
    return (problem){.model = model, .values = values, .rows = rows};
}

/** The first round's gain is what the log-likelihood gains plus `prior_gain`, to 1e-6 of itself. */
static void assert_first_gain(const target *on, const problem *given, markov_fit_options options,
                              double prior_gain) {
    if (on->precision == MARKOV_PRECISION_FLOAT32) {
        return;
    }
    const markov_observations observations = observations_of(given);
    double before = 0;
    assert_ok(markov_score(create_model(on->engine, &given->model), &observations, NULL, &before,
                           NULL, NULL));
    const double gain =
        fit_onwards(on->engine, given, options).report.log_likelihood - before + prior_gain;
    options.tolerance = gain * (1 + 1e-6);
    assert_true(fit_onwards(on->engine, given, options).report.converged);
    options.tolerance = gain * (1 - 1e-6);
    assert_false(fit_onwards(on->engine, given, options).report.converged);
}

static void pseudo_counts_add_to_the_counts(const target *on) {
    const problem given = {
        .model = {CATEGORICAL, 2, 2, HALVES, REALS(.5, .5, .5, .5), REALS(1, 0, 0, 1), NULL},
        .values = REALS(0, 0, 0, 1),
        .rows = 4};
    markov_fit_options options =
        FIT_OPTIONS(.max_rounds = 1, PRIORS(SCALAR("initial", .5), VECTOR("transitions", 1, 4),
                                            TWO_ROWS("probabilities", 1, 2)));
    const hmm model = fit_onwards(on->engine, &given, options).model;
    const double tolerance = probability_tolerance(on);
    assert_all_near(model.initial, REALS(.75, .25), 2, tolerance);
    assert_all_near(model.transitions, REALS(3. / 8, 5. / 8, .2, .8), 4, tolerance);
    assert_all_near(model.emissions, REALS(.8, .2, .4, .6), 4, tolerance);

    options.fixed = "probabilities";
    assert_all_near(fit_onwards(on->engine, &given, options).model.emissions, REALS(1, 0, 0, 1), 4,
                    0);
    assert_first_gain(on, &given, options,
                      .5 * log(1.5 * .5) + log(.75 * .4) + 4 * log(1.25 * 1.6));
}

static void a_forbidden_transition_stays_forbidden(const target *on) {
    const problem given = taking_turns(POISSON, 1, REALS(1, 2, 3), 3);
    const fitted fit = fit_onwards(
        on->engine, &given, FIT_OPTIONS(PRIORS(SCALAR("initial", 5), SCALAR("transitions", 5))));
    assert_all_near(fit.model.initial, REALS(1, 0), 2, 0);
    assert_all_near(fit.model.transitions, REALS(0, 1, 1, 0), 4, 0);
    assert_true(fit.report.converged);
}

static void gaussians_take_the_conjugate_update(const target *on) {
    // With two imagined rows at (1, 1), the means are (1, 2) and (2, 0), and the scatter matrices
    // about them are [2 2; 2 6] and [6 -4; -4 4]. The prior's scatter adds 1 to every entry.
    const struct {
        emission_family family;
        double *covariances;
        /** Of the new model: the log-determinants, and the traces of the prior's scatter. */
        double log_determinants;
        double traces;
    } cases[] = {
        {GAUSSIAN_FULL, REALS(.6, .6, .6, 1.4, 1.4, -.6, -.6, 1), log(.48 * 1.04),
         2 / .48 + 6 / 1.04},
        {GAUSSIAN_TIED, REALS(9. / 7, -1. / 7, -1. / 7, 11. / 7), log(2), 76. / 14},
        {GAUSSIAN_DIAG, REALS(.6, 1.4, 1.4, 1), log(.6 * 1.4 * 1.4), 1 / .6 + 6 / 1.4 + 3},
        {GAUSSIAN_SPHERICAL, REALS(1, 1.2), 2 * log(1.2), 4 + 6 / 1.2},
    };
    const markov_fit_options options =
        FIT_OPTIONS(.max_rounds = 1,
                    PRIORS(SCALAR("means", 1), SCALAR("means_weight", 2),
                           SCALAR("covariances_scatter", 1), SCALAR("covariances_weight", 3)));
    for (int64_t index = 0; index < COUNT(cases); ++index) {
        describe_case("%s", family_label(cases[index].family));
        const problem given =
            taking_turns(cases[index].family, 2, REALS(0, 2, 2, -1, 2, 4, 4, -1), 4);
        const hmm model = fit_onwards(on->engine, &given, options).model;
        assert_all_near(model.emissions, REALS(1, 2, 2, 0), 4, probability_tolerance(on));
        assert_all_near(model.covariances, cases[index].covariances, covariance_count(&model),
                        probability_tolerance(on));
        const double first_traces = cases[index].family == GAUSSIAN_TIED ? 10 : 12;
        assert_first_gain(
            on, &given, options,
            -.5 * (3 * cases[index].log_determinants + cases[index].traces - first_traces));
    }
}

static void a_tied_variance_takes_its_prior_once(const target *on) {
    const problem given = taking_turns(GAUSSIAN_TIED, 1, REALS(0, 2, 2, 4), 4);
    const markov_fit_options options =
        FIT_OPTIONS(.max_rounds = 1,
                    PRIORS(SCALAR("covariances_scatter", 10), SCALAR("covariances_weight", 3)));
    assert_near(fit_onwards(on->engine, &given, options).model.covariances[0], 2,
                probability_tolerance(on));
    assert_first_gain(on, &given, options, -.5 * (3 * log(2) + 5 - 10));
}

static void an_unused_state_goes_to_its_prior(const target *on) {
    for (int64_t width = 1; width <= 2; ++width) {
        const problem given = taking_turns(GAUSSIAN_FULL, width, REALS(1, 2), 1);
        const fitted fit = fit_onwards(
            on->engine, &given,
            FIT_OPTIONS(.max_rounds = 1,
                        PRIORS(SCALAR("means", -7), VECTOR("means_weight", 0, 2),
                               SCALAR("covariances_scatter", 6), SCALAR("covariances_weight", 3))));
        assert_near(fit.model.emissions[0], 1, probability_tolerance(on));
        assert_near(fit.model.emissions[width], -7, 1e-15);
        assert_near(fit.model.covariances[width * width], 2, 1e-8);
        assert_int_equal(fit.report.unused_states, 1);
    }
}

static void rates_take_the_conjugate_update_or_their_share(const target *on) {
    const problem given = taking_turns(POISSON, 1, REALS(1, 9, 3), 3);
    markov_fit_options options = FIT_OPTIONS(.max_rounds = 1, PRIORS(VECTOR("rates_total", 6, 15),
                                                                     SCALAR("rates_weight", 3)));
    assert_all_near(fit_onwards(on->engine, &given, options).model.emissions, REALS(2, 6), 2,
                    probability_tolerance(on));
    assert_first_gain(on, &given, options, 6 * log(2) + 15 * log(6) - 3 * (8 - 2));
    options =
        FIT_OPTIONS(PRIORS(SCALAR("rates_shared_total", 15), SCALAR("rates_shared_weight", 3)));
    assert_all_near(fit_onwards(on->engine, &given, options).model.emissions, REALS(3.5, 7), 2,
                    probability_tolerance(on));
}

static void a_fit_goes_on_while_the_likelihood_falls(const target *on) {
    problem given = random_problem((recipe){GAUSSIAN_DIAG, STICKY, 2, .seed = 3}, LENGTHS(90, 60));
    const fitted likeliest = fit_afresh(on->engine, &given, FIT_DEFAULTS);
    given.model = likeliest.model;
    for (int32_t initial = 0; initial <= MARKOV_INITIAL_STATIONARY; ++initial) {
        const markov_fit_options options =
            FIT_OPTIONS(.initial = initial, .tolerance = 1e-12,
                        PRIORS(SCALAR("initial", 2), SCALAR("transitions", 30)));
        markov_fit_options unstopped = options;
        unstopped.tolerance = -1;
        unstopped.max_rounds = 1000;
        const fitted limit = fit_onwards(on->engine, &given, unstopped);
        assert_true(limit.report.log_likelihood < likeliest.report.log_likelihood - 1);
        for (int searches = 0; searches < 2; ++searches) {
            const fitted fit = (searches ? fit_afresh : fit_onwards)(on->engine, &given, options);
            assert_true(fit.report.converged);
            assert_near(fit.report.log_likelihood, limit.report.log_likelihood, 1e-4);
        }
    }
}

static void the_search_gives_each_state_its_own_prior(const target *on) {
    // Three levels in runs of 10, so far apart that each row's state is certain.
    const int64_t sizes[] = {60, 240000};
    for (int64_t size = 0; size < COUNT(sizes); ++size) {
        const problem given = {.model = blank_hmm(GAUSSIAN_DIAG, 3, 1),
                               .values = SCRATCH(double, sizes[size]),
                               .rows = sizes[size]};
        for (int64_t row = 0; row < given.rows; ++row) {
            given.values[row] = (double)(row / 10 % 3 * 100 + row % 2 * 2 - 1);
        }
        const hmm model =
            fit_afresh(on->engine, &given,
                       FIT_OPTIONS(PRIORS(VECTOR("means", 202, 2, 102),
                                          SCALAR("means_weight", (double)given.rows / 3))))
                .model;
        assert_all_near(model.emissions, REALS(201, 1, 101), 3, 1e-9);
        assert_all_near(model.covariances, REALS(3, 3, 3), 3, 1e-9);
    }
}

static void bad_priors_are_named(const target *on) {
    const struct {
        emission_family family;
        markov_fit_options options;
        const char *message;
    } cases[] = {
        // A Dirichlet concentration below 1.
        {POISSON, FIT_OPTIONS(PRIORS(TWO_ROWS("transitions", 0, 0, -.5, 0))),
         "prior transitions[1][0] is -0.5"},
        {POISSON, FIT_OPTIONS(PRIORS(SCALAR("initial", NAN))), "prior initial is NaN"},
        {POISSON, FIT_OPTIONS(PRIORS(SCALAR("initial", INFINITY))), "prior initial is inf"},
        {POISSON, FIT_OPTIONS(PRIORS(VECTOR("initial", 1, 2, 3))), "shape 3, which does not"},
        {POISSON, FIT_OPTIONS(PRIORS(SCALAR("means", 1))), "no prior \"means\""},
        {POISSON, FIT_OPTIONS(PRIORS(SCALAR("initial", 1), SCALAR("initial", 1))), "given twice"},
        {POISSON, FIT_OPTIONS(PRIORS(SCALAR(NULL, 1))), "priors[0].name is NULL"},
        {POISSON, FIT_OPTIONS(.prior_count = 1), "priors is NULL"},
        {POISSON, FIT_OPTIONS(.prior_count = -1), "prior count is -1"},
        {POISSON, FIT_OPTIONS(PRIORS(VECTOR("rates_total", 0, 2))), "rates_total[0][1] is 2"},
        {GAUSSIAN_DIAG, FIT_OPTIONS(PRIORS(SCALAR("covariances_scatter", -1))), "scatter is -1"},
        {GAUSSIAN_FULL, FIT_OPTIONS(PRIORS(TWO_ROWS("covariances_scatter", 1, 2, 2, 1))),
         "covariances_scatter[0] is not symmetric and positive"},
        {GAUSSIAN_TIED, FIT_OPTIONS(PRIORS(TWO_ROWS("covariances_scatter", 1, 0, .5, 1))),
         "covariances_scatter is not symmetric"},
    };
    for (int64_t index = 0; index < COUNT(cases); ++index) {
        const problem given = taking_turns(cases[index].family, 2, REALS(1, 2, 3, 5), 2);
        markov_fit_options options = cases[index].options;
        options.family = spec_of(&given.model).family;
        options.covariance = spec_of(&given.model).covariance;
        fitted fit;
        assert_invalid(try_fit(on->engine, &given, 2, options, &fit), cases[index].message);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, pseudo_counts_add_to_the_counts),
        TEST_ON(EVERY_TARGET, a_forbidden_transition_stays_forbidden),
        TEST_ON(EVERY_TARGET, gaussians_take_the_conjugate_update),
        TEST_ON(EVERY_TARGET, a_tied_variance_takes_its_prior_once),
        TEST_ON(EVERY_TARGET, an_unused_state_goes_to_its_prior),
        TEST_ON(EVERY_TARGET, rates_take_the_conjugate_update_or_their_share),
        TEST_ON(ONCE, a_fit_goes_on_while_the_likelihood_falls),
        TEST_ON(ONCE, the_search_gives_each_state_its_own_prior),
        TEST_ON(ONCE, bad_priors_are_named),
    };
    return RUN_TESTS(tests);
}
