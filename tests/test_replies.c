/* What each markov_reply does to a training, and to the calls that keep or change some state. */
#include "support/buffer.h"
#include "support/lessons.h"
#include "support/questions.h"

/** Any value counts as the named one that has its sign. */
static const int32_t stops[] = {MARKOV_REPLY_STOP, INT32_MIN};
static const int32_t cancels[] = {MARKOV_REPLY_CANCEL, 256};
static const int32_t interruptions[] = {MARKOV_REPLY_CANCEL, MARKOV_REPLY_STOP};

/** Gives its reply once, at a call counted from 1. */
typedef struct script {
    int32_t reply;
    int at_call;
    int calls;
    double fraction;
    bool has_slipped_back;
} script;

static int32_t next_reply(script *own) {
    return ++own->calls == own->at_call ? own->reply : MARKOV_REPLY_CONTINUE;
}

static int32_t reply_to_progress(void *user_data, const markov_progress *progress) {
    script *own = user_data;
    own->has_slipped_back |= !(progress->fraction >= own->fraction && progress->fraction <= 1);
    own->fraction = progress->fraction;
    return next_reply(own);
}

static int32_t reply_to_batch(void *user_data, const markov_train_batch *batch) {
    (void)batch;
    return next_reply(user_data);
}

/* ---- Training -------------------------------------------------------------------------------- */

static lesson small_lesson(void) {
    static const int64_t rows = 1000; /* The lesson keeps its address. */
    return random_lesson("dense:5,batch_norm,relu,dense:3", CLASSES, 3, &rows, 1);
}

static void either_callback_cancels_a_training(const target *on) {
    const lesson given = small_lesson();
    const markov_network *start = lesson_network(on->engine, &given);
    for (int index = 0; index < 2 * COUNT(cancels); ++index) {
        const bool is_by_batch = index % 2 != 0;
        script caller = {cancels[index / 2], .at_call = 2};
        const markov_train_options options = {.struct_size = sizeof options,
                                              .progress = is_by_batch ? NULL : reply_to_progress,
                                              .user_data = &caller,
                                              .on_batch = is_by_batch ? reply_to_batch : NULL,
                                              .epochs = 1 << 22};
        markov_network *trained = NULL;
        assert_fails(markov_network_train(start, lesson_inputs(&given), lesson_targets(&given),
                                          &options, &trained, NULL, NULL),
                     MARKOV_ERROR_CANCELLED, is_by_batch ? "on_batch" : "progress");
        assert_null(trained);
        assert_int_equal(caller.calls, 2);
    }
}

static void either_callback_stops_a_training_after_a_whole_batch(const target *on) {
    const lesson given = small_lesson();
    const markov_network *start = lesson_network(on->engine, &given);
    for (int index = 0; index < COUNT(stops); ++index) {
        script caller = {stops[index], .at_call = 1 + index};
        markov_train_options options = {.progress = reply_to_progress,
                                        .user_data = &caller,
                                        .epochs = 1 << 22,
                                        .batch_size = 2};
        SIZED(markov_train_report, by_progress);
        const markov_network *stopped = train_network(start, &given, options, &by_progress);
        assert_true(by_progress.stopped);
        assert_true(caller.at_call == 1 ? by_progress.batches == 1 : by_progress.batches >= 1);

        caller = (script){stops[index], .at_call = (int)by_progress.batches};
        options.progress = NULL;
        options.on_batch = reply_to_batch;
        SIZED(markov_train_report, by_batch);
        assert_true(have_same_bits(train_network(start, &given, options, &by_batch), stopped));
        assert_true(by_batch.stopped);
        assert_int_equal(by_batch.batches, by_progress.batches);
        assert_near(by_batch.loss, by_progress.loss, 0);
    }
}

/* ---- Calls with nothing to keep -------------------------------------------------------------- */

/** Makes a call on input of some size, and checks what it leaves whether it succeeds or not. */
typedef markov_status (*sized_call)(const target *on, int64_t size, script *caller);

/** Interrupts it before the work, then on input that grows until it is heard a second time. */
static void interrupt(const target *on, sized_call call) {
    enum { SMALL = 1 << 10 };
    for (int index = 0; index < COUNT(interruptions); ++index) {
        script caller = {interruptions[index], .at_call = 1};
        assert_int_equal(call(on, SMALL, &caller), MARKOV_ERROR_CANCELLED);
        assert_int_equal(caller.calls, 1);
    }
    markov_status status = MARKOV_OK;
    for (int64_t size = SMALL; status == MARKOV_OK; size *= 2) {
        assert_that(size <= 1 << 28, "it was never heard again");
        script caller = {MARKOV_REPLY_STOP, .at_call = 2};
        status = call(on, size, &caller);
        assert_int_equal(caller.calls, status == MARKOV_OK ? 1 : 2);
        assert_false(caller.has_slipped_back);
        release_scratch();
    }
    assert_int_equal(status, MARKOV_ERROR_CANCELLED);
}

/** One cycle through all of `size` states, a power of 2, in an order that no cache can follow. */
static markov_chain *scattered_cycle(const target *on, int64_t size) {
    int32_t *sources = SCRATCH(int32_t, size);
    int32_t *targets = SCRATCH(int32_t, size);
    for (int64_t state = 0; state < size; ++state) {
        sources[state] = (int32_t)state;
        targets[state] = (int32_t)((1664525 * state + 1013904223) % size);
    }
    const markov_array from = markov_vector(sources, MARKOV_INT32, size);
    const markov_array to = markov_vector(targets, MARKOV_INT32, size);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(on->engine, size, &from, &to, NULL, NULL, &chain));
    return scratch_chain(chain);
}

static markov_status classify_a_cycle(const target *on, int64_t size, script *caller) {
    const markov_chain *chain = scattered_cycle(on, size);
    const markov_call_options options = {sizeof options, reply_to_progress, caller};
    int32_t *periods = SCRATCH(int32_t, size);
    const markov_array output = markov_vector(periods, MARKOV_INT32, size);
    const markov_status status = markov_classify(chain, &options, NULL, NULL, &output, NULL);
    assert_int_equal(periods[0], status == MARKOV_OK ? size : 0);
    SIZED(markov_structure_report, structure);
    assert_ok(markov_classify(chain, NULL, NULL, NULL, &output, &structure));
    assert_int_equal(structure.classes, 1);
    assert_int_equal(periods[size - 1], size);
    return status;
}

static void a_chain_is_classified_after_a_cancelled_search(const target *on) {
    interrupt(on, classify_a_cycle);
}

typedef struct nested_search {
    const markov_chain *chain;
    int calls;
    markov_structure_report found;
} nested_search;

static int32_t classify_meanwhile(void *user_data, const markov_progress *progress) {
    nested_search *own = user_data;
    ++own->calls;
    return cancel_if(progress->fraction > 0 &&
                     markov_classify(own->chain, NULL, NULL, NULL, NULL, &own->found) != MARKOV_OK);
}

static void a_callback_may_classify_the_same_chain(const target *on) {
    nested_search inner = {.found = {.struct_size = sizeof inner.found}};
    for (int64_t size = 1 << 16; inner.calls < 2; size *= 2) {
        inner.chain = scattered_cycle(on, size);
        inner.calls = 0;
        const markov_call_options options = {sizeof options, classify_meanwhile, &inner};
        SIZED(markov_structure_report, outer);
        assert_ok(markov_classify(inner.chain, &options, NULL, NULL, NULL, &outer));
        assert_int_equal(outer.classes, 1);
        release_scratch();
    }
    assert_int_equal(inner.found.classes, 1);
}

static markov_status estimate_a_loop(const target *on, int64_t size, script *caller, bool sparse) {
    const int8_t *zeros = SCRATCH(int8_t, size);
    const markov_observations observations = {sizeof observations,
                                              .values = markov_vector(zeros, MARKOV_INT8, size)};
    const markov_estimate_options options = {sizeof options, reply_to_progress, caller,
                                             .sparse = sparse};
    markov_chain *chain = NULL;
    SIZED(markov_estimate_report, report);
    const markov_status status = markov_chain_estimate(scratch_engine(new_engine(on, 1)),
                                                       &observations, 1, &options, &chain, &report);
    assert_true((chain != NULL) == (status == MARKOV_OK));
    assert_int_equal(report.transitions, status == MARKOV_OK ? size - 1 : 0);
    markov_chain_destroy(chain);
    return status;
}

static markov_status estimate_dense(const target *on, int64_t size, script *caller) {
    return estimate_a_loop(on, size, caller, false);
}

static markov_status estimate_sparse(const target *on, int64_t size, script *caller) {
    return estimate_a_loop(on, size, caller, true);
}

static void an_estimate_is_cancelled(const target *on) {
    interrupt(on, estimate_dense);
    interrupt(on, estimate_sparse);
}

static markov_array zero_rows(int64_t size) {
    return markov_matrix(SCRATCH(double, size), MARKOV_FLOAT64, size / 2, 2);
}

static markov_status normalise_a_batch(const target *on, int64_t size, script *caller) {
    const markov_array values = zero_rows(size);
    double running[] = {2, 4, 6, 8};
    const markov_array mean = markov_vector(running, MARKOV_FLOAT64, 2);
    const markov_array variance = markov_vector(running + 2, MARKOV_FLOAT64, 2);
    const markov_norm_options options = {.struct_size = sizeof options,
                                         .progress = reply_to_progress,
                                         .user_data = caller,
                                         .training = 1,
                                         .running_mean = &mean,
                                         .running_variance = &variance,
                                         .running_rate = 0.5};
    const markov_status status =
        markov_batch_norm(on->engine, &values, &options, &values, NULL, NULL);
    assert_all_near(running, status == MARKOV_OK ? REALS(1, 2, 3, 4) : REALS(2, 4, 6, 8), 4, 0);
    return status;
}

static markov_status retrace_a_layer(const target *on, int64_t size, script *caller) {
    const markov_array values = zero_rows(size);
    const buffer by_shift = new_buffer(MARKOV_FLOAT64, C_ORDER, 2, AS_VECTOR);
    const markov_norm_options options = {sizeof options, reply_to_progress, .user_data = caller};
    const markov_norm_gradients wanted = {sizeof wanted, .shift = &by_shift.array};
    const markov_status status =
        markov_layer_norm_backward(on->engine, &values, &values, &options, &wanted, NULL, NULL);
    if (status == MARKOV_OK)
        assert_all_near(drain_buffer(&by_shift), REALS(0, 0), 2, 0);
    assert_untouched(&by_shift);
    return status;
}

static void a_cancelled_norm_leaves_its_statistics(const target *on) {
    interrupt(on, normalise_a_batch);
    interrupt(on, retrace_a_layer);
}

int main(void) {
    const int each_backend = EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(ONCE, either_callback_cancels_a_training),
        TEST_ON(each_backend, either_callback_stops_a_training_after_a_whole_batch),
        TEST_ON(ONCE, a_chain_is_classified_after_a_cancelled_search),
        TEST_ON(ONCE, a_callback_may_classify_the_same_chain),
        TEST_ON(ONCE, an_estimate_is_cancelled),
        TEST_ON(REFERENCE | ONCE, a_cancelled_norm_leaves_its_statistics),
    };
    return RUN_TESTS(tests);
}
