/* The normalisations and the optimisers against values from PyTorch. */
#include "support/torch_values.h"

static double torch_tolerance(const target *on) {
    return on->precision == MARKOV_PRECISION_FLOAT32 ? 1e-5 : 1e-11;
}

static void normalises_as_pytorch(const target *on) {
    for (int i = 0; i < COUNT(torch_norms); ++i) {
        describe_case("case %d", i);
        const torch_norm *own = &torch_norms[i];
        SIZED(markov_report, report);
        const norm_results results = run_norm(on->engine, &own->given, native_layout(on), &report);
        assert_norm_results(&own->given, &results, &own->right, torch_tolerance(on));
        assert_ran_on(on, &report);
        assert_true(on->backend == REFERENCE || report.precision == (int32_t)on->precision);
    }
}

static void trains_as_pytorch(const target *on) {
    for (int i = 0; i < COUNT(torch_trainings); ++i) {
        const torch_training *own = &torch_trainings[i];
        const lesson *given = &own->given;
        describe_case("case %d, %s", i, given->layers);
        batch_log log = {0};
        markov_train_options options = own->options;
        options.on_batch = log_batch;
        options.user_data = &log;
        const markov_network *trained =
            train_network(lesson_network(on->engine, given), given, options, NULL);
        assert_int_equal(log.count, own->batches);
        for (int64_t batch = 0; batch < own->batches; ++batch) {
            assert_near(log.batches[batch].loss, own->losses[batch], torch_tolerance(on));
        }
        assert_all_near(flat_parameters(trained), own->parameters, flat_count(trained),
                        torch_tolerance(on));
        assert_all_near(network_outputs(trained, given), own->outputs, given->rows * given->outputs,
                        torch_tolerance(on));
    }
}

int main(void) {
    const target_test tests[] = {TEST_ON(EVERY_TARGET, normalises_as_pytorch),
                                 TEST_ON(EVERY_TARGET, trains_as_pytorch)};
    return RUN_TESTS(tests);
}
