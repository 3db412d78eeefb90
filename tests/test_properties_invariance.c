/* What must not matter: the states' numbers, the units, the threads, the chunks, the order of a
 * batch, and whether the rows come all at once. */
#include "support/predict.h"
#include "support/specimen.h"

/** In scratch memory. */
typedef struct findings {
    double total;
    double *scores;
    double *best_scores;
    double *filtered;
    double *smoothed;
    double *path;
    /** After one round of EM. */
    markov_model *refitted;
    markov_fit_report fit;
} findings;

static findings findings_of(markov_engine *engine, const specimen *drawn) {
    const named_problem *given = &drawn->given;
    const markov_model *model = specimen_model(engine, drawn);
    const markov_observations data = named_observations(given);
    findings found = {.scores = SCRATCH(double, given->sequences),
                      .best_scores = SCRATCH(double, given->sequences),
                      .filtered = SCRATCH(double, (given->rows * given->states)),
                      .smoothed = SCRATCH(double, (given->rows * given->states)),
                      .path = SCRATCH(double, given->rows),
                      .fit = {.struct_size = sizeof found.fit}};
    markov_sequence_results each = {sizeof each, given->sequences, found.scores, NULL};
    assert_ok(markov_score(model, &data, NULL, &found.total, &each, NULL));
    markov_array output = markov_matrix(found.filtered, MARKOV_FLOAT64, given->rows, given->states);
    assert_ok(markov_filter(model, &data, NULL, &output, NULL, NULL, NULL));
    output.data = found.smoothed;
    assert_ok(markov_smooth(model, &data, NULL, &output, NULL, NULL, NULL));
    int32_t *path = SCRATCH(int32_t, given->rows);
    output = markov_vector(path, MARKOV_INT32, given->rows);
    each.scores = found.best_scores;
    assert_ok(markov_viterbi(model, &data, NULL, &output, NULL, &each, NULL));
    for (int64_t row = 0; row < given->rows; ++row) {
        found.path[row] = path[row];
    }
    found.refitted = fit_named(
        engine, given, FIT_OPTIONS(.start = model, .max_rounds = 1, .tolerance = -1), &found.fit);
    return found;
}

/** The joint log-probability of a path and the values. */
static double path_score(const specimen *drawn, double *path) {
    markov_observations data = named_observations(&drawn->given);
    const markov_array labels = markov_vector(path, MARKOV_FLOAT64, drawn->given.rows);
    data.labels = &labels;
    double score = NAN;
    assert_ok(
        markov_score(specimen_model(reference_engine(), drawn), &data, NULL, &score, NULL, NULL));
    return score;
}

static void assert_same_states(const target *on, const specimen *drawn, const findings *actual,
                               const findings *right) {
    const int64_t rows = drawn->given.rows;
    const int64_t entries = rows * drawn->given.states;
    assert_all_near(actual->filtered, right->filtered, entries, probability_tolerance(on));
    assert_all_near(actual->smoothed, right->smoothed, entries, probability_tolerance(on));
    double steps_apart = 0;
    for (int64_t row = 0; row < rows; ++row) {
        steps_apart += actual->path[row] != right->path[row];
    }
    assert_near(path_score(drawn, actual->path), path_score(drawn, right->path),
                steps_apart * path_tolerance(on));
}

/** `shift` is what `actual` has gained in log-likelihood by a change of units. */
static void assert_same_round(const target *on, const specimen *drawn, const findings *actual,
                              const findings *right, double shift) {
    const double size = fmax(fabs(actual->fit.log_likelihood), fabs(right->fit.log_likelihood));
    assert_near(actual->fit.log_likelihood - shift, right->fit.log_likelihood,
                score_tolerance(on, size, drawn->given.rows));
}

static void assert_same(const target *on, const specimen *drawn, const findings *actual,
                        const findings *right) {
    for (int64_t i = 0; i < drawn->given.sequences; ++i) {
        const int64_t steps = drawn->given.lengths[i];
        assert_near(actual->scores[i], right->scores[i],
                    score_tolerance(on, right->scores[i], steps));
        assert_near(actual->best_scores[i], right->best_scores[i],
                    score_tolerance(on, right->best_scores[i], steps));
    }
    assert_same_states(on, drawn, actual, right);
    assert_same_round(on, drawn, actual, right, 0);
}

static int64_t *shuffled(rng *random, int64_t count) {
    int64_t *order = SCRATCH(int64_t, count);
    for (int64_t i = 0; i < count; ++i) {
        const int64_t other = random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/** Entry i of each of the `times` blocks comes from entry `from[i]`. An entry is `width` wide. */
static double *gathered(const double *values, const int64_t *from, int64_t count, int64_t width,
                        int64_t times) {
    double *moved = SCRATCH(double, (times * count * width));
    for (int64_t i = 0; i < times * count; ++i) {
        memcpy(moved + i * width, values + (i - i % count + from[i % count]) * width,
               (size_t)width * sizeof *moved);
    }
    return moved;
}

static void check_relabelling(const target *on, specimen *drawn) {
    const int64_t states = drawn->given.states;
    const int64_t rows = drawn->given.rows;
    const int64_t *label = shuffled(&drawn->random, states);
    const specimen other = relabelled(drawn, label);
    const findings right = findings_of(on->engine, drawn);
    findings actual = findings_of(on->engine, &other);
    actual.filtered = gathered(actual.filtered, label, states, 1, rows);
    actual.smoothed = gathered(actual.smoothed, label, states, 1, rows);
    double *original = SCRATCH(double, states);
    for (int64_t state = 0; state < states; ++state) {
        original[label[state]] = (double)state;
    }
    for (int64_t row = 0; row < rows; ++row) {
        actual.path[row] = original[(int64_t)actual.path[row]];
    }
    assert_same(on, drawn, &actual, &right);
}

/** How many values have a density, which a change of units divides. */
static double count_densities(const specimen *drawn) {
    const named_problem *given = &drawn->given;
    const bool regresses = strcmp(given->family, "regression") == 0;
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(specimen_model(reference_engine(), drawn), &info));
    int64_t count = 0;
    const double *row = given->values;
    for (int64_t i = 0; i < given->sequences; ++i) {
        for (int64_t step = 0; step < given->lengths[i]; ++step, row += given->columns) {
            int64_t present = 0;
            for (int64_t column = 0; column < given->columns; ++column) {
                present += domain_of(drawn, column) <= POSITIVE_OR_ZERO && fabs(row[column]) > 0;
            }
            const bool has_lag = info.lags == 0 || (step > 0 && !isnan(row[-given->columns]));
            count += regresses ? present == given->columns && has_lag : present;
        }
    }
    return (double)count;
}

static void check_units(const target *on, specimen *drawn) {
    if (domain_of(drawn, 0) > POSITIVE_OR_ZERO) {
        return;
    }
    const double factor = pow(10, 24 * random_uniform(&drawn->random) - 12);
    specimen other = with_model_rescaled(drawn, factor);
    other = with_values_rescaled(&other, factor);
    const findings right = findings_of(on->engine, drawn);
    const findings actual = findings_of(on->engine, &other);
    const double shift = -count_densities(drawn) * log(factor);
    const double size = fmax(fabs(actual.total), fabs(right.total));
    assert_near(actual.total - shift, right.total, score_tolerance(on, size, drawn->given.rows));
    assert_same_states(on, drawn, &actual, &right);
    assert_same_round(on, drawn, &actual, &right, shift);
}

static void check_batch_order(const target *on, specimen *drawn) {
    const named_problem *given = &drawn->given;
    const int64_t *order = shuffled(&drawn->random, given->sequences);
    int64_t *lengths = SCRATCH(int64_t, given->sequences);
    int64_t *rows = SCRATCH(int64_t, given->rows);
    for (int64_t i = 0, row = 0; i < given->sequences; ++i) {
        int64_t first = 0;
        for (int64_t earlier = 0; earlier < order[i]; ++earlier) {
            first += given->lengths[earlier];
        }
        lengths[i] = given->lengths[order[i]];
        for (int64_t step = 0; step < lengths[i]; ++step) {
            rows[row++] = first + step;
        }
    }
    specimen other = *drawn;
    other.given.lengths = lengths;
    other.given.values = gathered(given->values, rows, given->rows, given->columns, 1);
    markov_array covariates;
    if (given->covariates) {
        covariates = *given->covariates;
        covariates.data = gathered(covariates.data, rows, given->rows, 1, 1);
        other.given.covariates = &covariates;
    }
    findings right = findings_of(on->engine, drawn);
    right.scores = gathered(right.scores, order, given->sequences, 1, 1);
    right.best_scores = gathered(right.best_scores, order, given->sequences, 1, 1);
    right.filtered = gathered(right.filtered, rows, given->rows, given->states, 1);
    right.smoothed = gathered(right.smoothed, rows, given->rows, given->states, 1);
    right.path = gathered(right.path, rows, given->rows, 1, 1);
    const findings actual = findings_of(on->engine, &other);
    assert_same(on, &other, &actual, &right);
}

static void check_chunks(const target *on, specimen *drawn) {
    const findings right = findings_of(reference_engine(), drawn);
    force_number(on, "chunk_length", 1 + random_below(&drawn->random, 100));
    force(on, "warm_up", random_below(&drawn->random, 2) == 0 ? "auto" : "3");
    const findings actual = findings_of(on->engine, drawn);
    assert_same(on, drawn, &actual, &right);
}

static void check_threads(const target *on, specimen *drawn) {
    const named_problem *given = &drawn->given;
    const int32_t threads = 2 + (int32_t)random_below(&drawn->random, 6);
    const findings right = findings_of(scratch_engine(new_engine(on, 1)), drawn);
    const findings actual = findings_of(scratch_engine(new_engine(on, threads)), drawn);
    assert_all_near(actual.scores, right.scores, given->sequences, 0);
    assert_all_near(actual.best_scores, right.best_scores, given->sequences, 0);
    assert_all_near(actual.filtered, right.filtered, given->rows * given->states, 0);
    assert_all_near(actual.smoothed, right.smoothed, given->rows * given->states, 0);
    assert_all_near(actual.path, right.path, given->rows, 0);
    const char *texts[2];
    assert_ok(markov_model_to_json(right.refitted, &texts[0]));
    assert_ok(markov_model_to_json(actual.refitted, &texts[1]));
    assert_that(strcmp(texts[0], texts[1]) == 0, "%d threads fit another model", threads);
}

static markov_stream *saved_and_resumed(const markov_model *model, const markov_stream *stream) {
    const char *json = NULL;
    markov_stream *resumed = NULL;
    assert_ok(markov_stream_to_json(stream, &json));
    assert_ok(markov_stream_from_json(model, json, &resumed));
    return scratch_stream(resumed);
}

/** Streams the last sequence, by rows and by blocks. */
static void check_stream(const target *on, specimen *drawn) {
    const named_problem *given = &drawn->given;
    if (given->covariates) {
        return;
    }
    const findings right = findings_of(on->engine, drawn);
    const int64_t states = given->states;
    const int64_t steps = given->lengths[given->sequences - 1];
    const int64_t lag = random_below(&drawn->random, steps);
    const markov_model *model = specimen_model(on->engine, drawn);
    markov_stream *stream = new_stream(model, lag);
    const markov_array output = markov_vector(SCRATCH(double, states), MARKOV_FLOAT64, states);
    for (int64_t row = given->rows - steps; row < given->rows;) {
        const double *values = given->values + row * given->columns;
        const int64_t count = row + 9 < given->rows && random_below(&drawn->random, 9) == 0 ? 9 : 1;
        const markov_observations block = rows_of(values, count, given->columns);
        assert_ok(count > 1 ? markov_stream_push_block(stream, &block, NULL)
                            : markov_stream_push(stream, values, given->columns));
        row += count;
        if (random_below(&drawn->random, steps) == 0) {
            stream = saved_and_resumed(model, stream);
        }
        assert_ok(markov_stream_filtered(stream, &output));
        assert_all_near(output.data, right.filtered + (row - 1) * states, states,
                        probability_tolerance(on));
    }
    assert_ok(markov_stream_smoothed(stream, lag, &output));
    assert_all_near(output.data, right.smoothed + (given->rows - 1 - lag) * states, states,
                    probability_tolerance(on));
    SIZED(markov_stream_info, info);
    assert_ok(markov_stream_describe(stream, &info));
    const double score = right.scores[given->sequences - 1];
    assert_near(info.log_likelihood, score, score_tolerance(on, score, steps));
}

static void the_numbers_of_states_do_not_matter(const target *on) {
    for_each_specimen(on, 96, 100, check_relabelling);
}

static void units_do_not_matter(const target *on) {
    for_each_specimen(on, 96, 100, check_units);
}

static void the_order_of_a_batch_does_not_matter(const target *on) {
    for_each_specimen(on, 96, 100, check_batch_order);
}

static void chunks_do_not_matter(const target *on) {
    for_each_specimen(on, 72, 300, check_chunks);
}

static void threads_change_no_bit(const target *on) {
    for_each_specimen(on, 24, 5000, check_threads);
}

static void streaming_equals_batch(const target *on) {
    for_each_specimen(on, 96, 200, check_stream);
}

int main(void) {
    const int plain = REFERENCE | FLOAT64_ONLY;
    const int best = CPU | BEST_INSTRUCTION_SET;
    const target_test tests[] = {TEST_ON(plain, the_numbers_of_states_do_not_matter),
                                 TEST_ON(best, the_numbers_of_states_do_not_matter),
                                 TEST_ON(plain, units_do_not_matter),
                                 TEST_ON(best, units_do_not_matter),
                                 TEST_ON(best, the_order_of_a_batch_does_not_matter),
                                 TEST_ON(CPU, chunks_do_not_matter),
                                 TEST_ON(best, threads_change_no_bit),
                                 TEST_ON(best, streaming_equals_batch)};
    return RUN_TESTS(tests);
}
