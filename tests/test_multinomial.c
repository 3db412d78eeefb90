/* The multinomial family. */
#include "support/named.h"

static const double *shares_of(const named_problem *given, int64_t state) {
    return (const double *)given->parameters[2].values.data + state * given->columns;
}

/** Draws rows of 0 to `most` trials. */
static void draw_counts(const named_problem *given, int64_t most) {
    rng random = {5};
    int64_t *counts = SCRATCH(int64_t, given->rows);
    for (int64_t row = 0; row < given->rows; ++row) {
        counts[row] = random_below(&random, most + 1);
    }
    const markov_array trials = markov_vector(counts, MARKOV_INT64, given->rows);
    draw_values(given, (markov_sample_options){.trials = &trials});
    for (int64_t i = 0; i < given->rows * given->columns; ++i) {
        counts[i / given->columns] -= (int64_t)given->values[i];
    }
    for (int64_t row = 0; row < given->rows; ++row) {
        assert_int_equal(counts[row], 0);
    }
}

static named_problem random_counts(int64_t states, int64_t columns, bool zeros, bool missing) {
    named_problem given =
        new_named_problem("multinomial", NULL, states, columns, LENGTHS(150, 0, 1, 70));
    double *shares = add_parameter(&given, "probabilities", NULL, LENGTHS(states, columns));
    rng random = {7};
    for (int64_t state = 0; state < states; ++state) {
        random_distribution(&random, zeros, shares + state * columns, columns);
    }
    draw_counts(&given, 12);
    if (missing) {
        drop_values(&given);
    }
    describe_case("%d states, zeros %d, missing %d", (int)states, zeros, missing);
    return given;
}

typedef struct observed_part {
    long double trials;
    long double mass;
} observed_part;

static observed_part observed_part_of(const named_problem *given, int64_t row, int64_t state) {
    observed_part part = {0, 0};
    for (int64_t column = 0; column < given->columns; ++column) {
        const double count = given->values[row * given->columns + column];
        part.trials += isnan(count) ? 0 : count;
        part.mass += isnan(count) ? 0 : shares_of(given, state)[column];
    }
    return part;
}

static double log_multinomial(const named_problem *given, int64_t row, int64_t state) {
    const observed_part part = observed_part_of(given, row, state);
    long double total = lgammal(part.trials + 1);
    for (int64_t column = 0; column < given->columns; ++column) {
        const double count = given->values[row * given->columns + column];
        const double share = shares_of(given, state)[column];
        if (count > 0) {
            total += share > 0 ? count * logl(share / part.mass) - lgammal(count + 1) : -INFINITY;
        }
    }
    return (double)total;
}

static markov_report assert_multinomial_right(const target *on, const named_problem *given) {
    const int64_t states = given->states;
    const int64_t columns = given->columns;
    double *table = SCRATCH(double, (given->rows * states));
    for (int64_t i = 0; i < given->rows * states; ++i) {
        table[i] = log_multinomial(given, i / states, i % states);
    }
    markov_report report;
    const double *smoothed = assert_infers_as_table(on, given, table, &report);
    const double *fitted =
        values_of(refit_named(on->engine, given, FIT_DEFAULTS, NULL), "probabilities");
    for (int64_t state = 0; state < states; ++state) {
        double *counts = SCRATCH(double, columns);
        double total = 0;
        for (int64_t i = 0; i < given->rows * columns; ++i) {
            const observed_part part = observed_part_of(given, i / columns, state);
            const double share = shares_of(given, state)[i % columns];
            const double expected = part.mass > 0 ? (double)(part.trials * share / part.mass) : 0;
            const double count = smoothed[i / columns * states + state] *
                                 (isnan(given->values[i]) ? expected : given->values[i]);
            counts[i % columns] += count;
            total += count;
        }
        for (int64_t column = 0; column < columns; ++column) {
            assert_near(fitted[state * columns + column], counts[column] / total,
                        probability_tolerance(on) / fmin(total, 1));
        }
    }
    return report;
}

static void agrees_with_the_formulas(const target *on) {
    for (int variant = 0; variant < 4; ++variant) {
        const named_problem given = random_counts(3, 4, variant / 2, variant % 2);
        assert_in_precision(on, assert_multinomial_right(on, &given));
    }
}

static void agrees_in_each_shape_and_in_chunks(const target *on) {
    force_number(on, "chunk_length", 32);
    for (int64_t i = 0; i < (on->compiles_slowly ? 0 : SHAPE_CASE_COUNT); ++i) {
        force(on, "shape", shape_cases[i].shape);
        const named_problem given = random_counts(shape_cases[i].states, 11, false, i % 2);
        assert_multinomial_right(on, &given);
    }
}

static void keeps_its_digits_at_ten_million_trials(const target *on) {
    named_problem given = new_named_problem("multinomial", NULL, 3, 4, LENGTHS(40));
    add_parameter(&given, "probabilities",
                  REALS(.1, .2, .3, .4, .1001, .1999, .3, .4, .1, .2, .3002, .3998), LENGTHS(3, 4));
    draw_counts(&given, 10000000);
    assert_multinomial_right(on, &given);
}

static void recovers_its_parameters(const target *on) {
    named_problem given = new_named_problem("multinomial", NULL, 3, 3, LENGTHS(3000, 3000));
    add_parameter(&given, "probabilities", REALS(.1, .3, .6, .3, .5, .2, .6, .1, .3),
                  LENGTHS(3, 3));
    draw_counts(&given, 60);
    drop_values(&given);
    SIZED(markov_fit_report, report);
    const markov_model *fitted = fit_named(on->engine, &given, FIT_DEFAULTS, &report);
    assert_true(report.converged);
    assert_int_equal(report.free_parameters, 14);
    assert_recovered(fitted, &given, "transitions", 0.025);
    assert_recovered(fitted, &given, "probabilities", 0.01);
    assert_reloads(on->engine, fitted);
}

static void draws_have_the_binomial_variance(const target *on) {
    (void)on;
    enum { ROWS = 20000 };
    for (int64_t count = 10; count < 1000000; count *= 30) {
        const double trials = (double)count;
        named_problem given = new_named_problem("multinomial", NULL, 1, 3, LENGTHS(ROWS));
        add_parameter(&given, "probabilities", REALS(.2, 0, .8), LENGTHS(1, 3));
        const markov_array one = markov_vector(&trials, MARKOV_FLOAT64, 1);
        draw_values(&given, (markov_sample_options){.trials = &one});
        double mean = 0;
        double squares = 0;
        for (int64_t row = 0; row < ROWS; ++row) {
            const double z = (given.values[3 * row] - .2 * trials) / sqrt(.16 * trials);
            mean += z / ROWS;
            squares += z * z / ROWS;
            assert_near(given.values[3 * row + 1], 0, 0);
        }
        assert_near(mean, 0, 4 / sqrt(ROWS));
        assert_near(squares, 1, 4 * sqrt(2.0 / ROWS));
    }
}

static void refuses_bad_input_by_place(const target *on) {
    named_problem given = random_counts(2, 3, false, false);
    markov_model *model = create_named(on->engine, &given);
    const markov_array bytes = markov_matrix(SCRATCH(int8_t, 6), MARKOV_INT8, 2, 3);
    assert_invalid(markov_sample(model, NULL, &bytes, NULL), "needs options.trials");
    markov_array trials = markov_vector(REALS(3, 2.5), MARKOV_FLOAT64, 2);
    markov_sample_options options = {.struct_size = sizeof options, .trials = &trials};
    assert_invalid(markov_sample(model, &options, &bytes, NULL), "options.trials[1] is 2.5");
    trials.data = REALS(3, 200);
    assert_invalid(markov_sample(model, &options, &bytes, NULL), "values.type must hold 200");
    options.regressors = &trials;
    assert_invalid(markov_sample(model, &options, &bytes, NULL), "options.regressors is set");

    markov_model *fitted = NULL;
    given.values[7] = -1;
    assert_invalid(try_fit_named(on->engine, &given, FIT_DEFAULTS, &fitted, NULL),
                   "observations[2][1]", "count");
    given.columns = 1;
    assert_invalid(try_fit_named(on->engine, &given, FIT_DEFAULTS, &fitted, NULL), "categorical");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, agrees_with_the_formulas),
        TEST_ON(FAST_TARGETS, agrees_in_each_shape_and_in_chunks),
        TEST_ON(EVERY_TARGET, keeps_its_digits_at_ten_million_trials),
        TEST_ON(ONCE, recovers_its_parameters),
        TEST_ON(ONCE, draws_have_the_binomial_variance),
        TEST_ON(ONCE, refuses_bad_input_by_place),
    };
    return RUN_TESTS(tests);
}
