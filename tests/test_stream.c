/* A stream gives what the batch calls give, survives bad input, and resumes bit for bit. */
#include "support/enumerate.h"
#include "support/generate.h"
#include "support/predict.h"
#include "support/random.h"

#include <pthread.h>
#include <unistd.h>

#define TWO_MEANS MIXING "'means': [0, 2], 'covariances': [1, 2]"
#define EXACT_COIN STAYING "'probabilities': [[1, 0, 0], [0.5, 0.5, 0]]"

static markov_stream_info info_of(const markov_stream *stream) {
    SIZED(markov_stream_info, info);
    assert_ok(markov_stream_describe(stream, &info));
    return info;
}

static double *smoothed_of(const markov_stream *stream, int64_t lag, int64_t states) {
    const markov_array output = markov_vector(SCRATCH(double, states), MARKOV_FLOAT64, states);
    assert_ok(lag == 0 ? markov_stream_filtered(stream, &output)
                       : markov_stream_smoothed(stream, lag, &output));
    return output.data;
}

static char *json_of(const markov_stream *stream) {
    const char *json = NULL;
    assert_ok(markov_stream_to_json(stream, &json));
    return memcpy(SCRATCH(char, (int64_t)strlen(json) + 1), json, strlen(json));
}

static markov_stream *resumed(const markov_model *model, const markov_stream *stream) {
    markov_stream *copy = NULL;
    assert_ok(markov_stream_from_json(model, json_of(stream), &copy));
    return scratch_stream(copy);
}

static void push_block(markov_stream *stream, markov_observations block) {
    assert_ok(markov_stream_push_block(stream, &block, NULL));
}

/** Compares all that a stream can tell with the smoothed probabilities of its rows. */
static void assert_stream_is(const target *on, const markov_stream *stream, int64_t states,
                             int64_t rows, double score, const double *smoothed) {
    const markov_stream_info info = info_of(stream);
    assert_int_equal(info.steps, rows);
    assert_near(info.log_likelihood, score, score_tolerance(on, score, rows));
    for (int64_t lag = 0; lag <= info.lag && lag < rows; ++lag)
        assert_all_near(smoothed_of(stream, lag, states), smoothed + (rows - 1 - lag) * states,
                        states, probability_tolerance(on));
}

/** Streams row by row, resuming now and then, and in blocks. Both must equal the batch call. */
static void assert_equals_batch(const target *on, const markov_model *model, const double *values,
                                int64_t rows, int64_t lag) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    markov_stream *by_row = new_stream(model, lag);
    markov_stream *by_block = new_stream(model, lag);
    double *smoothed = SCRATCH(double, (rows * info.states));
    for (int64_t done = 0, size = 0; done < rows; done += size) {
        size = 2 * size + 1 < rows - done ? 2 * size + 1 : rows - done;
        by_row = resumed(model, by_row);
        for (int64_t row = done; row < done + size; ++row)
            assert_ok(markov_stream_push(by_row, values + row * info.columns, info.columns));
        push_block(by_block, rows_of(values + done * info.columns, size, info.columns));
        assert_string_equal(json_of(by_row), json_of(by_block));
        const markov_observations all = rows_of(values, done + size, info.columns);
        const markov_array output =
            markov_matrix(smoothed, MARKOV_FLOAT64, done + size, info.states);
        double score = 0;
        assert_ok(markov_smooth(model, &all, NULL, &output, &score, NULL, NULL));
        assert_stream_is(on, by_row, info.states, done + size, score, smoothed);
    }
}

static void equals_enumeration_at_every_step(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family)
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
            const recipe from = {family, dynamics, .states = 3, .seed = family, .missing = true};
            const problem given = random_problem(from, LENGTHS(6));
            const int64_t columns = column_count(&given.model);
            markov_stream *stream = new_stream(create_model(on->engine, &given.model), 3);
            for (int64_t rows = 1; rows <= given.rows; ++rows) {
                assert_ok(markov_stream_push(stream, given.values + (rows - 1) * columns, columns));
                const problem so_far = cut_or_padded(&given, rows);
                const outcome right = enumerate_paths(&so_far).of[SMOOTH];
                assert_stream_is(on, stream, 3, rows, right.total, right.output);
            }
            release_scratch();
        }
}

static void equals_batch_on_long_sequences(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family)
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
            const recipe from = {family, dynamics, .states = 2 + family, .signal = 1 + 5 * dynamics,
                                 .missing = true};
            const problem given = random_problem(from, LENGTHS(700));
            assert_equals_batch(on, create_model(on->engine, &given.model), given.values, 700, 9);
            release_scratch();
        }
}

/** A value that is real, positive, positive or zero, a count, or a bit; or now and then missing. */
static double draw(rng *random, char kind) {
    const double real = 2 * random_normal(random);
    if (random_below(random, 12) == 0)
        return NAN;
    if (kind == 'c' || kind == 'b')
        return (double)random_below(random, kind == 'c' ? 9 : 2);
    return kind == 'r' ? real : kind == 'z' ? fmax(real, 0) : exp(real / 2);
}

static void equals_batch_for_every_kind_of_model(const target *on) {
    static const char *const models[][3] = {
        {"b", "bernoulli", MIXING "'probabilities': [0.2, 0.7]"},
        {"c", "negative_binomial", MIXING "'means': [2, 6], 'dispersions': [1, 3]"},
        {"p", "exponential", MIXING "'rates': [0.5, 2]"},
        {"p", "gamma", MIXING "'shapes': [0.5, 3], 'scales': [1, 2]"},
        {"p", "log_normal", MIXING "'log_means': [0, 1], 'log_variances': [1, 2]"},
        {"r", "student_t",
         MIXING "'locations': [0, 1], 'scales': [1, 2], 'degrees_of_freedom': [3, 8]"},
        {"zr", "zero_inflated_gamma,von_mises",
         MIXING "'shapes_0': [1, 3], 'scales_0': [1, 2], 'zero_probabilities_0': [0.5, 0.1], "
                "'means_1': [0, 3], 'concentrations_1': [1, 2]"},
        {"r", "gaussian_mixture",
         MIXING "'weights': [[0.3, 0.7], [0.5, 0.5]], 'means': [[0, 1], [-2, 3]], "
                "'covariances': [[1, 2], [1, 1]]"},
        {"ccc", "multinomial", MIXING "'probabilities': [[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]]"},
        {"rr", "regression",
         MIXING "'intercepts': [0, 1], 'coefficients': [[0.5], [-1]], 'variances': [4, 9], "
                "'lag_coefficients': [[0.5, 0.1, -0.2], [-0.3, 0.2, 0.4]]"},
        {"c", "poisson",
         "'transitions': [0.9, 0.1, 0.8, 0.2, 0.3, 0.7], 'transition_starts': [0, 2, 4, 6], "
         "'transition_targets': [0, 1, 1, 2, 0, 2], 'rates': [1, 4, 7]"},
    };
    rng random = {1};
    for (int64_t i = 0; i < COUNT(models); ++i) {
        const int64_t columns = (int64_t)strlen(models[i][0]);
        double *values = SCRATCH(double, 200 * columns);
        for (int64_t entry = 0; entry < 200 * columns; ++entry)
            values[entry] = draw(&random, models[i][0][entry % columns]);
        assert_equals_batch(on, written_model(on->engine, models[i][1], models[i][2]), values, 200,
                            i % 3);
    }
}

/* The first 400 rows each favour state 0 by ten to one, and the next 401 favour state 1. */
static void a_state_far_behind_comes_back(const target *on) {
    const markov_model *model =
        written_model(on->engine, "likelihood", STAYING "'initial': [0.5, 0.5]");
    markov_stream *stream = new_stream(model, 500);
    for (int64_t row = 0; row < 801; ++row) {
        if (row == 400) {
            assert_all_near(smoothed_of(stream, 0, 2), REALS(1, 0), 2, 0);
            stream = resumed(model, stream);
        }
        assert_ok(markov_stream_push(stream, row < 400 ? REALS(1, .1) : REALS(.1, 1), 2));
    }
    assert_near(info_of(stream).log_likelihood, log(.55) + 400 * log(.1), 1e-10);
    for (int64_t lag = 0; lag <= 500; lag += 100)
        assert_all_near(smoothed_of(stream, lag, 2), REALS(1. / 11, 10. / 11), 2, 1e-10);
}

static void extreme_numbers(const target *on) {
    const markov_model *model = written_model(
        on->engine, "log_likelihood",
        "'initial': [0, 0.25, 0.75], 'transitions': [[1, 0, 0], [0, 1, 0], [0, 0, 1]]");
    markov_stream *stream = new_stream(model, 2);
    for (int64_t row = 0; row < 3; ++row)
        assert_ok(markov_stream_push(stream, REALS(0, -1e308, -1e308), 3));
    stream = resumed(model, stream);
    assert_near(info_of(stream).log_likelihood, -INFINITY, 0);
    assert_all_near(smoothed_of(stream, 2, 3), REALS(0, .25, .75), 3, 1e-12);

    /* The only possible path takes a tiny start, and then a tiny transition. */
    stream =
        new_stream(written_model(on->engine, "likelihood",
                                 "'initial': [1e-300, 1], 'transitions': [[1, 1e-300], [1, 0]]"),
                   1);
    push_block(stream, rows_of(REALS(1e-300, 1, 0, 1), 2, 2));
    assert_stream_is(on, stream, 2, 2, 3 * log(1e-300), REALS(1, 0, 0, 1));
}

static void the_log_likelihood_does_not_drift(const target *on) {
    markov_stream *stream =
        new_stream(written_model(on->engine, "log_likelihood", "'transitions': [[1]]"), 0);
    for (int64_t row = 0; row < 100000; ++row)
        assert_ok(markov_stream_push(stream, REALS(-.1), 1));
    assert_near(info_of(stream).log_likelihood, -1e4, 2e-12);
}

static void blocks_take_missing_codes_and_known_states(const target *on) {
    markov_stream *stream =
        new_stream(written_model(on->engine, "poisson", MIXING "'rates': [1, 4]"), 1);
    const markov_array states = markov_vector((int8_t[]){1, -1}, MARKOV_INT8, 2);
    push_block(stream,
               (markov_observations){.struct_size = sizeof(markov_observations),
                                     .values = markov_vector((int16_t[]){0, -9}, MARKOV_INT16, 2),
                                     .has_missing_code = 1,
                                     .missing_code = -9,
                                     .labels = &states});
    push_block(stream, rows_of(NULL, 0, 1));
    assert_stream_is(on, stream, 2, 2, log(.4) - 4, REALS(0, 1, .3, .7));
}

static void what_is_refused_changes_nothing(const target *on) {
    markov_stream *stream = new_stream(written_model(on->engine, "categorical", EXACT_COIN), 2);
    const markov_array output = markov_vector(REALS(7, 7), MARKOV_FLOAT64, 2);
    assert_invalid(markov_stream_filtered(stream, &output), "has 0 steps");
    for (int64_t symbol = 0; symbol < 2; ++symbol)
        assert_ok(markov_stream_push(stream, REALS((double)symbol), 1));
    const char *before = json_of(stream);

    assert_invalid(markov_stream_push(stream, REALS(.5), 1), "is 0.5", "step 2 of the stream");
    assert_invalid(markov_stream_push(stream, REALS(3), 1), "is 3", "3 symbols");
    assert_invalid(markov_stream_push(stream, REALS(0, 0), 2), "2 columns", "needs 1");
    assert_invalid(markov_stream_push(stream, NULL, 1), "values is NULL");
    assert_invalid(markov_stream_push(NULL, REALS(0), 1), "stream is NULL");
    assert_fails(markov_stream_push(stream, REALS(2), 1), MARKOV_ERROR_IMPOSSIBLE, "step 2");
    markov_observations block = rows_of(REALS(0, 1, -1), 3, 1);
    assert_invalid(markov_stream_push_block(stream, &block, NULL), "observations[2][0]", "is -1");
    block = rows_of(REALS(0, 1, 2), 3, 1);
    assert_fails(markov_stream_push_block(stream, &block, NULL), MARKOV_ERROR_IMPOSSIBLE,
                 "observations[2]", "step 4");
    block = rows_of(REALS(0, 1), 2, 1);
    block.covariates = &block.values;
    assert_invalid(markov_stream_push_block(stream, &block, NULL), "covariates");
    block.covariates = NULL;
    block.lengths = (const int64_t[]){1, 1};
    block.sequences = 2;
    assert_invalid(markov_stream_push_block(stream, &block, NULL), "2 sequences");
    assert_invalid(markov_stream_smoothed(stream, 2, &output), "has 2 steps", "needs 3");
    assert_invalid(markov_stream_smoothed(stream, 3, &output), "lag is 3");
    assert_invalid(
        markov_stream_filtered(stream, &(markov_array){output.data, MARKOV_FLOAT64, 1, {1}, {0}}),
        "shape");
    assert_all_near(output.data, REALS(7, 7), 2, 0);
    assert_string_equal(json_of(stream), before);
}

static void what_cannot_stream_is_refused(const target *on) {
    markov_stream *stream = NULL;
    const markov_stream_options options = {sizeof options, -1};
    assert_invalid(
        markov_stream_create(written_model(on->engine, "gaussian", TWO_MEANS), &options, &stream),
        "lag is -1");
    const markov_model *varying =
        written_model(on->engine, "poisson", "'transitions': [[[1]], [[1]]], 'rates': [1]");
    assert_fails(markov_stream_create(varying, NULL, &stream), MARKOV_ERROR_UNSUPPORTED, "a stream",
                 "time-varying");
    assert_null(stream);
}

static int32_t look_and_cancel(void *stream, const markov_progress *progress) {
    (void)progress;
    assert_int_equal(info_of(stream).steps, 0);
    assert_invalid(markov_stream_push(stream, REALS(0), 1), "middle of a block");
    return MARKOV_REPLY_CANCEL;
}

static void a_callback_may_read_the_stream_and_cancel(const target *on) {
    markov_stream *stream = new_stream(written_model(on->engine, "gaussian", TWO_MEANS), 0);
    const markov_observations block = rows_of(REALS(0, 1), 2, 1);
    const markov_call_options options = {sizeof options, look_and_cancel, stream};
    assert_fails(markov_stream_push_block(stream, &block, &options), MARKOV_ERROR_CANCELLED);
    push_block(stream, block);
    assert_int_equal(info_of(stream).steps, 2);
}

static void *push_ones(void *stream) {
    for (int64_t row = 0; row < 20000; ++row)
        markov_stream_push(stream, REALS(1), 1);
    return NULL;
}

static void threads_take_turns_and_the_model_may_go(const target *on) {
    const markov_model *model = written_model(on->engine, "gaussian", TWO_MEANS);
    markov_stream *shared = NULL;
    markov_stream *alone = NULL;
    assert_ok(markov_stream_create(model, NULL, &shared));
    assert_ok(markov_stream_create(model, NULL, &alone));
    release_scratch();
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, push_ones, scratch_stream(shared)), 0);
    push_ones(shared);
    pthread_join(other, NULL);
    push_ones(scratch_stream(alone));
    push_ones(alone);
    assert_int_equal(info_of(shared).steps, 40000);
    assert_string_equal(json_of(shared), json_of(alone));
}

static void saves_and_resumes_with_its_own_model_only(const target *on) {
    markov_stream *stream = new_stream(written_model(on->engine, "gaussian", TWO_MEANS), 2);
    push_block(stream, rows_of(REALS(.1, 90, NAN, 2), 4, 1));
    char path[] = "stream-XXXXXX";
    close(mkstemp(path));
    assert_ok(markov_stream_save(stream, path));
    markov_stream *loaded = NULL;
    const markov_model *other = written_model(
        on->engine, "gaussian", MIXING "'means': [0, 2.0000000000000004], 'covariances': [1, 2]");
    assert_fails(markov_stream_load(other, path, &loaded), MARKOV_ERROR_FORMAT, path,
                 "another model");
    const markov_model *same = written_model(reference_engine(), "gaussian", TWO_MEANS);
    assert_ok(markov_stream_load(same, path, &loaded));
    unlink(path);
    assert_string_equal(json_of(scratch_stream(loaded)), json_of(stream));
    assert_fails(markov_stream_load(same, path, &loaded), MARKOV_ERROR_IO, path);
    assert_fails(markov_stream_save(stream, "no-such-folder/stream"), MARKOV_ERROR_IO);
}

static void broken_states_are_refused(const target *on) {
    const markov_model *model = written_model(on->engine, "categorical", EXACT_COIN);
    markov_stream *stream = new_stream(model, 1);
    push_block(stream, rows_of(REALS(1, 0), 2, 1));
    const char *good = json_of(stream);
    static const char *const edits[][3] = {
        {"\"version\": 1", "\"version\": 2", "newer"},
        {"\"stream\"", "\"hmm\"", "kind is"},
        {"\"lag\": 1", "\"lag\": 1000001", "lag is 1000001"},
        {"\"steps\": 2", "\"steps\": -2", "steps is -2"},
        {"\"steps\": 2", "\"steps\": 1", "filtered has 4 entries"},
        {"\"steps\"", "\"stage\": 0, \"steps\"", "\"stage\" is unknown"},
        {"[0, 1, 0, 1]", "[0, 1, 0, 2]", "vector 1 of filtered"},
        {"[0, 1, 0, 1]", "[0, 1, 1, 0]", "vector 1 of filtered"},
        {"[0, 1, 0, 1]", "[\"NaN\", 1, 0, 1]", "vector 0 of filtered"},
        {"[0, 1, 0, 1]", "[0, null, 0, 1]", "filtered[1] is null"},
        {"[]", "[3]", "rows has 1 entries"},
        {"}", "", "ends too soon"},
    };
    for (int64_t i = 0; i < COUNT(edits); ++i) {
        const char *place = strstr(good, edits[i][0]);
        assert_that(place != NULL, "%s lacks %s", good, edits[i][0]);
        char broken[1024];
        snprintf(broken, sizeof broken, "%.*s%s%s", (int)(place - good), good, edits[i][1],
                 place + strlen(edits[i][0]));
        assert_fails(markov_stream_from_json(model, broken, &stream), MARKOV_ERROR_FORMAT,
                     edits[i][2]);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, equals_enumeration_at_every_step),
        TEST_ON(ONCE | REFERENCE, equals_batch_on_long_sequences),
        TEST_ON(ONCE | REFERENCE, equals_batch_for_every_kind_of_model),
        TEST_ON(ONCE, a_state_far_behind_comes_back),
        TEST_ON(ONCE, extreme_numbers),
        TEST_ON(ONCE, the_log_likelihood_does_not_drift),
        TEST_ON(ONCE, blocks_take_missing_codes_and_known_states),
        TEST_ON(ONCE, what_is_refused_changes_nothing),
        TEST_ON(ONCE, what_cannot_stream_is_refused),
        TEST_ON(ONCE, a_callback_may_read_the_stream_and_cancel),
        TEST_ON(ONCE, threads_take_turns_and_the_model_may_go),
        TEST_ON(ONCE, saves_and_resumes_with_its_own_model_only),
        TEST_ON(ONCE, broken_states_are_refused),
    };
    return RUN_TESTS(tests);
}
