#include "cli/arguments.hpp"
#include "cli/messages.hpp"
#include "cli/output_file.hpp"
#include "cli/signals.hpp"

#include <new>

int main(int argc, char **argv) {
    using namespace markov::cli;
    handle_signals();
    try {
        if (const auto arguments = parse_arguments(argc, argv)) {
            Output output;
            output.write(arguments->command(*arguments));
            output.finish();
        }
        if (!std::cout.flush())
            throw Failure("cannot write to standard output");
        return 0;
    } catch (const UsageError &error) {
        say(std::string(error.what()) + "\nRun with --help for the usage.");
        return 2;
    } catch (const std::bad_alloc &) {
        say("out of memory");
    } catch (const std::exception &error) {
        say(error.what());
    }
    return 1;
}
