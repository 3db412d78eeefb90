/* Models whose columns have scalar families, against textbook formulas in extended precision. */
#include "support/named.h"

typedef long double wide;

static wide log_gaussian(const double *p, wide x) {
    return -((x - p[0]) * (x - p[0]) / p[1] + logl(2 * M_PI * p[1])) / 2;
}

static wide log_poisson(const double *p, wide x) {
    return x * logl(p[0]) - p[0] - lgammal(x + 1);
}

static wide log_categorical(const double *p, wide x) {
    return logl(p[(int)x]);
}

static wide log_bernoulli(const double *p, wide x) {
    return logl(x == 1 ? p[0] : 1 - p[0]);
}

static wide log_negative_binomial(const double *p, wide x) {
    const wide r = p[1];
    return lgammal(x + r) - lgammal(r) - lgammal(x + 1) + r * logl(r / (r + p[0])) +
           x * logl(p[0] / (r + p[0]));
}

static wide log_exponential(const double *p, wide x) {
    return logl(p[0]) - p[0] * x;
}

static wide log_gamma(const double *p, wide x) {
    return (p[0] - 1) * logl(x) - x / p[1] - p[0] * logl(p[1]) - lgammal(p[0]);
}

static wide log_inflated_gamma(const double *p, wide x) {
    return x == 0 ? logl(p[2]) : logl(1 - p[2]) + log_gamma(p, x);
}

static wide log_log_normal(const double *p, wide x) {
    return log_gaussian(p, logl(x)) - logl(x);
}

static wide log_student_t(const double *p, wide x) {
    const wide z = (x - p[0]) / p[1];
    const wide v = p[2];
    return lgammal((v + 1) / 2) - lgammal(v / 2) - logl(sqrtl(v * M_PI) * p[1]) -
           (v + 1) / 2 * logl(1 + z * z / v);
}

static wide log_von_mises(const double *p, wide x) {
    wide bessel = 1;
    wide term = 1;
    for (int n = 1; term > 1e-20 * bessel; ++n) {
        term *= (wide)p[1] * p[1] / (4 * n * n);
        bessel += term;
    }
    return p[1] * cosl(x - p[0]) - logl(2 * M_PI * bessel);
}

typedef struct scalar_case {
    const char *family;
    wide (*log_density)(const double *parameters, wide x);
    const char *names[3];
    /** For three states, in the order that a fit gives them. */
    double values[3][3];
    /** Far from all of those. */
    double wild[3];
} scalar_case;

/* The first three have models of their own, and are scalar columns only in a list. */
enum { FIRST_NEW = 3, SYMBOLS = 3 };
static const scalar_case cases[] = {
    {"gaussian", log_gaussian, {"means", "variances"}, {{-2, 1}, {1, .5}, {4, 2}}, {900, .01}},
    {"poisson", log_poisson, {"rates"}, {{.7}, {6}, {25}}, {900}},
    {"categorical",
     log_categorical,
     {"probabilities"},
     {{.7, .2, .1}, {.2, .6, .2}, {.1, .1, .8}},
     {.98, .01, .01}},
    {"bernoulli", log_bernoulli, {"probabilities"}, {{.15}, {.85}, {.95}}, {.001}},
    {"negative_binomial",
     log_negative_binomial,
     {"means", "dispersions"},
     {{2, .8}, {40, 12}, {900, 3}},
     {300, 5000}},
    {"exponential", log_exponential, {"rates"}, {{4}, {.2}, {.01}}, {1000}},
    {"gamma", log_gamma, {"shapes", "scales"}, {{.7, .5}, {6, 1.5}, {12, 2}}, {300, 40}},
    {"zero_inflated_gamma",
     log_inflated_gamma,
     {"shapes", "scales", "zero_probabilities"},
     {{1.5, .4, .3}, {5, 2, .1}, {9, 3, .01}},
     {.02, .001, .999}},
    {"log_normal",
     log_log_normal,
     {"log_means", "log_variances"},
     {{-1, .6}, {2, .3}, {3, 1}},
     {40, .01}},
    {"student_t",
     log_student_t,
     {"locations", "scales", "degrees_of_freedom"},
     {{-3, .8, 1.5}, {4, 1.5, 5}, {9, 1, 40}},
     {500, .02, 300}},
    {"von_mises",
     log_von_mises,
     {"means", "concentrations"},
     {{-2.9, 3}, {.6, 8}, {2, .2}},
     {3, 700}}};

static const scalar_case *case_of(const char *family) {
    const scalar_case *found = cases;
    while (strcmp(found->family, family) != 0) {
        ++found;
    }
    return found;
}

static int parameter_count(const scalar_case *of) {
    return of->names[2] ? 3 : of->names[1] ? 2 : 1;
}

typedef struct scalar_problem {
    named_problem named;
    const scalar_case *columns[COUNT(cases)];
} scalar_problem;

/** A lone family has `columns` columns with the same parameters. The values are its own draws. */
static scalar_problem problem_of(const char *family, int64_t states, int64_t columns,
                                 const int64_t *lengths, int64_t sequences) {
    const bool is_list = strchr(family, ',');
    scalar_problem given = {new_named_problem(family, NULL, states, columns, lengths, sequences),
                            {NULL}};
    const char *entry = family;
    for (int64_t column = 0; column < columns; ++column) {
        char *own = SCRATCH(char, 32);
        const scalar_case *of = case_of(memcpy(own, entry, strcspn(entry, ",")));
        given.columns[column] = of;
        entry += is_list ? strlen(own) + 1 : 0;
        const bool is_table = of->log_density == log_categorical;
        const int64_t width = is_table ? SYMBOLS : is_list ? 1 : columns;
        for (int k = 0; k < parameter_count(of) && (is_list || column == 0); ++k) {
            char *name = SCRATCH(char, 48);
            snprintf(name, 48, "%s_%d", of->names[k], (int)column);
            double *values = add_parameter(&given.named, is_list ? name : of->names[k], NULL,
                                           LENGTHS(states, width));
            for (int64_t i = 0; i < states * width; ++i) {
                values[i] = of->values[i / width % 3][is_table ? i % width : k];
            }
        }
    }
    draw_values(&given.named, (markov_sample_options){.seed = 5});
    return given;
}

static const char every_family[] =
    "gaussian,poisson,categorical,bernoulli,negative_binomial,exponential,gamma,"
    "zero_inflated_gamma,log_normal,student_t,von_mises";

static double *table_of(const scalar_problem *given) {
    const named_problem *named = &given->named;
    double *table = SCRATCH(double, (named->rows * named->states));
    for (int64_t i = 0; i < named->rows * named->states; ++i) {
        for (int64_t column = 0; column < named->columns; ++column) {
            const scalar_case *of = given->columns[column];
            const double x = named->values[i / named->states * named->columns + column];
            table[i] +=
                isnan(x) ? 0 : (double)of->log_density(of->values[i % named->states % 3], x);
        }
    }
    return table;
}

static markov_model_info info_of(const markov_model *model) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    return info;
}

/** Each emission parameter is within `tolerance`, relative to its size plus `unit`. */
static void assert_parameters_near(const markov_model *model, const markov_model *right,
                                   double tolerance, double unit) {
    const markov_model_info info = info_of(right);
    for (int64_t i = 2; i < info.parameter_count; ++i) {
        const markov_parameter *parameter = &info.parameters[i];
        const markov_array *array = &parameter->values;
        const double *expected = array->data;
        for (int64_t n = 0; n < array->shape[0] * (array->rank > 1 ? array->shape[1] : 1); ++n) {
            const double actual = values_of(model, parameter->name)[n];
            assert_that(is_near(actual, expected[n], tolerance * (fabs(expected[n]) + unit)),
                        "%s[%d] is %.12g, not %.12g", parameter->name, (int)n, actual, expected[n]);
        }
    }
}

/** Returns the precision that smoothing ran in. */
static int32_t assert_is_right(const target *on, const char *family, int64_t states,
                               int64_t columns) {
    describe_case("%s with %d states", family, (int)states);
    const scalar_problem given = problem_of(family, states, columns, LENGTHS(700, 0, 1, 93));
    drop_values(&given.named);
    markov_report report;
    assert_infers_as_table(on, &given.named, table_of(&given), &report);
    assert_parameters_near(refit_named(on->engine, &given.named, FIT_DEFAULTS, NULL),
                           refit_named(reference_engine(), &given.named, FIT_DEFAULTS, NULL),
                           on->precision == MARKOV_PRECISION_FLOAT32 ? 1e-3 : 1e-7, 1);
    return report.precision;
}

static void each_family_follows_its_formula(const target *on) {
    for (int64_t i = FIRST_NEW; i < COUNT(cases) && !on->compiles_slowly; ++i) {
        const bool may_narrow =
            on->backend != REFERENCE && cases[i].log_density != log_negative_binomial;
        const int32_t precision = assert_is_right(on, cases[i].family, 2, 1);
        assert_int_equal(precision, may_narrow ? on->precision : MARKOV_PRECISION_FLOAT64);
        assert_is_right(on, cases[i].family, 3, 2);
        release_scratch();
    }
    const int32_t precision = assert_is_right(on, "zero_inflated_gamma,von_mises", 2, 2);
    assert_true(precision == (int32_t)on->precision || on->backend == REFERENCE);
}

static void columns_may_each_have_their_own_family(const target *on) {
    if (!on->compiles_slowly) {
        assert_is_right(on, "categorical,gaussian,poisson,categorical", 2, 4);
    }
    for (int64_t i = 0; i < (on->compiles_slowly ? 1 : SHAPE_CASE_COUNT); ++i) {
        force(on, "shape", shape_cases[i].shape);
        assert_is_right(on, every_family, shape_cases[i].states, COUNT(cases));
        release_scratch();
    }
}

static void each_family_recovers_its_parameters(const target *on) {
    for (int64_t i = FIRST_NEW; i <= COUNT(cases); ++i) {
        const bool is_list = i == COUNT(cases);
        const char *family = is_list ? every_family : cases[i].family;
        describe_case("%s", family);
        const scalar_problem given = problem_of(family, 2, is_list ? i : 1, LENGTHS(40000));
        markov_fit_report report = {.struct_size = sizeof report};
        const markov_model *model =
            fit_named(on->engine, &given.named, FIT_OPTIONS(.starts = 4), &report);
        assert_true(report.converged);
        /* The loosest, Student's 5 degrees of freedom, have a standard error of 3.5%. */
        assert_parameters_near(model, create_named(on->engine, &given.named), 0.1, 0.1);
        assert_recovered(model, &given.named, "transitions", 0.01);
        assert_string_equal(info_of(model).family, family);
        assert_reloads(on->engine, model);
        release_scratch();
    }
}

static double log_likelihood(const scalar_problem *given, const double *parameters) {
    wide total = 0;
    for (int64_t row = 0; row < given->named.rows; ++row) {
        total += given->columns[0]->log_density(parameters, given->named.values[row]);
    }
    return (double)total;
}

/** With one state a round is just the M-step. `fixed` has a bit for each parameter. */
static void assert_climbs_to_the_top(const target *on, const scalar_problem *given, int fixed) {
    const scalar_case *of = given->columns[0];
    char names[80] = "initial";
    double now[3] = {0};
    for (int k = 0; k < parameter_count(of); ++k) {
        const bool is_fixed = fixed >> k & 1;
        const size_t used = strlen(names);
        snprintf(names + used, is_fixed ? sizeof names - used : 0, ",%s", of->names[k]);
        now[k] = is_fixed ? 1.1 * of->values[0][k] : of->wild[k];
    }
    describe_case("%s with %s fixed", of->family, names);
    double height = log_likelihood(given, now);
    double gain = INFINITY;
    for (int round = 0; gain > 1e-9; ++round) {
        assert_that(round < 100, "still gains %g", gain);
        for (int k = 0; k < parameter_count(of); ++k) {
            *(double *)given->named.parameters[2 + k].values.data = now[k];
        }
        const markov_model *model =
            refit_named(on->engine, &given->named, FIT_OPTIONS(.fixed = names), NULL);
        for (int k = 0; k < parameter_count(of); ++k) {
            assert_true(!(fixed >> k & 1) || *values_of(model, of->names[k]) == now[k]);
            now[k] = *values_of(model, of->names[k]);
        }
        gain = log_likelihood(given, now) - height;
        height = log_likelihood(given, now);
        assert_that(gain > -1e-10, "round %d loses %g", round, -gain);
    }
    for (int move = 0; move < 2 * parameter_count(of); ++move) {
        double moved[3] = {now[0], now[1], now[2]};
        moved[move / 2] *= move % 2 ? 1.0002 : 0.9998;
        assert_that(fixed >> move / 2 & 1 || log_likelihood(given, moved) < height,
                    "%s is not at its best", of->names[move / 2]);
    }
}

static void rounds_never_lose_and_reach_the_maximum(const target *on) {
    for (int64_t i = FIRST_NEW; i < COUNT(cases); ++i) {
        for (int fixed = 0; fixed < 1 << parameter_count(&cases[i]); ++fixed) {
            const scalar_problem given = problem_of(cases[i].family, 1, 1, LENGTHS(300));
            assert_climbs_to_the_top(on, &given, fixed);
            release_scratch();
        }
    }
}

static void labelled_rows_fit_each_state_apart(const target *on) {
    for (int64_t i = FIRST_NEW; i < COUNT(cases); ++i) {
        const scalar_case *of = &cases[i];
        describe_case("%s", of->family);
        scalar_problem given = problem_of(of->family, 2, 1, LENGTHS(400));
        const int32_t *states = draw_values(&given.named, (markov_sample_options){.seed = 5});
        const markov_array labels = markov_vector(states, MARKOV_INT32, given.named.rows);
        markov_observations observations = named_observations(&given.named);
        observations.labels = &labels;
        markov_fit_report report = {.struct_size = sizeof report};
        markov_model *model = NULL;
        assert_ok(markov_fit(on->engine, &observations, 2,
                             &FIT_OPTIONS(.family = of->family, .tolerance = 1e-10), &model,
                             &report, NULL));
        scratch_model(model);
        const bool is_exact =
            of->log_density != log_student_t && of->log_density != log_negative_binomial;
        assert_true(report.converged && (report.rounds == 1 || !is_exact));

        for (int64_t row = 0; row < given.named.rows; ++row) {
            given.named.values[row] = states[row] == 0 ? given.named.values[row] : NAN;
        }
        given.named.states = 1;
        const markov_model *alone =
            fit_named(on->engine, &given.named, FIT_OPTIONS(.tolerance = 1e-10), NULL);
        for (int k = 0; k < parameter_count(of); ++k) {
            assert_near(*values_of(model, of->names[k]), *values_of(alone, of->names[k]), 1e-5);
        }
    }
}

static void light_tails_reach_the_limiting_family(const target *on) {
    scalar_problem given = problem_of("student_t", 1, 1, LENGTHS(200));
    for (int64_t row = 0; row < given.named.rows; ++row) {
        given.named.values[row] = (double)(row % 5);
    }
    markov_fit_report report = {.struct_size = sizeof report};
    const markov_model *model = fit_named(on->engine, &given.named, FIT_DEFAULTS, &report);
    assert_true(report.converged && report.rounds < 50);
    /* So near the limit, a round gains less than the tolerance. */
    assert_near(1e4 / *values_of(model, "degrees_of_freedom"), 1.001, 0.001);
    assert_near(*values_of(model, "scales"), sqrt(2), 1e-3);

    for (int64_t row = 0; row < given.named.rows; ++row) {
        given.named.values[row] += 5;
    }
    given.named.family = "negative_binomial";
    given.columns[0] = case_of("poisson");
    fit_named(on->engine, &given.named, FIT_DEFAULTS, &report);
    assert_true(report.converged && report.rounds < 50);
    assert_near(report.log_likelihood, log_likelihood(&given, REALS(7)), 1e-3);
}

static void fits_do_not_depend_on_units(const target *on) {
    static const char *const families[] = {"exponential", "gamma", "log_normal", "student_t"};
    for (int64_t i = 0; i < COUNT(families); ++i) {
        describe_case("%s", families[i]);
        const scalar_problem given = problem_of(families[i], 2, 1, LENGTHS(300));
        markov_fit_report before = {.struct_size = sizeof before};
        markov_fit_report after = before;
        fit_named(on->engine, &given.named, FIT_OPTIONS(.starts = 8), &before);
        for (int64_t row = 0; row < given.named.rows; ++row) {
            given.named.values[row] = 1e-20 * (given.named.values[row] + (i == 3 ? 1e7 : 0));
        }
        fit_named(on->engine, &given.named, FIT_OPTIONS(.starts = 8), &after);
        assert_near(after.log_likelihood + 300 * log(1e-20), before.log_likelihood, 1e-4);
    }
}

static void floors_hold_and_the_search_avoids_them(const target *on) {
    static const char *const families[] = {"exponential", "gamma", "log_normal", "student_t",
                                           "von_mises"};
    for (int64_t i = 0; i < COUNT(families); ++i) {
        describe_case("%s", families[i]);
        scalar_problem given = problem_of(families[i], 2, 1, LENGTHS(120));
        const double tie = i == 0 ? 0 : 1.5;
        for (int64_t row = 0; row < given.named.rows; row += 17) {
            given.named.values[row] = tie;
        }
        markov_fit_report report = {.struct_size = sizeof report};
        given.named.states = 3;
        fit_named(on->engine, &given.named, FIT_OPTIONS(.starts = 30), &report);
        assert_int_equal(report.floored_states, 0);

        for (int64_t row = 0; row < given.named.rows; ++row) {
            given.named.values[row] = tie;
        }
        given.named.states = 1;
        fit_named(on->engine, &given.named, FIT_DEFAULTS, &report);
        assert_true(isfinite(report.log_likelihood) && report.converged);
        assert_int_equal(report.floored_states, 1);
    }
}

static void bad_values_are_refused_by_place(const target *on) {
    static const struct {
        int64_t column;
        double value;
        const char *rule;
    } faults[] = {{0, INFINITY, "1e90"},
                  {1, 2.5, "whole number"},
                  {2, -1, "numbered 0 to 2"},
                  {3, 2, "0 or 1"},
                  {4, -1, "whole number"},
                  {5, -1e-9, "from 0"},
                  {6, 0, "zero_inflated_gamma"},
                  {7, -1, "from 0"},
                  {8, 0, "zero_inflated_gamma"},
                  {9, -INFINITY, "1e90"},
                  {10, 90, "radians"}};
    for (int64_t i = 0; i < COUNT(faults); ++i) {
        const scalar_problem given = problem_of(every_family, 2, COUNT(cases), LENGTHS(3, 4));
        given.named.values[5 * COUNT(cases) + faults[i].column] = faults[i].value;
        char place[64];
        snprintf(place, sizeof place, "[5][%d] (sequence 1, step 2)", (int)faults[i].column);
        const markov_observations observations = named_observations(&given.named);
        double total = 0;
        assert_invalid(markov_score(create_named(on->engine, &given.named), &observations, NULL,
                                    &total, NULL, NULL),
                       place, faults[i].rule);
        markov_model *model = NULL;
        assert_invalid(try_fit_named(on->engine, &given.named, FIT_DEFAULTS, &model, NULL), place);
    }
}

static void bad_models_and_options_are_refused_by_name(const target *on) {
    named_problem given = problem_of("gamma,von_mises", 2, 2, LENGTHS(9)).named;
    markov_model *model = NULL;
    const markov_parameter prior = {"shapes_0", markov_vector(REALS(1), MARKOV_FLOAT64, 1)};
    assert_invalid(try_fit_named(on->engine, &given,
                                 FIT_OPTIONS(.priors = &prior, .prior_count = 1), &model, NULL),
                   "no prior \"shapes_0\"");
    assert_invalid(try_fit_named(on->engine, &given, FIT_OPTIONS(.symbols = 2), &model, NULL),
                   "options.symbols", "gamma,von_mises");
    ((double *)given.parameters[5].values.data)[1] = -1;
    assert_invalid(try_create_named(on->engine, &given, &model), "concentrations_1[1]", "is -1");
    given.covariance = "diag";
    assert_invalid(try_create_named(on->engine, &given, &model), "covariance", "has none");
    given.covariance = NULL;
    given.family = "gamma,gamma";
    assert_invalid(try_create_named(on->engine, &given, &model), "\"shapes_1\" is missing");
    given.family = "gamma,likelihood";
    assert_invalid(try_create_named(on->engine, &given, &model), "entry 1, \"likelihood\"");
    given.family = "gamma,von_mises,gamma";
    assert_invalid(try_fit_named(on->engine, &given, FIT_DEFAULTS, &model, NULL),
                   "lists 3 columns");
}

static void a_probability_of_zero_makes_a_value_impossible(const target *on) {
    const named_problem given = problem_of("zero_inflated_gamma,von_mises", 2, 2, LENGTHS(9)).named;
    memset(given.parameters[4].values.data, 0, 2 * sizeof(double));
    given.values[8] = 0;
    const markov_observations observations = named_observations(&given);
    double total = 0;
    assert_ok(
        markov_score(create_named(on->engine, &given), &observations, NULL, &total, NULL, NULL));
    assert_near(total, -INFINITY, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, each_family_follows_its_formula),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, columns_may_each_have_their_own_family),
        TEST_ON(ONCE, each_family_recovers_its_parameters),
        TEST_ON(ONCE, rounds_never_lose_and_reach_the_maximum),
        TEST_ON(ONCE, labelled_rows_fit_each_state_apart),
        TEST_ON(ONCE, light_tails_reach_the_limiting_family),
        TEST_ON(ONCE, fits_do_not_depend_on_units),
        TEST_ON(ONCE, floors_hold_and_the_search_avoids_them),
        TEST_ON(ONCE, bad_values_are_refused_by_place),
        TEST_ON(ONCE, bad_models_and_options_are_refused_by_name),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, a_probability_of_zero_makes_a_value_impossible),
    };
    return RUN_TESTS(tests);
}
