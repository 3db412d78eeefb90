/* Draws against closed forms. Each bound is five standard errors. */
#include "support/agreement.h"
#include "support/density.h"

enum { DRAWS = 200000 };

typedef struct sample {
    double *values;
    double *states;
} sample;

static sample draw(markov_engine *engine, const hmm *model, markov_sample_options options,
                   int64_t rows) {
    const buffer values = new_buffer(MARKOV_FLOAT64, C_ORDER, rows, column_count(model));
    const buffer states = new_buffer(MARKOV_INT32, C_ORDER, rows, AS_VECTOR);
    options.struct_size = sizeof options;
    assert_ok(markov_sample(create_model(engine, model), &options, &values.array, &states.array));
    return (sample){drain_buffer(&values), drain_buffer(&states)};
}

static hmm model_from(recipe from) {
    return random_problem(from, LENGTHS(0)).model;
}

/** The mean of independent draws, with its standard error. */
typedef struct average {
    double count;
    double sum;
    double squares;
} average;

static void add(average *to, double value) {
    to->count += 1;
    to->sum += value;
    to->squares += value * value;
}

static void assert_average(const average *of, double expected) {
    assert_true(of->count > 1000);
    const double mean = of->sum / of->count;
    assert_near(mean, expected, 5 * sqrt((of->squares / of->count - mean * mean) / of->count));
}

static void states_follow_the_initial_and_transition_probabilities(const target *on) {
    enum { STATES = 3, LENGTH = 5 };
    hmm model = model_from((recipe){.states = STATES});
    model.initial = REALS(.7, 0, .3);
    model.transitions = REALS(.1, .9, 0, 0, .6, .4, .5, .2, .3);
    int64_t *lengths = SCRATCH(int64_t, DRAWS / LENGTH);
    for (int64_t i = 0; i < DRAWS / LENGTH; ++i) {
        lengths[i] = LENGTH;
    }
    const markov_sample_options options = {.lengths = lengths, .sequences = DRAWS / LENGTH};
    const double *states = draw(on->engine, &model, options, DRAWS).states;
    average starts[STATES] = {{0}};
    average moves[STATES * STATES] = {{0}};
    for (int64_t row = 0; row < DRAWS; ++row) {
        average *next = row % LENGTH == 0 ? starts : moves + (int64_t)states[row - 1] * STATES;
        for (int state = 0; state < STATES; ++state) {
            add(&next[state], states[row] == state);
        }
    }
    for (int i = 0; i < STATES * STATES; ++i) {
        assert_average(&starts[i % STATES], model.initial[i % STATES]);
        assert_average(&moves[i], model.transitions[i]);
    }
}

static double covariance_of(const hmm *model, int64_t state, int64_t i, int64_t j) {
    if (model->family == POISSON) {
        return i == j ? model->emissions[state * model->width + i] : 0;
    }
    return covariance_entry(model, state, i, j);
}

static void check_moments(const hmm *model, sample drawn, int64_t state, int64_t i, int64_t j) {
    const double *means = model->emissions + state * model->width;
    average first = {0};
    average second = {0};
    average third = {0};
    average fourth = {0};
    for (int64_t row = 0; row < DRAWS; ++row) {
        const double *values = drawn.values + row * model->width;
        if (drawn.states[row] == (double)state) {
            const double offset = values[i] - means[i];
            assert_true(model->family != POISSON || values[i] == fabs(round(values[i])));
            add(&first, offset);
            add(&second, offset * (values[j] - means[j]));
            add(&third, offset * offset * offset);
            add(&fourth, offset * offset * offset * offset);
        }
    }
    const double variance = covariance_of(model, state, i, i);
    const double higher_cumulants = model->family == POISSON ? variance : 0;
    assert_average(&first, 0);
    assert_average(&second, covariance_of(model, state, i, j));
    assert_average(&third, higher_cumulants);
    assert_average(&fourth, 3 * variance * variance + higher_cumulants);
}

static void check_all_moments(const target *on, const hmm *model) {
    const sample drawn = draw(on->engine, model, (markov_sample_options){.seed = 1}, DRAWS);
    for (int64_t state = 0; state < model->states; ++state) {
        for (int64_t entry = 0; entry < model->width * model->width; ++entry) {
            check_moments(model, drawn, state, entry / model->width, entry % model->width);
        }
    }
}

static void gaussians_have_their_moments(const target *on) {
    for (emission_family family = 0; is_gaussian(family); ++family) {
        const hmm model = model_from((recipe){.family = family, .states = 2});
        check_all_moments(on, &model);
    }
}

static void counts_have_their_moments_at_any_rate(const target *on) {
    hmm model = model_from((recipe){.family = POISSON, .states = 4, .width = 2});
    model.emissions = REALS(0, 0.1, 3, 9.5, 12, 80, 1000, 1e6);
    check_all_moments(on, &model);
}

static void symbols_have_their_frequencies(const target *on) {
    const hmm model = model_from((recipe){.family = CATEGORICAL, .dynamics = DENSE, .states = 2});
    memcpy(model.emissions, REALS(0, .1, .6, .3, 0), 5 * sizeof(double));
    const sample drawn = draw(on->engine, &model, (markov_sample_options){0}, DRAWS);
    for (int64_t i = 0; i < model.states * model.width; ++i) {
        average share = {0};
        for (int64_t row = 0; row < DRAWS; ++row) {
            if ((int64_t)drawn.states[row] == i / model.width) {
                add(&share, (int64_t)drawn.values[row] == i % model.width);
            }
        }
        assert_average(&share, model.emissions[i]);
    }
}

/** The rows fall short of 1 by rounding, and the state after them has probability zero. */
static void the_sampler_stays_in_range(const target *on) {
    enum { MANY = 10000000 };
    const hmm model = {LIKELIHOOD,
                       3,
                       3,
                       REALS(.5, .4999995, 0),
                       REALS(.5, .4999995, 0, .5, .4999995, 0, 0, 0, 1),
                       NULL,
                       NULL};
    int8_t *states = SCRATCH(int8_t, MANY);
    const markov_array output = markov_vector(states, MARKOV_INT8, MANY);
    assert_ok(markov_sample(create_model(on->engine, &model), NULL, NULL, &output));
    average share = {0};
    for (int64_t row = 0; row < MANY; ++row) {
        assert_that(states[row] == 0 || states[row] == 1, "drew state %d", states[row]);
        add(&share, states[row]);
    }
    assert_average(&share, .4999995 / .9999995);
}

static void a_seed_gives_the_same_draws_on_every_device(const target *on) {
    enum { ROWS = 3000 };
    for (emission_family family = 0; !is_supplied(family); ++family) {
        const hmm model = model_from((recipe){.family = family, .states = 3});
        markov_sample_options options = {
            .seed = 7, .lengths = (const int64_t[]){1000, 0, 1000, 1000}, .sequences = 4};
        const sample right = draw(reference_engine(), &model, options, ROWS);
        const sample drawn = draw(on->engine, &model, options, ROWS);
        assert_all_near(drawn.values, right.values, ROWS * column_count(&model), 0);
        assert_all_near(drawn.states, right.states, ROWS, 0);
        assert_memory_not_equal(drawn.states, drawn.states + 1000, 1000 * sizeof(double));
        options.seed += 1ULL << 32U;
        const sample other = draw(on->engine, &model, options, ROWS);
        assert_memory_not_equal(other.states, right.states, ROWS * sizeof(double));
    }
}

static void draws_do_not_depend_on_the_outputs(const target *on) {
    enum { ROWS = 500 };
    const hmm model = model_from((recipe){.family = POISSON, .states = 3});
    const markov_model *handle = create_model(on->engine, &model);
    const sample right = draw(on->engine, &model, (markov_sample_options){0}, ROWS);
    for (markov_type type = MARKOV_FLOAT64; type <= MARKOV_UINT8; ++type) {
        const buffer values = new_buffer(type, (int)type % ORDER_COUNT, ROWS, model.width);
        assert_ok(markov_sample(handle, NULL, &values.array, NULL));
        assert_all_near(drain_buffer(&values), right.values, ROWS * model.width, 0);
    }
    for (markov_type type = MARKOV_INT64; type <= MARKOV_UINT8; ++type) {
        const buffer states = new_buffer(type, (int)type % ORDER_COUNT, ROWS, AS_VECTOR);
        assert_ok(markov_sample(handle, NULL, NULL, &states.array));
        assert_all_near(drain_buffer(&states), right.states, ROWS, 0);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, states_follow_the_initial_and_transition_probabilities),
        TEST_ON(ONCE, gaussians_have_their_moments),
        TEST_ON(ONCE, counts_have_their_moments_at_any_rate),
        TEST_ON(ONCE, symbols_have_their_frequencies),
        TEST_ON(EVERY_TARGET, the_sampler_stays_in_range),
        TEST_ON(EVERY_TARGET, a_seed_gives_the_same_draws_on_every_device),
        TEST_ON(ONCE, draws_do_not_depend_on_the_outputs),
    };
    return RUN_TESTS(tests);
}
