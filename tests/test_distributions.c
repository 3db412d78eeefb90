/* The batched primitives. */
#include "support/problem.h"
#include "support/targets.h"

static const struct {
    const char *family;
    const char *names[3];
} forms[] = {{"gaussian", {"means", "variances"}},
             {"student_t", {"locations", "scales", "degrees_of_freedom"}},
             {"log_normal", {"log_means", "log_variances"}},
             {"exponential", {"rates"}},
             {"gamma", {"shapes", "scales"}},
             {"zero_inflated_gamma", {"shapes", "scales", "zero_probabilities"}},
             {"von_mises", {"means", "concentrations"}},
             {"bernoulli", {"probabilities"}},
             {"poisson", {"rates"}},
             {"negative_binomial", {"means", "dispersions"}},
             {"uniform", {"lows", "highs"}}};

typedef struct known_value {
    const char *family;
    double parameters[3];
    double value;
    double log_density;
    double cdf;
    double survival;
} known_value;

/* From SciPy 1.17; the zero-inflated ones are 0.25 of a point and 0.75 of an exponential. */
static const known_value known[] = {
    {"gaussian", {1, 4}, -70, -631.73708571376, 2.4576915406619e-276, 1},
    {"gaussian", {1, 4}, 0.3, -1.6733357137646, 0.36316934882438, 0.63683065117562},
    {"gaussian", {1, 4}, 73, -649.61208571376, 1, 4.1826240657968e-284},
    {"student_t", {1, 2, 3.5}, -1e+40, -410.21005851911, 2.0135717966819e-139, 1},
    {"student_t", {1, 2, 3.5}, 0.2, -1.7831961743847, 0.35617244676722, 0.64382755323278},
    {"student_t", {1, 2, 3.5}, 1e+06, -57.914534791054, 1, 2.0135788441587e-20},
    {"student_t", {0, 1, 2000}, -30, -372.6684017439, 6.8538650955641e-164, 1},
    {"student_t", {0, 1, 2000}, 1.5, -2.0439933787389, 0.93311388179962, 0.066886118200377},
    {"log_normal", {0.5, 0.25}, 1e-07, -536.42990183049, 1.6159212571512e-242, 1},
    {"log_normal", {0.5, 0.25}, 2, -0.99355019992118, 0.65036066189931, 0.34963933810069},
    {"log_normal", {0.5, 0.25}, 1e+08, -660.94806874993, 1, 1.2535711876875e-281},
    {"exponential", {3}, 1e-200, 1.0986122886681, 3e-200, 1},
    {"exponential", {3}, 0.4, -0.10138771133189, 0.6988057880878, 0.3011942119122},
    {"exponential", {3}, 200, -598.90138771133, 1, 2.6503965530043e-261},
    {"gamma", {2.5, 3}, 1e-90, -313.88020114634, 1.9302815285053e-227, 1},
    {"gamma", {2.5, 3}, 6, -2.3435743883011, 0.45058404864722, 0.54941595135278},
    {"gamma", {2.5, 3}, 1900, -625.04013317774, 1, 1.0633313862255e-271},
    {"gamma", {0.05, 1}, 1e-300, 653.26787230225, 1.0272168652717e-15, 1},
    {"gamma", {0.05, 1}, 0.7, -3.3300380043099, 0.98062077338083, 0.019379226619167},
    {"gamma", {0.05, 1}, 40, -46.47331468246, 1, 6.4111669059774e-21},
    {"gamma", {4000, 0.5}, 1200, -447.16450644622, 4.7160419741906e-195, 1},
    {"gamma", {4000, 0.5}, 2010, -4.4276585033787, 0.62588364697247, 0.37411635302753},
    {"gamma", {4000, 0.5}, 3000, -382.91786968148, 1, 7.5218400840691e-167},
    {"von_mises", {0, 2}, -3, -4.6418556010932, 0.001346862288936, 0.99865313771106},
    {"von_mises", {0, 2}, 0.4, -0.81974861988653, 0.69593569331222, 0.30406430668778},
    {"von_mises", {0, 2}, 2.5, -4.2641578389862, 0.99301499430546, 0.0069850056945374},
    {"bernoulli", {0.3}, 0, -0.35667494393873, 0.7, 0.3},
    {"bernoulli", {0.3}, 1, -1.2039728043259, 1, 0},
    {"poisson", {4.5}, 0, -4.5, 0.011108996538242, 0.98889100346176},
    {"poisson", {4.5}, 5, -1.7671047589007, 0.70293043486083, 0.29706956513917},
    {"poisson", {4.5}, 200, -566.91650783715, 1, 1.4160825207379e-248},
    {"poisson", {3000}, 1500, -464.85483344239, 2.6112730097361e-202, 1},
    {"poisson", {3000}, 3000, -4.9221500948079, 0.50485556398892, 0.49514443601108},
    {"poisson", {3000}, 4900, -509.21974137957, 1, 1.1128990813219e-221},
    {"negative_binomial", {6, 1.5}, 0, -2.4141568686512, 0.089442719099992, 0.91055728090001},
    {"negative_binomial", {6, 1.5}, 7, -2.8312735939798, 0.7014770641069, 0.2985229358931},
    {"negative_binomial", {6, 1.5}, 2500, -556.24007993111, 1, 1.0727443157717e-241},
    {"negative_binomial", {900, 400}, 20, -400.85535570931, 8.7426650494692e-175, 1},
    {"negative_binomial", {900, 400}, 910, -4.936043695748, 0.58334001640693, 0.41665998359307},
    {"negative_binomial", {900, 400}, 3000, -349.11281165213, 1, 8.7643082320822e-152},
    {"uniform", {-1, 3}, -1, -1.3862943611199, 0, 1},
    {"uniform", {-1, 3}, 0, -1.3862943611199, 0.25, 0.75},
    {"uniform", {-1, 3}, 3, -1.3862943611199, 1, 0},
    {"zero_inflated_gamma", {1, 2, 0.25}, 0, -1.3862943611199, 0.25, 0.75},
    {"zero_inflated_gamma", {1, 2, 0.25}, 2, -1.9808292530117, 0.72409041912142, 0.27590958087858}};

/** The parameters are scalars, which a test may then replace. */
static markov_distribution distribution_of(const char *family, const double *values) {
    int form = 0;
    while (strcmp(forms[form].family, family) != 0) {
        ++form;
    }
    markov_parameter *parameters = SCRATCH(markov_parameter, 3);
    int count = 0;
    for (; count < 3 && forms[form].names[count]; ++count) {
        parameters[count] = (markov_parameter){forms[form].names[count],
                                               markov_vector(values + count, MARKOV_FLOAT64, 1)};
    }
    return (markov_distribution){sizeof(markov_distribution), family, parameters, count};
}

static double *evaluate(const target *on, const markov_distribution *distribution, int quantity,
                        const double *values, int64_t count) {
    const markov_array in = markov_vector(values, MARKOV_FLOAT64, count);
    const markov_array out = markov_vector(SCRATCH(double, count), MARKOV_FLOAT64, count);
    assert_ok(markov_distribution_evaluate(on->engine, distribution, quantity, &in, NULL, &out));
    return out.data;
}

static double *draw(markov_engine *engine, const markov_distribution *distribution, uint64_t seed,
                    int64_t count) {
    const markov_array out = markov_vector(SCRATCH(double, count), MARKOV_FLOAT64, count);
    assert_ok(markov_distribution_sample(engine, distribution, seed, NULL, &out));
    return out.data;
}

static void values_are_those_of_scipy(const target *on) {
    for (const known_value *row = known; row < known + COUNT(known); ++row) {
        describe_case("%s at %g", row->family, row->value);
        const markov_distribution distribution = distribution_of(row->family, row->parameters);
        const double right[] = {row->log_density, exp(row->log_density), row->cdf, row->survival};
        for (int quantity = 0; quantity < COUNT(right); ++quantity) {
            assert_near(*evaluate(on, &distribution, quantity, &row->value, 1), right[quantity],
                        1e-10 * fabs(right[quantity]));
        }
    }
}

static void odd_values_affect_only_themselves(const target *on) {
    for (const known_value *row = known; row < known + COUNT(known); ++row) {
        describe_case("%s", row->family);
        const markov_distribution distribution = distribution_of(row->family, row->parameters);
        const double values[] = {row->value, NAN,     -INFINITY, INFINITY,
                                 -1.7e308,   1.7e308, 0,         5e-324};
        const double *logs = evaluate(on, &distribution, MARKOV_QUANTITY_LOG_DENSITY, values, 8);
        const double *cdf = evaluate(on, &distribution, MARKOV_QUANTITY_CDF, values, 8);
        assert_all_near(logs, REALS(row->log_density, NAN, -INFINITY, -INFINITY), 4, 1e-9);
        assert_all_near(cdf, REALS(row->cdf, NAN, 0, 1), 4, 1e-10);
        for (int i = 4; i < 8; ++i) {
            assert_that(!isnan(logs[i]) && cdf[i] >= 0 && cdf[i] <= 1, "%g gives %g and %g",
                        values[i], logs[i], cdf[i]);
        }
    }
}

static void the_density_is_zero_outside_the_support(const target *on) {
    static const known_value outside[] = {{"log_normal", {0, 1}, 0, -INFINITY, 0, 1},
                                          {"exponential", {1}, -1e-300, -INFINITY, 0, 1},
                                          {"gamma", {.5, 1}, -1, -INFINITY, 0, 1},
                                          {"zero_inflated_gamma", {1, 1, .5}, -1, -INFINITY, 0, 1},
                                          {"bernoulli", {.25}, .5, -INFINITY, .75, .25},
                                          {"bernoulli", {.25}, 2, -INFINITY, 1, 0},
                                          {"poisson", {0}, 1, -INFINITY, 1, 0},
                                          {"poisson", {2}, -1, -INFINITY, 0, 1},
                                          {"negative_binomial", {1, 1}, 1.5, -INFINITY, .75, .25},
                                          {"negative_binomial", {0, 1}, 1, -INFINITY, 1, 0},
                                          {"uniform", {0, 1}, 1.001, -INFINITY, 1, 0}};
    for (const known_value *row = outside; row < outside + COUNT(outside); ++row) {
        describe_case("%s at %g", row->family, row->value);
        const markov_distribution distribution = distribution_of(row->family, row->parameters);
        const double right[] = {row->log_density, 0, row->cdf, row->survival};
        for (int quantity = 0; quantity < COUNT(right); ++quantity) {
            assert_near(*evaluate(on, &distribution, quantity, &row->value, 1), right[quantity],
                        1e-14);
        }
    }
}

/** The share of draws up to each of the first few, within the DKW bound at a risk of 1e-7. */
static void draws_follow_the_distribution_function(const target *on) {
    enum { DRAWS = 20000, PROBES = 25 };
    for (const known_value *row = known; row < known + COUNT(known); ++row) {
        describe_case("%s", row->family);
        const markov_distribution distribution = distribution_of(row->family, row->parameters);
        const double *draws = draw(on->engine, &distribution, (uint64_t)(row - known), DRAWS);
        const double *cdf = evaluate(on, &distribution, MARKOV_QUANTITY_CDF, draws, PROBES);
        for (int probe = 0; probe < PROBES; ++probe) {
            double below = 0;
            for (int i = 0; i < DRAWS; ++i) {
                below += draws[i] <= draws[probe];
            }
            assert_near(below / DRAWS, cdf[probe], sqrt(log(2 / 1e-7) / (2 * DRAWS)));
        }
    }
}

static void a_draw_depends_on_its_seed_and_place_alone(const target *on) {
    const markov_distribution gamma = distribution_of("gamma", REALS(.5, 2));
    const double *many = draw(scratch_engine(new_engine(on, 3)), &gamma, 7, 9000);
    assert_all_near(draw(scratch_engine(new_engine(on, 1)), &gamma, 7, 5000), many, 5000, 0);
    assert_true(*draw(on->engine, &gamma, 8, 1) != *many);
}

static void parameters_and_values_broadcast(const target *on) {
    const markov_distribution uniform = distribution_of("uniform", REALS(0, 0));
    ((markov_parameter *)uniform.parameters)[1].values =
        markov_matrix((int32_t[]){4, 8}, MARKOV_INT32, 2, 1);
    const markov_array values = markov_vector(REALS(1, 2, 6), MARKOV_FLOAT64, 3);
    markov_array out = markov_matrix(SCRATCH(double, 6), MARKOV_FLOAT64, 2, 3);
    assert_ok(markov_distribution_evaluate(on->engine, &uniform, MARKOV_QUANTITY_CDF, &values, NULL,
                                           &out));
    assert_all_near(out.data, REALS(.25, .5, 1, .125, .25, .75), 6, 0);
    assert_ok(
        markov_distribution_evaluate(on->engine, &uniform, MARKOV_QUANTITY_CDF, &out, NULL, &out));
    assert_near(((double *)out.data)[5], .75 / 8, 0);
    out = markov_matrix(out.data, MARKOV_FLOAT64, 3, 2);
    assert_invalid(markov_distribution_evaluate(on->engine, &uniform, 0, &values, NULL, &out),
                   "highs has shape 2 x 1", "3 x 2");
}

static void bad_calls_name_the_place_and_write_nothing(const target *on) {
    int8_t counts[] = {-1, -1};
    double result = -1;
    const markov_array narrow = markov_vector(counts, MARKOV_INT8, 2);
    const markov_array out = markov_vector(&result, MARKOV_FLOAT64, 1);
    markov_distribution given = distribution_of("poisson", REALS(1000));
    assert_invalid(markov_distribution_sample(on->engine, &given, 0, NULL, &narrow), "too narrow");
    assert_invalid(markov_distribution_evaluate(on->engine, &given, 4, &out, NULL, &out),
                   "quantity is 4");
    given = distribution_of("gamma", REALS(1, 0));
    assert_invalid(markov_distribution_sample(on->engine, &given, 0, NULL, &out), "scales[0] is 0");
    given = distribution_of("uniform", REALS(2, 2));
    assert_invalid(markov_distribution_sample(on->engine, &given, 0, NULL, &out), "lows[0] is 2",
                   "highs[0]");
    given.family = "gaussian";
    assert_invalid(markov_distribution_sample(on->engine, &given, 0, NULL, &out),
                   "\"means\" is missing");
    given.family = "categorical";
    assert_invalid(markov_distribution_sample(on->engine, &given, 0, NULL, &out), "von_mises");
    assert_invalid(markov_distribution_sample(on->engine, NULL, 0, NULL, &out),
                   "distribution is NULL");
    assert_true(result == -1 && counts[0] == -1);

    given = distribution_of("bernoulli", REALS(1));
    assert_ok(markov_distribution_sample(on->engine, &given, 0, NULL, &narrow));
    assert_true(counts[0] == 1 && counts[1] == 1);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, values_are_those_of_scipy),
        TEST_ON(ONCE, odd_values_affect_only_themselves),
        TEST_ON(ONCE, the_density_is_zero_outside_the_support),
        TEST_ON(ONCE, draws_follow_the_distribution_function),
        TEST_ON(ONCE, a_draw_depends_on_its_seed_and_place_alone),
        TEST_ON(ONCE, parameters_and_values_broadcast),
        TEST_ON(ONCE, bad_calls_name_the_place_and_write_nothing),
    };
    return RUN_TESTS(tests);
}
