/* Runs a test once on each target: a back end, an instruction set and a precision.
 *
 *     static void scores_a_coin(const target *on) { ... on->engine ... }
 *
 *     int main(void) {
 *         const target_test tests[] = {TEST_ON(EVERY_TARGET, scores_a_coin)};
 *         return RUN_TESTS(tests);
 *     }
 *
 * MARKOV_TEST_DEVICES, a list such as "reference,cpu" or "opencl:1", restricts the back ends.
 * "cpu:best" is the CPU with only the instruction set that it picks for itself.
 * MARKOV_TEST_FILTER, a pattern such as "*chunks*avx2*", restricts the tests.
 * Without an OpenCL device its tests are skipped, or fail if CI is "true".
 */
#ifndef MARKOV_TESTS_TARGETS_H
#define MARKOV_TESTS_TARGETS_H

#include "support/check.h"

/** Where a test runs: some back ends, in both precisions unless narrowed. */
enum {
    REFERENCE = 1,
    CPU = 2,
    OPENCL = 4,
    FAST_TARGETS = CPU | OPENCL,
    EVERY_TARGET = REFERENCE | CPU | OPENCL,
    FLOAT64_ONLY = 8,
    FLOAT32_ONLY = 16,
    /** Of the CPU's instruction sets, only the one that it picks for itself. */
    BEST_INSTRUCTION_SET = 32,
    /** Large for the numbers' sake. AddressSanitizer skips it, unless MARKOV_TEST_EXHAUSTIVE is
       set. */
    BULKY = 64,
    /** One run on the CPU in float64. */
    ONCE = CPU | FLOAT64_ONLY | BEST_INSTRUCTION_SET
};

typedef struct target {
    /** REFERENCE, CPU or OPENCL. */
    int backend;
    /** For markov_engine_options. */
    const char *device;
    /** Empty except on the CPU. */
    const char *instruction_set;
    markov_precision precision;
    /** Lives as long as the process, with its kernels. Each test finds its settings on "auto". */
    markov_engine *engine;
    /** OpenCL on a processor, where each new kernel costs seconds. */
    bool compiles_slowly;
} target;

typedef struct target_test {
    const char *name;
    void (*run)(const target *on);
    int where;
} target_test;

#define TEST_ON(where, function)                                                                   \
    { #function, function, (where) }
#define RUN_TESTS(tests) run_target_tests((tests), COUNT(tests))

/** Returns the exit status of the program. */
int run_target_tests(const target_test *tests, int64_t count);

/** The shared float64 reference engine. */
markov_engine *reference_engine(void);

/** Another engine like the target's, which the caller destroys. 0 threads means the default. */
markov_engine *new_engine(const target *on, int32_t threads);

/** markov_engine_set(), which must succeed. */
void force(const target *on, const char *setting, const char *value);
void force_number(const target *on, const char *setting, int64_t value);

/** The promised bound on the error of a log-likelihood `value` over `steps` steps. */
double score_tolerance(const target *on, double value, int64_t steps);
/** The promised bound on the error of a probability. */
double probability_tolerance(const target *on);
/** The promised bound on what a path loses for each step that it is off the best one. */
double path_tolerance(const target *on);

/** Asserts that the report names the target's back end and instruction set. */
void assert_ran_on(const target *on, const markov_report *report);

void print_devices(void);
bool backend_is_selected(int backend);
bool opencl_is_present(void);
bool running_in_ci(void);

#endif
