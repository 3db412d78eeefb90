#include "capi/checkpoint.hpp"

#include "base/file.hpp"
#include "io/checkpoint_file.hpp"

#include <filesystem>

namespace markov {
namespace {

constexpr Index default_rounds_between = 5;

std::uint64_t fingerprint_of_options(std::span<const Setting> settings) {
    Fingerprint print;
    // A fit that has used up its rounds may resume with more.
    for (const Setting &one : settings)
        if (one.name != "options.max_rounds")
            print.add(one.print.value());
    return print.value();
}

Checkpoints open(const markov_fit_options &given, const FitIdentity &identity, const Hmm &form) {
    const std::string path = given.checkpoint;
    Checkpoints checkpoints{
        [path, identity](const Checkpoint &checkpoint) {
            write_file_atomically(path, checkpoint_to_json(identity, &checkpoint));
        },
        given.checkpoint_rounds > 0 ? given.checkpoint_rounds : default_rounds_between};
    std::error_code unknown;
    const bool resumes = given.resume != 0 && (std::filesystem::exists(path, unknown) || unknown);
    const std::string content =
        resumes ? read_text_file(path) : checkpoint_to_json(identity, nullptr);
    if (resumes)
        checkpoints.resumed = checkpoint_from_json(content, text("\"", path, "\""), identity, form);
    write_file_atomically(path, content);
    return checkpoints;
}

} // namespace

Checkpoints open_checkpoints(const Executor &executor, const markov_fit_options &given,
                             std::span<const Setting> settings, const Data &share,
                             const Hmm &form) {
    const bool writes = executor.rank() == 0 && given.checkpoint != nullptr;
    double writers = writes ? 1 : 0;
    executor.sum({&writers, 1});
    Checkpoints checkpoints;
    if (writers == 0)
        return checkpoints;
    const FitIdentity identity{fingerprint_of_options(settings),
                               fingerprint_of_data(executor, share)};
    executor.together([&] {
        if (writes)
            checkpoints = open(given, identity, form);
    });
    return checkpoints;
}

} // namespace markov
