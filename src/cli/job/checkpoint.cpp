#include "cli/job/checkpoint.hpp"

#include "cli/job/paths.hpp"
#include "cli/messages.hpp"
#include "cli/output_file.hpp"

namespace markov::cli {
namespace {

namespace fs = std::filesystem;

bool chooses_states(const Arguments &arguments) {
    return arguments.most_states > 0 || (arguments.states == 0 && arguments.model_path.empty());
}

std::optional<std::string> given_or_default(const Arguments &arguments) {
    const JobOptions &job = arguments.job;
    if (job.checkpoint)
        return job.checkpoint;
    if (!arguments.output_path || !(job.mpi || job.resume))
        return std::nullopt;
    std::error_code ignored;
    if (fs::is_other(*arguments.output_path, ignored))
        return std::nullopt;
    return *arguments.output_path + ".checkpoint";
}

/// Neither need exist yet.
bool are_one_file(const fs::path &first, const fs::path &second) {
    std::error_code ignored;
    const auto resolved = [&](const fs::path &path) {
        return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    };
    return fs::equivalent(first, second, ignored) || resolved(first) == resolved(second);
}

} // namespace

void check_fit_outputs(const Arguments &arguments) {
    const JobOptions &job = arguments.job;
    std::vector<std::string> others = data_paths(arguments);
    if (arguments.output_path)
        for (const std::string &path : others)
            check_output_path(*arguments.output_path, path);
    if (arguments.most_states > 0 && !arguments.model_path.empty())
        throw UsageError("--start settles the number of states, so --states takes no range");

    const bool is_asked = job.checkpoint || job.resume || job.checkpoint_rounds > 0;
    if (is_asked && chooses_states(arguments))
        throw UsageError("a checkpoint holds one fit, and choosing the number of states takes "
                         "many; give --states one number");
    const auto checkpoint = given_or_default(arguments);
    if (!checkpoint) {
        if (is_asked)
            throw UsageError(job.resume ? "--resume needs --checkpoint, or a file for -o"
                                        : "--checkpoint-rounds needs --checkpoint");
        return;
    }
    if (checkpoint->empty())
        throw UsageError("--checkpoint needs the name of a file");
    others.push_back(arguments.model_path);
    others.push_back(arguments.output_path.value_or(""));
    for (const std::string &path : others)
        if (!path.empty() && are_one_file(*checkpoint, path))
            throw UsageError("the checkpoint would replace " + path +
                             "; name another with --checkpoint");
}

std::optional<std::string> checkpoint_path(const Arguments &arguments) {
    auto path = given_or_default(arguments);
    if (path && chooses_states(arguments)) {
        notice("no checkpoint is written while the number of states is being chosen");
        return std::nullopt;
    }
    std::error_code ignored;
    if (path && arguments.job.resume && !fs::exists(*path, ignored))
        notice("there is no " + *path + " to resume from, so the fit begins afresh");
    return path;
}

} // namespace markov::cli
