#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/job/share.hpp"
#include "cli/messages.hpp"

namespace markov::cli {

std::string score(const Arguments &arguments) {
    const Team team(arguments);
    Model model = team.load_model(team.create_engine(arguments), arguments);
    Input input = read_share(team, arguments, model).input;
    Inference inference(std::move(model), std::move(input));
    const auto score_all = [&](const markov_model *scored, const markov_observations *,
                               const markov_call_options *options, double *total,
                               const markov_sequence_results *each, markov_report *report) {
        const markov_observations own = observations_of(inference.series);
        return markov_executor_score(team.executor(), scored, &own, options, total,
                                     each->sequences > 0 ? each : nullptr, report);
    };
    check_shared(team, inference.input, inference.attempt("scoring", score_all), Model());

    Json problems = Json::array();
    team.together([&] {
        if (const auto problem = inference.impossibility())
            problems.push_back(*problem);
    });
    problems = team.joined(problems);
    Json scores;
    if (arguments.json) {
        scores = inference.scores_json("log_likelihood");
        for (const char *key : {"sequence_lengths", "sequence_scores"})
            scores[key] = team.joined(scores[key]);
    }
    if (team.rank() != 0)
        return {};
    if (!problems.empty())
        notice(problems[0].get<std::string>());
    return arguments.json ? json_line(std::move(scores), inference.report)
                          : exact(inference.total) + '\n';
}

} // namespace markov::cli
