/* Running out of memory gives a clean error, no leak, and handles that still work.
 *
 * Every request of a call is refused in turn: alone, and with all that follow it. Of a call with
 * more than 1,000 requests, 100 evenly spaced ones are, unless MARKOV_TEST_EXHAUSTIVE is set. That
 * also adds a distributed search on a subsample.
 * The two calls that list devices are left out, since they run the OpenCL driver's code.
 */
#include "allocator.h"
#include "sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Thousands of saves need not wait for the disk. */
__attribute__((visibility("default"))) int fsync(int descriptor) { /* NOLINT(readability-*) */
    (void)descriptor;
    return 0;
}

int main(void) {
    enum { SKIPPED = 77 };
    if (!allocator_is_replaced()) {
        puts("Skipped: this build cannot replace the allocator.");
        return SKIPPED;
    }
    char folder[] = "out-of-memory-XXXXXX";
    if (mkdtemp(folder) == NULL || chdir(folder) != 0) {
        perror(folder);
        return EXIT_FAILURE;
    }
    sweep_chains();
    sweep_models();
    sweep_networks();
    sweep_others();
    sweep_ranks();
    if (chdir("..") != 0 || rmdir(folder) != 0) {
        perror("a temporary file is left");
        return EXIT_FAILURE;
    }
    return fault_count() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
