/* Stands between the library and the OpenCL loader, in any program that links it: the library
 * prefers entry points that are already in the process. One thread at a time may use it.
 *
 * All engines get the same context, and a source is compiled only once, so that a test can afford
 * thousands of engines.
 */
#ifndef MARKOV_TESTS_STAND_IN_H
#define MARKOV_TESTS_STAND_IN_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct opencl_fault {
    /** The call that fails, counted from 1; or 0 for none. */
    int64_t call;
    cl_int error;
    /** Whether all later calls fail too. */
    bool lasts;
} opencl_fault;

/**
 * Counts the calls afresh. A call that fails does nothing, except that a wait still waits and a
 * release or an unmapping still takes effect, since no caller could make up for those.
 */
void plan_fault(opencl_fault fault);
int64_t calls_since_plan(void);

/** The references that the library holds to contexts, queues, programs, kernels, memory and events.
 */
int64_t live_references(void);

/**
 * Makes every device, or every kernel on it, answer a query so. `value` has the query's type, and
 * must last; NULL brings back the true answer. Buffers are held to the sizes of memory so given.
 */
void pretend(cl_uint query, const void *value, size_t bytes);

/** Gives the kernels of one name a largest work-group, and holds them to it. NULL ends that. */
void limit_kernel(const char *name, size_t work_items);

/** Whether the first driver is listed twice, in place of all others. */
void pretend_two_drivers(bool are_two);

#endif
