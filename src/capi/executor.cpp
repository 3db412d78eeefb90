#include "capi/collective_call.hpp"

using namespace markov;

markov_status markov_executor_create(const markov_transport *transport,
                                     markov_executor **executor) {
    return guard([&] {
        auto &result = required(executor, "executor");
        // The handle comes first, so that a failed call never runs the transport's release.
        auto handle = std::make_unique<markov_executor>();
        handle->executor = transport != nullptr
                               ? std::make_unique<Executor>(read_struct(transport, "transport"))
                               : std::make_unique<Executor>();
        result = handle.release();
    });
}

void markov_executor_destroy(markov_executor *executor) {
    delete executor;
}

markov_status markov_executor_describe(const markov_executor *executor,
                                       markov_executor_info *info) {
    return guard([&] {
        const Executor &group = required_executor(executor);
        StructOutput(&required(info, "info"), "info").write(group.describe());
    });
}

markov_status markov_executor_agree(const markov_executor *executor, int32_t status,
                                    const char *message) {
    return guard([&] {
        required_executor(executor).together([&] {
            if (status < MARKOV_OK || status > MARKOV_ERROR_INTERNAL)
                reject("status is ", status, ", which is no markov_status");
            if (status != MARKOV_OK)
                fail(static_cast<markov_status>(status),
                     message != nullptr ? message : "the caller's own work failed");
        });
    });
}
