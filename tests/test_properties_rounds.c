/* A round of EM never lowers the log-likelihood plus the log-prior: with any parameters fixed,
 * under any floor, and from far away. Only the ridge on a singular covariance may. */
#include "support/specimen.h"

enum { ROUNDS = 6, MOST_PRIORS = 8 };

/** A fit's options, and the memory that they point to. */
typedef struct plan {
    markov_fit_options options;
    char fixed[200];
    markov_parameter priors[MOST_PRIORS];
    /** The size of every prior, which centre the means on 0 and scatter each column alike. */
    double amount;
    double scatter[SPECIMEN_COLUMNS * SPECIMEN_COLUMNS];
} plan;

static bool is(const char *name, const char *other) {
    return name && strcmp(name, other) == 0;
}

static bool has_prior(const plan *fit, const char *name) {
    for (int64_t i = 0; i < fit->options.prior_count; ++i) {
        if (is(fit->priors[i].name, name)) {
            return true;
        }
    }
    return false;
}

static void add_prior(plan *fit, const char *name) {
    fit->priors[fit->options.prior_count++] =
        (markov_parameter){name, markov_vector(&fit->amount, MARKOV_FLOAT64, 1)};
}

static bool has_matrices(const named_problem *given) {
    return !is(given->family, "regression") &&
           (is(given->covariance, "full") || is(given->covariance, "tied"));
}

static void choose_priors(specimen *drawn, plan *fit) {
    const named_problem *given = &drawn->given;
    fit->options.priors = fit->priors;
    fit->amount = 3 * random_uniform(&drawn->random);
    add_prior(fit, "initial");
    if (!given->covariates) {
        add_prior(fit, "transitions");
    }
    if (is(given->family, "categorical") || is(given->family, "multinomial")) {
        add_prior(fit, "probabilities");
    } else if (is(given->family, "poisson")) {
        add_prior(fit, "rates_total");
        add_prior(fit, "rates_weight");
    } else if (is(given->family, "gaussian_mixture")) {
        add_prior(fit, "weights");
    }
    if (given->covariance) {
        if (!is(given->family, "regression")) {
            add_prior(fit, "means_weight");
        }
        add_prior(fit, "covariances_weight");
        add_prior(fit, "covariances_scatter");
    }
    if (has_matrices(given)) {
        for (int64_t i = 0; i < given->columns; ++i) {
            fit->scatter[i * (given->columns + 1)] = fit->amount;
        }
        fit->priors[fit->options.prior_count - 1].values =
            markov_matrix(fit->scatter, MARKOV_FLOAT64, given->columns, given->columns);
    }
}

static void choose_fixed(specimen *drawn, plan *fit) {
    for (int64_t i = 0; i < drawn->given.parameter_count; ++i) {
        if (random_below(&drawn->random, 3) == 0 && (i > 1 || fit->options.initial == 0)) {
            const size_t used = strlen(fit->fixed);
            (void)snprintf(fit->fixed + used, sizeof fit->fixed - used, "%s%s", used ? "," : "",
                           drawn->given.parameters[i].name);
            fit->options.fixed = fit->fixed;
        }
    }
}

/** Inverts a positive definite matrix in place, and returns its log-determinant. */
static double invert(long double *matrix, int64_t side) {
    long double determinant = 1;
    for (int64_t k = 0; k < side; ++k) {
        const long double pivot = matrix[k * side + k];
        determinant *= pivot;
        matrix[k * side + k] = 1;
        for (int64_t j = 0; j < side; ++j) {
            matrix[k * side + j] /= pivot;
        }
        for (int64_t i = 0; i < side; ++i) {
            const long double factor = matrix[i * side + k];
            for (int64_t j = 0; j < side && i != k; ++j) {
                matrix[i * side + j] =
                    (j == k ? 0 : matrix[i * side + j]) - factor * matrix[k * side + j];
            }
        }
    }
    return (double)logl(determinant);
}

/** The conjugate log-prior of covariances and their `means`, if any, for an amount of 1. */
static double gaussian_log_prior(const named_problem *given, const markov_array *covariances,
                                 const markov_array *means) {
    const int64_t side = means ? given->columns : 1;
    const int64_t size = has_matrices(given)             ? side * side
                         : is(given->covariance, "diag") ? side
                                                         : 1;
    const int64_t count = entries_in(covariances) / size;
    const int64_t sharers = means ? entries_in(means) / side / count : 0;
    long double total = 0;
    for (int64_t which = 0; which < count; ++which) {
        const double *values = (const double *)covariances->data + which * size;
        long double inverse[SPECIMEN_COLUMNS * SPECIMEN_COLUMNS] = {0};
        for (int64_t i = 0; i < side * side; ++i) {
            inverse[i] = has_matrices(given)   ? values[i]
                         : i % (side + 1) == 0 ? values[i / side % size]
                                               : 0;
        }
        total += invert(inverse, side);
        for (int64_t i = 0; i < side * side; ++i) {
            total += i % (side + 1) == 0 ? inverse[i] : 0;
            for (int64_t sharer = 0; sharer < sharers; ++sharer) {
                const double *mean = (double *)means->data + (which * sharers + sharer) * side;
                total += inverse[i] * mean[i / side] * mean[i % side];
            }
        }
    }
    return (double)(-total / 2);
}

static double log_prior(const named_problem *given, const plan *fit, const markov_model *model) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    const markov_array *means = NULL;
    double total = 0;
    for (int64_t i = 0; i < info.parameter_count && fit->options.prior_count > 0; ++i) {
        const char *name = info.parameters[i].name;
        const markov_array *array = &info.parameters[i].values;
        const double *values = array->data;
        const bool is_rate = is(name, "rates") && has_prior(fit, "rates_total");
        /* A zero that must stay one is outside the prior. */
        const bool keeps_zeros = i < 2 || strstr(fit->fixed, name);
        for (int64_t at = 0; at < entries_in(array) && (is_rate || has_prior(fit, name)); ++at) {
            total += values[at] == 0 && keeps_zeros ? 0 : log(values[at]);
            total -= is_rate ? values[at] : 0;
        }
        means = is(name, "means") ? array : means;
        if (is(name, "covariances") || is(name, "variances")) {
            total += gaussian_log_prior(given, array, means);
        }
    }
    return fit->amount * total;
}

static void check_rounds(const target *on, specimen *drawn) {
    const named_problem *given = &drawn->given;
    rng *random = &drawn->random;
    plan fit = {.options = FIT_OPTIONS(.max_rounds = 1, .tolerance = -1)};
    if (drawn->kind == DENSE_MATRIX && drawn->dynamics <= DENSE) {
        fit.options.initial = (int32_t)random_below(random, 3);
    }
    if (random_below(random, 3) == 0) {
        choose_priors(drawn, &fit);
    }
    if (random_below(random, 2) == 0) {
        choose_fixed(drawn, &fit);
    }
    if (random_below(random, 3) == 0) {
        fit.options.variance_floor = pow(10, 3 * random_uniform(random) - 2);
    }
    const double factor = random_below(random, 3) ? 1 : pow(10, 20 * random_uniform(random) - 10);
    const specimen start = with_model_rescaled(drawn, factor);
    fit.options.start = specimen_model(on->engine, &start);

    /* A start that breaks the fit's rules is no candidate, and the first round brings it in. */
    double before = -INFINITY;
    if (factor == 1 && fit.options.variance_floor == 0 && fit.options.initial == 0) {
        const markov_observations data = named_observations(given);
        assert_ok(markov_score(fit.options.start, &data, NULL, &before, NULL, NULL));
        before += log_prior(given, &fit, fit.options.start);
    }
    for (int round = 1; round <= ROUNDS; ++round) {
        SIZED(markov_fit_report, report);
        fit.options.start = fit_named(on->engine, given, fit.options, &report);
        const double after = report.log_likelihood + log_prior(given, &fit, fit.options.start);
        assert_that(report.ridged_states > 0 ||
                        after >= before - score_tolerance(on, after, given->rows),
                    "round %d falls from %.17g to %.17g (fixed \"%s\", floor %g, priors %g, start "
                    "times %g, initial rule %d)",
                    round, before, after, fit.fixed, fit.options.variance_floor, fit.amount, factor,
                    fit.options.initial);
        /* A state that has not been used yet may still be outside the floor. */
        before = report.unused_states > 0 && fit.options.variance_floor > 0 ? -INFINITY : after;
    }
}

static void rounds_never_lose(const target *on) {
    for_each_specimen(on, on->backend == CPU ? 480 : 120, 100, check_rounds);
}

/** Random data seldom has the correlations that this takes. */
static void a_floor_on_correlated_columns_never_loses(const target *on) {
    const problem given = {
        .model = {GAUSSIAN_FULL, 1, 2, REALS(1), REALS(1), REALS(0, 0), REALS(1, 0.9, 0.9, 1)},
        .values = REALS(0.6, 0.4, -0.6, -0.4, 0.4, 0.6, -0.4, -0.6),
        .rows = 4};
    const fitted fit =
        fit_onwards(on->engine, &given, FIT_OPTIONS(.max_rounds = 1, .variance_floor = 1));
    const double start = run_job(SCORE, on->engine, &given).total;
    assert_true(fit.report.log_likelihood >= start - score_tolerance(on, start, given.rows));
    assert_true(fit.model.covariances[0] >= 1 && fit.model.covariances[3] >= 1);
    assert_int_equal(fit.report.floored_states, 1);
}

/** With a scale s, the best shape k has digamma(k) = mean(log x) - log s, so k is 2 / s + 1/2. */
static void a_gamma_climbs_from_far_below_with_its_scale_fixed(const target *on) {
    named_problem given = new_named_problem("gamma", NULL, 1, 1, LENGTHS(3));
    given.values = REALS(1, 2, 4);
    add_parameter(&given, "shapes", REALS(1), LENGTHS(1));
    add_parameter(&given, "scales", REALS(1e-9), LENGTHS(1));
    const markov_model *model =
        fit_named(on->engine, &given,
                  FIT_OPTIONS(.start = create_named(on->engine, &given), .fixed = "scales"), NULL);
    assert_near(values_of(model, "shapes")[0], 2e9 + 0.5, 0.1);
}

int main(void) {
    const target_test tests[] = {TEST_ON(REFERENCE | FLOAT64_ONLY, rounds_never_lose),
                                 TEST_ON(CPU | BEST_INSTRUCTION_SET, rounds_never_lose),
                                 TEST_ON(ONCE, a_floor_on_correlated_columns_never_loses),
                                 TEST_ON(ONCE, a_gamma_climbs_from_far_below_with_its_scale_fixed)};
    return RUN_TESTS(tests);
}
