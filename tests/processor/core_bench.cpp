// Drives one core with the jobs on standard input, a line of hexadecimal dwords each. An empty
// line waits until the core is idle. Prints each completion after the cycles since the core was
// last idle and a digest of which instructions it issued in that time, and when. The line
// "reset after N" resets the core N cycles later.
#include <cstdint>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "Vbench.h"

namespace {

class Bench {
public:
    Bench()
    {
        core.done_ready = 1;
        reset();
    }

    void reset()
    {
        core.sys_rst = 1;
        tick();
        core.sys_rst = 0;
        do {
            tick();
        } while (core.room == 0);
        in_flight = 0;
        completion.str("");
    }

    void send(const std::vector<uint32_t> &job)
    {
        if (in_flight++ == 0) {
            cycles = trace = 0;
        }
        for (const uint32_t &dword : job) {
            core.job_valid = 1;
            core.job_data = dword;
            core.job_last = &dword == &job.back();
            while (!tick()) {
            }
        }
        core.job_valid = 0;
    }

    void drain()
    {
        while (in_flight > 0) {
            tick();
        }
    }

    // Returns whether the core took a dword.
    bool tick()
    {
        core.sys_clk = 0;
        core.eval();
        const bool taken = core.job_ready != 0;
        if (core.done_valid != 0) {
            receive();
        }
        if (core.issuing != 0) {
            trace = (trace ^ core.issued ^ cycles << 32U) * fnv_prime;
        }
        core.sys_clk = 1;
        core.eval();
        if (++cycles > stuck_cycles) {
            throw std::runtime_error("the core is stuck");
        }
        return taken;
    }

private:
    static constexpr uint64_t fnv_prime = 0x100000001b3;
    static constexpr uint64_t stuck_cycles = 20'000'000;

    void receive()
    {
        completion << ' ' << std::hex << core.done_data;
        if (core.done_last != 0) {
            std::cout << cycles << ' ' << trace << completion.str() << '\n';
            completion.str("");
            in_flight--;
        }
    }

    Vbench core;
    std::ostringstream completion;
    uint64_t cycles = 0;
    uint64_t trace = 0;
    int in_flight = 0;
};

} // namespace

int main()
try {
    Bench bench;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        if (line.empty()) {
            bench.drain();
        } else if (line.rfind("reset after", 0) == 0) {
            for (int left = std::stoi(line.substr(line.rfind(' '))); left > 0; left--) {
                bench.tick();
            }
            bench.reset();
        } else {
            std::vector<uint32_t> job;
            for (uint32_t dword = 0; words >> std::hex >> dword;) {
                job.push_back(dword);
            }
            bench.send(job);
        }
    }
    bench.drain();
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
