/* Scores and decodes one sequence of more than 2^31 steps, in 4.5 GB. It is no part of CTest.
 *
 * Each even step has a symbol that only one state emits, and each odd step one that both may. So
 * the likelihood is a product over the odd steps, of a sum over the state there given its
 * neighbours. The best path takes the larger term of each.
 */
#include "support/problem.h"
#include "support/targets.h"

enum { STATES = 2, FIRST_SHARED = 2, NEVER_EMITTED = 4, SYMBOLS = 5 };

static const int64_t steps = (INT64_C(1) << 31) + (INT64_C(1) << 26) + 1;
static const double initial[STATES] = {0.375, 0.625};
static const double moves[STATES][STATES] = {{0.625, 0.375}, {0.25, 0.75}};
static const double emits[STATES][SYMBOLS] = {{0.5, 0, 0.4375, 0.0625, 0},
                                              {0, 0.375, 0.125, 0.5, 0}};

typedef struct closed_form {
    double log_likelihood;
    double log_probability;
    /** By the state before, the shared symbol and the state after. */
    int best_state[STATES][2][STATES];
} closed_form;

/** The top bit of a hash of the step, so that an index which wraps reads other symbols. */
static uint8_t symbol_at(uint64_t step) {
    uint64_t word = (step + 1) * 0x9e3779b97f4a7c15;
    word = (word ^ (word >> 32)) * 0xbf58476d1ce4e5b9;
    return (uint8_t)((word >> 63) + step % 2 * FIRST_SHARED);
}

static closed_form solve(const uint8_t *symbols) {
    int64_t counts[STATES][2][STATES] = {{{0}}};
    for (int64_t step = 1; step < steps; step += 2) {
        ++counts[symbols[step - 1]][symbols[step] - FIRST_SHARED][symbols[step + 1]];
    }
    const double first = log(initial[symbols[0]] * emits[symbols[0]][symbols[0]]);
    closed_form form = {first, first, {{{0}}}};
    for (int triple = 0; triple < 8; ++triple) {
        const int before = triple / 4;
        const int shared = triple / 2 % 2;
        const int after = triple % 2;
        double terms[STATES];
        for (int state = 0; state < STATES; ++state) {
            terms[state] = moves[before][state] * emits[state][FIRST_SHARED + shared] *
                           moves[state][after] * emits[after][after];
        }
        const double count = (double)counts[before][shared][after];
        form.log_likelihood += count * log(terms[0] + terms[1]);
        form.log_probability += count * log(fmax(terms[0], terms[1]));
        form.best_state[before][shared][after] = terms[1] > terms[0];
    }
    return form;
}

static void check_path(const int8_t *path, const uint8_t *symbols, const closed_form *form) {
    for (int64_t step = 0; step < steps; ++step) {
        const int state = step % 2 == 0
                              ? symbols[step]
                              : form->best_state[symbols[step - 1]][symbols[step] - FIRST_SHARED]
                                                [symbols[step + 1]];
        assert_that(path[step] == state, "step %lld has state %d", (long long)step, path[step]);
    }
}

static void check_total(const target *on, const char *name, double total, double expected,
                        const markov_report *report) {
    print_message("%s of %lld steps: %.6f, and in closed form %.6f, in %lld chunks\n", name,
                  (long long)steps, total, expected, (long long)report->chunks);
    assert_ran_on(on, report);
    assert_near(total, expected, score_tolerance(on, expected, steps));
}

static void a_sequence_past_int32_has_its_closed_form(const target *on) {
    const hmm parameters = {CATEGORICAL,     STATES,          SYMBOLS, (double *)initial,
                            (double *)moves, (double *)emits, NULL};
    const markov_model *model = create_model(on->engine, &parameters);
    uint8_t *symbols = SCRATCH(uint8_t, steps);
    for (int64_t step = 0; step < steps; ++step) {
        symbols[step] = symbol_at((uint64_t)step);
    }
    const closed_form form = solve(symbols);
    const markov_observations given = {sizeof given,
                                       .values = markov_vector(symbols, MARKOV_UINT8, steps)};
    double total = NAN;
    SIZED(markov_report, report);
    assert_ok(markov_score(model, &given, NULL, &total, NULL, &report));
    check_total(on, "score", total, form.log_likelihood, &report);

    int8_t *states = SCRATCH(int8_t, steps);
    const markov_array path = markov_vector(states, MARKOV_INT8, steps);
    assert_ok(markov_viterbi(model, &given, NULL, &path, &total, NULL, &report));
    check_total(on, "best path", total, form.log_probability, &report);
    check_path(states, symbols, &form);

    int64_t impossible_step = -1;
    const markov_sequence_results each = {sizeof each, 1, NULL, &impossible_step};
    symbols[steps - 1000] = NEVER_EMITTED;
    assert_ok(markov_score(model, &given, NULL, &total, &each, NULL));
    assert_near(total, -INFINITY, 0);
    assert_int_equal(impossible_step, steps - 1000);
}

int main(void) {
    const target_test tests[] = {TEST_ON(FAST_TARGETS | FLOAT64_ONLY | BEST_INSTRUCTION_SET,
                                         a_sequence_past_int32_has_its_closed_form)};
    return RUN_TESTS(tests);
}
