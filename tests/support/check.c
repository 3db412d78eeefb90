#include "support/check.h"

static __thread char case_in_hand[512];
static __thread failure_handler diversion;

void describe_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(case_in_hand, sizeof case_in_hand, format, arguments);
    va_end(arguments);
}

void divert_failures(failure_handler handler) {
    diversion = handler;
}

void fail_at(const char *file, int line, const char *format, ...) {
    char reason[3072];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    char message[4096];
    (void)snprintf(message, sizeof message, "%s%s%s", reason,
                   case_in_hand[0] ? "\n  in case: " : "", case_in_hand);
    if (diversion) {
        diversion(file, line, message);
    }
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

void *allocate_zeroed(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    assert_that(memory, "no memory for %lld elements", (long long)count);
    return memory;
}

void check_status(const char *file, int line, markov_status actual, int expected, ...) {
    const char *message = actual == MARKOV_OK ? "success" : markov_last_error();
    if ((int)actual != expected) {
        fail_at(file, line, "expected status %d, got %d: %s", expected, (int)actual, message);
    }
    va_list texts;
    va_start(texts, expected);
    const char *text = va_arg(texts, const char *);
    while (text && strstr(message, text)) {
        text = va_arg(texts, const char *);
    }
    va_end(texts);
    if (text) {
        fail_at(file, line, "\"%s\" is not in the message \"%s\"", text, message);
    }
}

bool is_near(double actual, double expected, double tolerance) {
    if (!isfinite(actual) || !isfinite(expected)) {
        return actual == expected || (isnan(actual) && isnan(expected));
    }
    return fabs(actual - expected) <= tolerance;
}

void check_near(const char *file, int line, const char *name, double actual, double expected,
                double tolerance) {
    if (!is_near(actual, expected, tolerance)) {
        fail_at(file, line, "%s is %.17g, not within %g of %.17g", name, actual, tolerance,
                expected);
    }
}

void check_all_near(const char *file, int line, const char *name, const double *actual,
                    const double *expected, int64_t count, double tolerance) {
    for (int64_t i = 0; i < count; ++i) {
        if (!is_near(actual[i], expected[i], tolerance)) {
            fail_at(file, line, "%s[%lld] is %.17g, not within %g of %.17g", name, (long long)i,
                    actual[i], tolerance, expected[i]);
        }
    }
}
