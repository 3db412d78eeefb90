/* Training: agreement, repeatability, the order of the batches, and the callbacks. */
#include "support/lessons.h"

static const char normalised[] = "dense:5,batch_norm,relu,dense:3";

static void agrees_with_the_reference(const target *on) {
    const struct {
        const char *layers;
        target_kind kind;
        markov_train_options options;
    } cases[] = {
        {"dense:93,batch_norm,relu,dense:7", CLASSES, {.batch_size = 50}},
        {"layer_norm,dense:19,leaky_relu,dense:33", SOFT_CLASSES, {.optimiser = "momentum"}},
        {"dense:65,logistic,dense:1", REAL_TARGETS, {.optimiser = "sgd", .batch_size = 67}},
        {"recurrent:17,layer_norm,dense:7", CLASSES, {.batch_size = 2}},
        {"recurrent:7,recurrent:9", REAL_TARGETS, {.optimiser = "momentum", .span = 10}}};
    for (int i = 0; i < COUNT(cases); ++i) {
        describe_case("%s", cases[i].layers);
        const lesson given =
            random_lesson(cases[i].layers, cases[i].kind, 37, LENGTHS(31, 0, 93, 1, 7, 69));
        drop_target(&given, 40);
        markov_train_options options = cases[i].options;
        options.struct_size = sizeof options;
        options.epochs = 2;
        SIZED(markov_train_report, right_summary);
        const markov_network *right = train_network(lesson_network(reference_engine(), &given),
                                                    &given, options, &right_summary);
        markov_network *trained = NULL;
        SIZED(markov_train_report, summary);
        SIZED(markov_report, report);
        assert_ok(markov_network_train(lesson_network(on->engine, &given), lesson_inputs(&given),
                                       lesson_targets(&given), &options, &trained, &summary,
                                       &report));
        scratch_network(trained);
        assert_ran_on(on, &report);
        assert_int_equal(report.precision, on->precision);
        assert_int_equal(summary.batches, right_summary.batches);
        assert_near(summary.loss, right_summary.loss, score_tolerance(on, right_summary.loss, 1));
        assert_all_near(flat_parameters(trained), flat_parameters(right), flat_count(right),
                        probability_tolerance(on));
        assert_all_near(network_outputs(trained, &given), network_outputs(right, &given),
                        given.rows * given.outputs, probability_tolerance(on));
    }
}

static void repeats_its_bits_for_a_seed(const target *on) {
    const lesson given = random_lesson(normalised, CLASSES, 3, LENGTHS(40));
    const markov_network *start = lesson_network(on->engine, &given);
    markov_train_options options = {.epochs = 2, .batch_size = 8, .seed = 7};
    const markov_network *first = train_network(start, &given, options, NULL);
    assert_true(have_same_bits(first, train_network(start, &given, options, NULL)));
    options.seed = 8;
    assert_false(have_same_bits(first, train_network(start, &given, options, NULL)));
    assert_all_near(flat_parameters(start), given.parameters, flat_count(start), 0);
}

static void has_the_same_bits_on_any_number_of_threads(const target *on) {
    const lesson given =
        random_lesson("dense:301,batch_norm,relu,layer_norm,dense:10", CLASSES, 203, LENGTHS(900));
    const markov_train_options options = {.epochs = 1, .batch_size = 600};
    const markov_network *first = NULL;
    for (int32_t threads = 1; threads <= 3; ++threads) {
        markov_engine *engine = scratch_engine(new_engine(on, threads));
        const markov_network *trained =
            train_network(lesson_network(engine, &given), &given, options, NULL);
        first = first ? first : trained;
        assert_true(have_same_bits(trained, first));
        assert_all_near(network_outputs(trained, &given), network_outputs(first, &given),
                        given.rows * given.outputs, 0);
    }
}

enum { ROWS = 16, TWO_EPOCHS = 2 * ROWS };

/** A network that stays at 0 and has the target r for row r shows the row by the loss r squared. */
static const int *visited_rows(const target *on, uint64_t seed, bool keep_order) {
    lesson given = random_lesson("dense:1", REAL_TARGETS, 1, LENGTHS(ROWS));
    given.parameters = REALS(0, 0);
    for (int row = 0; row < ROWS; ++row) {
        given.targets[row] = row;
    }
    batch_log log = {0};
    const markov_train_options options = {.user_data = &log,
                                          .on_batch = log_batch,
                                          .optimiser = "sgd",
                                          .learning_rate = 1e-12,
                                          .epochs = 2,
                                          .batch_size = 1,
                                          .seed = seed,
                                          .keep_order = keep_order};
    train_network(lesson_network(on->engine, &given), &given, options, NULL);
    assert_int_equal(log.count, TWO_EPOCHS);
    int *rows = SCRATCH(int, TWO_EPOCHS);
    for (int at = 0; at < TWO_EPOCHS; ++at) {
        rows[at] = (int)lround(sqrt(log.batches[at].loss));
    }
    return rows;
}

static void shuffles_each_epoch_anew(const target *on) {
    const int *kept = visited_rows(on, 1, true);
    const int *shuffled = visited_rows(on, 1, false);
    unsigned seen[2] = {0};
    for (int at = 0; at < TWO_EPOCHS; ++at) {
        assert_int_equal(kept[at], at % ROWS);
        seen[at / ROWS] |= 1U << shuffled[at];
    }
    assert_int_equal(seen[0], (1U << ROWS) - 1);
    assert_int_equal(seen[1], (1U << ROWS) - 1);
    assert_memory_not_equal(shuffled, kept, ROWS * sizeof(int));
    assert_memory_not_equal(shuffled, shuffled + ROWS, ROWS * sizeof(int));
    assert_memory_not_equal(shuffled, visited_rows(on, 2, false), ROWS * sizeof(int));
}

static void tells_of_each_batch(const target *on) {
    const lesson given = random_lesson(normalised, CLASSES, 3, LENGTHS(10));
    batch_log log = {0};
    const markov_train_options options = {
        .user_data = &log, .on_batch = log_batch, .epochs = 2, .batch_size = 4};
    SIZED(markov_train_report, report);
    train_network(lesson_network(on->engine, &given), &given, options, &report);
    const markov_train_batch *seen = log.batches;
    assert_int_equal(log.count, 6);
    for (int at = 0; at < 6; ++at) {
        assert_int_equal(seen[at].struct_size, sizeof *seen);
        assert_int_equal(seen[at].epoch, at / 3);
        assert_int_equal(seen[at].batch, at);
        assert_int_equal(seen[at].batches, 6);
        assert_true(seen[at].seconds >= (at == 0 ? 0 : seen[at - 1].seconds));
    }
    assert_int_equal(report.batches, 6);
    assert_false(report.stopped);
    assert_true(report.seconds > 0 && report.seconds >= seen[5].seconds);
    assert_near(report.loss, (4 * seen[3].loss + 4 * seen[4].loss + 2 * seen[5].loss) / 10, 1e-12);
}

static void keeps_its_work_when_stopped(const target *on) {
    /* More batches than cross to a device together. */
    const lesson given = random_lesson("dense:2", CLASSES, 3, LENGTHS(2 * 261));
    const markov_network *start = lesson_network(on->engine, &given);
    SIZED(markov_train_report, whole);
    const markov_network *one_epoch =
        train_network(start, &given, (markov_train_options){.epochs = 1, .batch_size = 2}, &whole);
    batch_log log = {.limit = 261};
    const markov_train_options options = {
        .user_data = &log, .on_batch = log_batch, .epochs = 3, .batch_size = 2};
    SIZED(markov_train_report, report);
    assert_true(have_same_bits(train_network(start, &given, options, &report), one_epoch));
    assert_true(report.stopped);
    assert_int_equal(report.batches, 261);
    assert_near(report.loss, whole.loss, 0);

    log = (batch_log){.limit = 1};
    assert_false(have_same_bits(train_network(start, &given, options, &report), start));
    assert_int_equal(report.batches, 1);
    assert_near(report.loss, log.batches[0].loss, 0);
}

static void has_defaults_and_leaves_no_row_alone(const target *on) {
    const lesson given = random_lesson(normalised, CLASSES, 3, LENGTHS(2 * 128 + 1));
    const markov_network *start = lesson_network(on->engine, &given);
    markov_network *trained = NULL;
    SIZED(markov_train_report, report);
    assert_ok(markov_network_train(start, lesson_inputs(&given), lesson_targets(&given), NULL,
                                   &trained, &report, NULL));
    assert_int_equal(report.batches, 20);
    const markov_train_options spelt_out = {.optimiser = "adam",
                                            .learning_rate = 0.001,
                                            .momentum = 0.9,
                                            .epochs = 10,
                                            .batch_size = 128,
                                            .running_rate = 0.1};
    assert_true(
        have_same_bits(scratch_network(trained), train_network(start, &given, spelt_out, NULL)));
}

static void skips_rows_without_targets(const target *on) {
    const lesson given = random_lesson(normalised, SOFT_CLASSES, 3, LENGTHS(20));
    lesson middle = given;
    middle.rows = 12;
    middle.lengths = NULL;
    middle.sequences = 0;
    middle.values += 4 * given.inputs;
    middle.targets += 4 * given.outputs;
    for (int64_t row = 0; row < 4; ++row) {
        drop_target(&given, row);
        drop_target(&given, 16 + row);
    }
    const markov_network *start = lesson_network(on->engine, &given);
    const markov_train_options options = {.epochs = 2, .batch_size = 5};
    assert_true(have_same_bits(train_network(start, &given, options, NULL),
                               train_network(start, &middle, options, NULL)));
}

static void cuts_sequences_at_the_span(const target *on) {
    const lesson whole = random_lesson("recurrent:4,dense:2", CLASSES, 3, LENGTHS(7, 0, 2, 6));
    const lesson cut = random_lesson("recurrent:4,dense:2", CLASSES, 3, LENGTHS(3, 3, 1, 2, 3, 3));
    const markov_network *start = lesson_network(on->engine, &whole);
    markov_train_options options = {.epochs = 2, .batch_size = 4};
    const markov_network *right = train_network(start, &cut, options, NULL);
    options.span = 3;
    assert_true(have_same_bits(train_network(start, &whole, options, NULL), right));
}

static void learns_a_curve(const target *on) {
    lesson given = random_lesson("dense:16,tanh,dense:1", REAL_TARGETS, 1, LENGTHS(128));
    given.parameters = NULL;
    for (int64_t row = 0; row < given.rows; ++row) {
        given.values[row] = (double)row / 32 - 2;
        given.targets[row] = sin(2 * given.values[row]);
    }
    const markov_train_options options = {.learning_rate = 0.03, .epochs = 100, .batch_size = 32};
    const markov_network *trained =
        train_network(lesson_network(on->engine, &given), &given, options, NULL);
    /* The best straight line leaves about 0.4. */
    assert_true(network_loss(trained, &given) < 0.01);
}

static void learns_to_remember(const target *on) {
    lesson given = random_lesson("recurrent:8,dense:2", CLASSES, 1, LENGTHS(256));
    given.parameters = NULL;
    for (int64_t row = 0; row < given.rows; ++row) {
        given.values[row] = given.values[row] > 0 ? 1 : -1;
        given.targets[row] = row % 8 < 2 ? -1 : given.values[row - 2] > 0;
    }
    const markov_train_options options = {.learning_rate = 0.05, .epochs = 50, .span = 8};
    const markov_network *trained =
        train_network(lesson_network(on->engine, &given), &given, options, NULL);
    /* Without memory the loss is log 2. */
    assert_true(network_loss(trained, &given) < 0.05);
}

static void refuses_to_diverge(const target *on) {
    const lesson given = random_lesson("dense:4,dense:2", REAL_TARGETS, 3, LENGTHS(16));
    const markov_network *start = lesson_network(on->engine, &given);
    markov_train_options options = {sizeof options, .optimiser = "sgd", .learning_rate = 1e6};
    markov_network *trained = NULL;
    assert_invalid(markov_network_train(start, lesson_inputs(&given), lesson_targets(&given),
                                        &options, &trained, NULL, NULL),
                   "the loss of batch", "lower the learning rate");
    /* No loss follows the last step. */
    given.targets[0] = 1e6;
    options.epochs = 1;
    options.learning_rate = 1e308;
    assert_invalid(markov_network_train(start, lesson_inputs(&given), lesson_targets(&given),
                                        &options, &trained, NULL, NULL),
                   "ceased to be finite");
    assert_null(trained);
}

int main(void) {
    const int each_backend = EVERY_TARGET | BEST_INSTRUCTION_SET | FLOAT64_ONLY;
    const target_test tests[] = {TEST_ON(FAST_TARGETS, agrees_with_the_reference),
                                 TEST_ON(EVERY_TARGET, repeats_its_bits_for_a_seed),
                                 TEST_ON(CPU, has_the_same_bits_on_any_number_of_threads),
                                 TEST_ON(each_backend, shuffles_each_epoch_anew),
                                 TEST_ON(EVERY_TARGET, tells_of_each_batch),
                                 TEST_ON(each_backend, keeps_its_work_when_stopped),
                                 TEST_ON(each_backend, has_defaults_and_leaves_no_row_alone),
                                 TEST_ON(EVERY_TARGET, skips_rows_without_targets),
                                 TEST_ON(EVERY_TARGET, cuts_sequences_at_the_span),
                                 TEST_ON(EVERY_TARGET, learns_a_curve),
                                 TEST_ON(EVERY_TARGET, learns_to_remember),
                                 TEST_ON(EVERY_TARGET, refuses_to_diverge)};
    return RUN_TESTS(tests);
}
