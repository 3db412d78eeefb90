#include "cli/library.hpp"

#include "cli/messages.hpp"

namespace markov::cli {

void check(markov_status status) {
    if (status != MARKOV_OK)
        throw Failure(markov_last_error());
}

Engine create_engine(const Arguments &arguments, const markov_executor *executor) {
    auto options = sized<markov_engine_options>();
    options.device = or_default(arguments.device);
    options.precision = arguments.precision;
    options.threads = arguments.threads;
    options.executor = executor;
    markov_engine *engine = nullptr;
    const markov_status status = markov_engine_create(&options, &engine);
    if (status == MARKOV_ERROR_INVALID_ARGUMENT)
        throw UsageError(markov_last_error());
    check(status);
    return Engine(engine);
}

std::vector<const char *> c_strings(const std::vector<std::string> &strings) {
    std::vector<const char *> pointers;
    pointers.reserve(strings.size());
    for (const std::string &text : strings)
        pointers.push_back(text.c_str());
    return pointers;
}

markov_model_info describe(const Model &model) {
    auto info = sized<markov_model_info>();
    check(markov_model_describe(model.get(), &info));
    return info;
}

} // namespace markov::cli
