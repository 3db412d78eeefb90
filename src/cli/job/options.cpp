#include "cli/options.hpp"

namespace markov::cli {
namespace {

constexpr const char *group = "Long and large jobs";

} // namespace

void add_job_options(CLI::App &sub, Arguments &arguments) {
    sub.add_option("MORE", arguments.job.more_paths,
                   "More files with the same columns; a sequence ends with its file");
    sub.add_flag("--mpi", arguments.job.mpi, "Share the files among the processes of mpirun")
        ->group(group);
}

void add_continuing_options(CLI::App &sub, Arguments &arguments) {
    JobOptions &job = arguments.job;
    auto *start = sub.add_option("--start", arguments.model_path,
                                 "Continue from this model, instead of searching")
                      ->type_name("MODEL")
                      ->group(group);
    for (const char *name : {"--family", "--covariance", "--components", "--lags", "--starts"})
        start->excludes(name);
    sub.add_option("--checkpoint", job.checkpoint,
                   "Save the fit's progress here (default with --mpi or --resume: the name of -o, "
                   "plus .checkpoint)")
        ->type_name("FILE")
        ->group(group);
    add_integer(sub, "--checkpoint-rounds", job.checkpoint_rounds, 1,
                "The rounds between checkpoints (default: 5)")
        ->group(group);
    sub.add_flag("--resume", job.resume, "Continue from the checkpoint, if there is one")
        ->group(group);
    sub.get_option("--standard-errors")->excludes("--mpi");
}

} // namespace markov::cli
