#include "cli/arguments.hpp"
#include "cli/messages.hpp"

#include <new>

int main(int argc, char **argv) {
    using namespace markov::cli;
    try {
        if (const auto arguments = parse_arguments(argc, argv))
            std::cout << arguments->command(*arguments);
        if (!std::cout.flush())
            throw Failure("cannot write to standard output");
        return 0;
    } catch (const UsageError &error) {
        std::cerr << "markov: " << error.what() << "\nRun with --help for the usage.\n";
        return 2;
    } catch (const std::bad_alloc &) {
        std::cerr << "markov: out of memory\n";
    } catch (const std::exception &error) {
        std::cerr << "markov: " << error.what() << '\n';
    }
    return 1;
}
