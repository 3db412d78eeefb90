// The options of the commands that take a MODEL.
#include "cli/commands.hpp"
#include "cli/options.hpp"

namespace markov::cli {
namespace {

CLI::App &add_model_command(CLI::App &app, Arguments &arguments, const std::string &name,
                            std::string (*command)(const Arguments &), const std::string &help) {
    CLI::App &sub = add_command(app, arguments, name, command, help);
    sub.add_option("MODEL", arguments.model_path, "A model file, as fit saves")->required();
    add_data_options(sub, arguments, "those that the model names");
    if (command != score)
        sub.add_option("-o,--output", arguments.output_path,
                       "Write to this file, whole or not at all");
    return sub;
}

void add_decode(CLI::App &app, Arguments &arguments) {
    CLI::App &sub = add_model_command(app, arguments, "decode", decode,
                                      "Print the rows with the most probable state path");
    auto *segments =
        sub.add_flag("--segments", arguments.answer.segments,
                     "Print each run of one state, with its confidence; BED for FASTA");
    auto *best = add_integer(sub, "--best", arguments.best_paths, 1, "Print the N best paths");
    auto *samples = add_integer(sub, "--samples", arguments.sampled_paths, 1,
                                "Print N paths drawn from the posterior");
    samples->excludes(best);
    segments->excludes(best)->excludes(samples);
    add_integer(sub, "--seed", arguments.seed, 0, "Seeds the draws (default: 0)")->needs(samples);
    sub.footer("Examples:\n  markov decode nile.json nile.csv\n"
               "  markov decode nile.json nile.csv --segments\n"
               "  markov decode islands.json genome.fa --segments -o islands.bed");
}

void add_filter(CLI::App &app, Arguments &arguments) {
    CLI::App &sub =
        add_model_command(app, arguments, "filter", filter,
                          "Print the rows with state probabilities given the rows so far");
    sub.get_option("DATA")->required(false);
    sub.add_flag("--follow", arguments.answer.follow,
                 "Answer each line of DATA, or of standard input, as it comes")
        ->excludes("--labels", "--covariates", "--output");
    sub.footer("Examples:\n  markov filter nile.json nile.csv\n"
               "  tail -n +1 -f readings.csv | markov filter sensor.json --follow");
}

void add_forecast(CLI::App &app, Arguments &arguments) {
    CLI::App &sub =
        add_model_command(app, arguments, "forecast", forecast,
                          "Print state probabilities, means and intervals for the steps to come");
    add_integer(sub, "--steps,--horizon", arguments.answer.horizon, 1,
                "The steps after the end of each sequence (default: 1)");
    add_number(sub, "--confidence", arguments.confidence, below_one,
               "The probability that an interval holds the value (default: 0.95)");
    sub.footer("Example: markov forecast nile.json nile.csv --steps 10 --confidence 0.9");
}

void add_sample(CLI::App &app, Arguments &arguments) {
    CLI::App &sub = add_model_command(app, arguments, "sample", sample,
                                      "Print random states and observations of a model");
    auto *data = sub.get_option("DATA")->required(false)->description(
        "Data whose lengths, covariates, regressors and trials to take");
    AnswerOptions &answer = arguments.answer;
    add_integer(sub, "--rows", answer.rows, 1, "The rows of each sequence (default: 100)")
        ->excludes(data);
    add_integer(sub, "--sequences", answer.sequences, 1, "The sequences to draw (default: 1)")
        ->excludes(data);
    add_integer(sub, "--trials", answer.trials, 1, "For multinomial: the trials of each row");
    add_integer(sub, "--seed", arguments.seed, 0, "Seeds the draws (default: 0)");
    for (const char *name : {"--columns", "--sequence", "--labels", "--covariates"})
        sub.get_option(name)->needs(data);
    sub.footer("Examples:\n  markov sample nile.json --rows 500 --seed 7\n"
               "  markov sample nile.json nile.csv");
}

} // namespace

void add_inference_commands(CLI::App &app, Arguments &arguments) {
    CLI::App &scoring = add_model_command(app, arguments, "score", score,
                                          "Print the log-likelihood of data under a model");
    add_job_options(scoring, arguments);
    scoring.footer("Example: markov score nile.json nile.csv\nAcross processes:\n"
                   "  mpirun -np 4 markov score model.json part-*.csv --mpi");
    add_decode(app, arguments);
    add_filter(app, arguments);
    add_model_command(app, arguments, "smooth", smooth,
                      "Print the rows with state probabilities given the whole sequence")
        .footer("Example: markov smooth nile.json nile.csv -o probabilities.csv");
    CLI::App &residual = add_model_command(app, arguments, "residuals", residuals,
                                           "Print the rows with their normal pseudo-residuals");
    add_choice(residual, "--kind", arguments.residual_kind, {"ordinary", "forecast"},
               "Given all other rows, or those before (default: ordinary)");
    residual.footer("Example: markov residuals nile.json nile.csv --kind forecast");
    add_forecast(app, arguments);
    add_sample(app, arguments);
    add_model_command(app, arguments, "report", write_report,
                      "Write a web page that shows the regimes and the fit")
        .footer("Example: markov report nile.json nile.csv -o report.html")
        ->get_option("--output")
        ->required();
}

} // namespace markov::cli
