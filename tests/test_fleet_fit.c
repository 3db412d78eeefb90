/* A fit or a score that is shared among ranks gives what a single process does. */
#include "support/fleet.h"
#include "support/random.h"

typedef struct trial {
    const target *on;
    const char *name;
    sequences all;
    markov_fit_options options;
    fit_outcome expected;
    /** Odd ranks run on the reference, and even ones keep their data in a handle. */
    bool is_mixed;
} trial;

static void fits_alike(const rank_place *at, void *context) {
    const trial *one = context;
    target own = *one->on;
    if (one->is_mixed && at->rank % 2 == 1) {
        own = (target){.backend = REFERENCE, .device = "reference", .instruction_set = ""};
    }
    markov_engine *engine = scratch_engine(new_engine(&own, 1));
    markov_fit_options options = one->options;
    options.executor = at->executor;
    for (share_kind kind = UNEVEN_SHARES; kind <= EMPTY_SHARES; ++kind) {
        describe_case("%s on %d ranks, shares %d", one->name, at->ranks, kind);
        markov_observations given = own_observations(&one->all, at, kind);
        if (one->is_mixed && at->rank % 2 == 0 && given.sequences > 0) {
            markov_data *data = NULL;
            assert_ok(markov_data_create(engine, &given, &data));
            given = (markov_observations){.struct_size = sizeof given, .data = scratch_data(data)};
        }
        const fit_outcome actual = fit_share(engine, given, 3, options);
        assert_same_fit(&actual, &one->expected);
        assert_same_on_all(at, &actual);

        double score = 0;
        SIZED(markov_sequence_results, none);
        const bool is_empty = given.data == NULL && given.sequences == 0;
        assert_ok(markov_executor_score(at->executor, actual.model, &given, NULL, &score,
                                        is_empty ? &none : NULL, NULL));
        assert_near(score, one->expected.report.log_likelihood, 1e-9 * fabs(score));
    }
}

static markov_fit_report compare(trial one) {
    describe_case("%s alone", one.name);
    one.expected = fit_share(one.on->engine, all_observations(&one.all), 3, one.options);
    assert_ok(one.expected.status);
    on_ranks(fits_alike, &one);
    return one.expected.report;
}

static const markov_model *rough_start(const target *on, const sequences *all,
                                       markov_fit_options form) {
    form.starts = 1;
    form.max_rounds = 1;
    form.fixed = NULL;
    const fit_outcome rough = fit_share(on->engine, all_observations(all), 3, form);
    assert_ok(rough.status);
    return rough.model;
}

/** Six rounds from a rough start. */
static markov_fit_report compare_rounds(const target *on, const char *name, sequences all,
                                        markov_fit_options options) {
    describe_case("the start of %s", name);
    options.start = rough_start(on, &all, options);
    options.max_rounds = 6;
    options.tolerance = -1;
    return compare((trial){.on = on, .name = name, .all = all, .options = options});
}

static sequences few(const char *kinds) {
    return draw_sequences(kinds, 10, 40);
}

/** Only the later shares have any. */
static sequences with_gaps(sequences all) {
    for (int64_t at = all.rows * all.columns / 2; at < all.rows * all.columns; at += 7) {
        all.values[at] = NAN;
    }
    return all;
}

static sequences with_covariates(sequences all, int64_t columns, bool chooses) {
    rng random = {3};
    all.covariate_columns = columns;
    all.covariates = SCRATCH(double, all.rows *columns);
    for (int64_t at = 0; at < all.rows * columns; ++at) {
        const double drift = 4 * (double)at / (double)(all.rows * columns);
        all.covariates[at] = chooses ? floor(drift * random_uniform(&random) * 0.75)
                                     : 100 + drift + random_normal(&random);
    }
    return all;
}

static const struct {
    const char *family;
    const char *covariance;
    const char *kinds;
} forms[] = {{"gaussian", "full", "rr"},
             {"gaussian", "diag", "rr"},
             {"gaussian", "spherical", "rr"},
             {"gaussian", "tied", "rr"},
             {"gaussian_mixture", "full", "rr"},
             {"gaussian_mixture", "diag", "r"},
             {"poisson", NULL, "cc"},
             {"categorical", NULL, "s"},
             {"multinomial", NULL, "ccs"},
             {"regression", "full", "rp"},
             {"regression", "tied", "rp"},
             {"likelihood", NULL, "ppp"},
             {"log_likelihood", NULL, "rrr"},
             {"bernoulli", NULL, "bb"},
             {"student_t", NULL, "h"},
             {"student_t", NULL, "r"},
             {"gamma", NULL, "p"},
             {"exponential", NULL, "p"},
             {"zero_inflated_gamma", NULL, "c"},
             {"log_normal", NULL, "p"},
             {"negative_binomial", NULL, "c"},
             {"von_mises", NULL, "a"},
             {"gaussian,categorical,poisson", NULL, "rsc"}};

static markov_fit_options options_of(int64_t form) {
    return FIT_OPTIONS(.family = forms[form].family, .covariance = forms[form].covariance,
                       .lags = strcmp(forms[form].family, "regression") == 0 ? 2 : 0);
}

static void every_family_fits_from_a_start(const target *on) {
    for (int64_t form = 0; form < COUNT(forms); ++form) {
        const char *name = forms[form].family;
        compare_rounds(on, name, few(forms[form].kinds), options_of(form));
        if (strstr(name, "likelihood") == NULL) {
            compare_rounds(on, name, with_gaps(few(forms[form].kinds)), options_of(form));
        }
    }
}

static void every_family_is_searched(const target *on) {
    for (int64_t form = 0; form < COUNT(forms); ++form) {
        markov_fit_options options = options_of(form);
        options.starts = 2;
        options.max_rounds = 3;
        compare((trial){.on = on,
                        .name = forms[form].family,
                        .all = few(forms[form].kinds),
                        .options = options});
    }
}

/** Near convergence, M-steps gain less than the rounding of their objectives. */
static void numerical_m_steps_settle_alike(const target *on) {
    const trial trials[] = {
        {.name = "t", .all = few("r"), .options = FIT_OPTIONS(.family = "student_t")},
        {.name = "counts", .all = few("c"), .options = FIT_OPTIONS(.family = "negative_binomial")},
        {.name = "stationary",
         .all = draw_sequences("r", 40, 3),
         .options = FIT_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY)}};
    for (int64_t index = 0; index < COUNT(trials); ++index) {
        trial one = trials[index];
        one.on = on;
        one.options.start = rough_start(on, &one.all, one.options);
        one.options.max_rounds = 80;
        one.options.tolerance = -1;
        compare(one);
    }
}

static void fits_alike_in_float32(const rank_place *at, void *context) {
    const trial *one = context;
    markov_fit_options options = one->options;
    options.executor = at->executor;
    const markov_observations given = own_observations(&one->all, at, EMPTY_SHARES);
    fit_outcome actual = {.report = {.struct_size = sizeof actual.report}};
    SIZED(markov_report, ran);
    assert_ok(markov_fit(scratch_engine(new_engine(one->on, 1)), &given, 3, &options, &actual.model,
                         &actual.report, &ran));
    scratch_model(actual.model);
    assert_int_equal(ran.precision, MARKOV_PRECISION_FLOAT32);
    assert_same_on_all(at, &actual);
    const double expected = one->expected.report.log_likelihood;
    assert_near(actual.report.log_likelihood, expected,
                score_tolerance(one->on, expected, one->all.rows));
}

static void float32_ranks_reach_the_float64_likelihood(const target *on) {
    trial one = {.on = on, .all = draw_sequences("rr", 10, 200)};
    one.options = FIT_OPTIONS(.max_rounds = 20, .tolerance = -1);
    one.options.start = rough_start(on, &one.all, FIT_DEFAULTS);
    one.expected = fit_share(reference_engine(), all_observations(&one.all), 3, one.options);
    assert_ok(one.expected.status);
    on_ranks(fits_alike_in_float32, &one);
}

static void constraints_and_priors_count_once(const target *on) {
    compare_rounds(on, "uniform", few("r"), FIT_OPTIONS(.initial = MARKOV_INITIAL_UNIFORM));
    compare_rounds(on, "stationary", few("r"), FIT_OPTIONS(.initial = MARKOV_INITIAL_STATIONARY));
    compare_rounds(on, "fixed", few("r"), FIT_OPTIONS(.fixed = "means,initial"));
    const markov_array five = {.data = REALS(5), .type = MARKOV_FLOAT64};
    const markov_parameter priors[] = {{"stickiness", five},
                                       {"initial", five},
                                       {"rates_shared_total", five},
                                       {"rates_shared_weight", five}};
    compare_rounds(on, "priors", few("c"),
                   FIT_OPTIONS(.family = "poisson", .priors = priors, .prior_count = 4));
}

static void varying_transitions_are_centred_on_all_rows(const target *on) {
    compare_rounds(on, "logit", with_covariates(few("r"), 2, false), FIT_DEFAULTS);
    compare_rounds(on, "matrices", with_covariates(few("r"), 1, true),
                   FIT_OPTIONS(.transition_matrices = 3));
}

static void sparse_transitions_stay_sparse(const target *on) {
    const sequences all = few("r");
    const markov_parameter sparse[] = {
        {"transitions", {REALS(0.8, 0.2, 0.8, 0.2, 0.2, 0.8), MARKOV_FLOAT64, 1, {6}, {0}}},
        {"transition_starts", {REALS(0, 2, 4, 6), MARKOV_FLOAT64, 1, {4}, {0}}},
        {"transition_targets", {REALS(0, 1, 1, 2, 0, 2), MARKOV_FLOAT64, 1, {6}, {0}}}};
    markov_model *start = NULL;
    assert_ok(markov_model_set(rough_start(on, &all, FIT_DEFAULTS), sparse, 3, &start));
    compare((trial){.on = on,
                    .name = "sparse",
                    .all = all,
                    .options = FIT_OPTIONS(.start = scratch_model(start), .max_rounds = 6)});
}

/** The first rows have no labels, so a rank cannot tell from its own that there are any. */
static sequences with_known_states(sequences all) {
    all.labels = SCRATCH(double, all.rows);
    all.allowed = SCRATCH(double, all.rows * 3);
    for (int64_t row = 0; row < all.rows; ++row) {
        const int64_t state = 2 - (int64_t)all.states[row];
        const bool is_late = row > all.rows / 2;
        all.labels[row] = is_late && row % 9 == 0 ? (double)state : -1;
        for (int64_t other = 0; other < 3; ++other) {
            all.allowed[3 * row + other] =
                is_late && row % 5 == 0 && other == (state + 1) % 3 ? 0 : 1;
        }
    }
    return all;
}

static void known_states_on_some_ranks_bind_all(const target *on) {
    compare_rounds(on, "partly known", with_known_states(few("r")), FIT_DEFAULTS);
    sequences all = few("r");
    all.labels = all.states;
    const trial labelled = {.on = on, .name = "labelled", .all = all, .options = FIT_DEFAULTS};
    assert_int_equal(compare(labelled).rounds, 1);
}

static void floors_follow_all_the_data(const target *on) {
    /* A variance floor is 1e-12 of its column's variance, so these units make it about 1e4. */
    sequences all = few("rr");
    for (int64_t row = 0; row < all.rows; ++row) {
        all.values[2 * row] = all.states[row] == 0 ? -1e8 : 1e7 * all.values[2 * row];
    }
    all.labels = all.states;
    assert_int_equal(compare_rounds(on, "floor", all, FIT_DEFAULTS).floored_states, 1);
    const markov_fit_options listed = FIT_OPTIONS(.family = "gaussian,gaussian");
    assert_int_equal(compare_rounds(on, "scalar floor", all, listed).floored_states, 1);
}

static void a_distant_start_is_recentred_on_all_ranks(const target *on) {
    sequences all = few("r");
    all.labels = all.states;
    const markov_model *start = rough_start(on, &all, FIT_DEFAULTS);
    for (int64_t row = 0; row < all.rows; ++row) {
        all.values[row] += 1e6;
    }
    compare((trial){.on = on, .name = "far", .all = all, .options = FIT_OPTIONS(.start = start)});
}

static void ranks_on_different_devices_converge_together(const target *on) {
    const sequences all = few("rr");
    const markov_fit_options options = FIT_OPTIONS(.start = rough_start(on, &all, FIT_DEFAULTS));
    const trial mixed = {
        .on = on, .name = "mixed", .all = all, .options = options, .is_mixed = true};
    assert_true(compare(mixed).converged);
}

static void a_large_search_draws_on_all_ranks(const target *on) {
    const sequences all = with_known_states(draw_sequences("rr", 40, 1200));
    const markov_fit_options options = FIT_OPTIONS(.starts = 3);
    assert_true(
        compare((trial){.on = on, .name = "large", .all = all, .options = options}).converged);
}

static void a_search_draws_more_rows_if_most_are_missing(const target *on) {
    const sequences all = draw_sequences("r", 60, 1200);
    for (int64_t row = 0; row < all.rows; ++row) {
        all.values[row] = row % 6000 < 12 ? all.values[row] : NAN;
    }
    const markov_fit_options options = FIT_OPTIONS(.starts = 1, .max_rounds = 2);
    compare((trial){.on = on, .name = "gaps", .all = all, .options = options});
}

static void chooses_alike(const rank_place *at, void *context) {
    const trial *one = context;
    const markov_observations given = own_observations(&one->all, at, EMPTY_SHARES);
    markov_fit_options options = one->options;
    options.executor = at->executor;
    markov_fit_report candidates[3];
    for (int index = 0; index < 3; ++index) {
        candidates[index].struct_size = sizeof candidates[index];
    }
    fit_outcome chosen = {0};
    assert_ok(markov_choose_states(scratch_engine(new_engine(one->on, 1)), &given, 1, 3, &options,
                                   &chosen.model, candidates, NULL));
    scratch_model(chosen.model);
    chosen.report = candidates[2];
    assert_same_fit(&chosen, &one->expected);
}

static void the_states_are_chosen_from_all_the_data(const target *on) {
    trial one = {.on = on, .all = few("r"), .options = FIT_OPTIONS(.starts = 4)};
    one.expected = fit_share(on->engine, all_observations(&one.all), 3, one.options);
    on_ranks(chooses_alike, &one);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, every_family_fits_from_a_start),
        TEST_ON(ONCE, every_family_is_searched),
        TEST_ON(ONCE, numerical_m_steps_settle_alike),
        TEST_ON(CPU | FLOAT32_ONLY | BEST_INSTRUCTION_SET,
                float32_ranks_reach_the_float64_likelihood),
        TEST_ON(ONCE, constraints_and_priors_count_once),
        TEST_ON(ONCE | REFERENCE, varying_transitions_are_centred_on_all_rows),
        TEST_ON(ONCE, sparse_transitions_stay_sparse),
        TEST_ON(ONCE, known_states_on_some_ranks_bind_all),
        TEST_ON(ONCE, floors_follow_all_the_data),
        TEST_ON(ONCE, a_distant_start_is_recentred_on_all_ranks),
        TEST_ON(ONCE | OPENCL, ranks_on_different_devices_converge_together),
        TEST_ON(ONCE, a_large_search_draws_on_all_ranks),
        TEST_ON(ONCE, a_search_draws_more_rows_if_most_are_missing),
        TEST_ON(ONCE, the_states_are_chosen_from_all_the_data),
    };
    return RUN_TESTS(tests);
}
