/* CTest hides the output of a program that passes. This one shows in its summary whether the
 * others could test OpenCL. */
#include "support/targets.h"

enum { EXIT_SKIPPED = 77 };

int main(void) {
    print_devices();
    if (!backend_is_selected(OPENCL)) {
        return EXIT_SKIPPED;
    }
    if (opencl_is_present()) {
        return EXIT_SUCCESS;
    }
    return running_in_ci() ? EXIT_FAILURE : EXIT_SKIPPED;
}
