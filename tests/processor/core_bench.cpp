// Drives one core by the lines of standard input:
//
//   DWORD...                      a job of whole beats, in hexadecimal
//   (empty)                       waits until the core is idle
//   reset N                       resets the core N cycles later
//   no_alarm, leaky               switches that defect of bench_top.py on
//   flip CYCLE PICK NAME BIT...   at that cycle, a copy of the run goes on with one bit flipped
//
// It prints "done CYCLES TRACE DWORD..." for a completion, with the cycles since the core was last
// idle and a digest of which instructions it issued in that time, and when. A run ends with
// "finished", "halted" or "hung". A copy's lines stand between "flipped NAME BIT" and its end.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "Vbench.h"
#include "verilated_syms.h"

namespace {

struct Ended {
    const char *how;
};

// The words of a memory, or the one word of a register, that are not zero.
std::vector<std::span<uint8_t>> live_words(const VerilatedVar &variable)
{
    std::vector<std::span<uint8_t>> words;
    const std::span bytes(static_cast<uint8_t *>(variable.datap()), variable.totalSize());
    for (size_t start = 0; start < bytes.size(); start += variable.entSize()) {
        const auto word = bytes.subspan(start, variable.entSize());
        if (std::any_of(word.begin(), word.end(), [](uint8_t byte) { return byte != 0; })) {
            words.push_back(word);
        }
    }
    return words;
}

// Takes the first candidate that holds anything, or else the last.
void flip(const std::string &order)
{
    const VerilatedScope *scope = Verilated::scopeFind("TOP.bench");
    std::istringstream words(order);
    size_t pick = 0;
    size_t bit = 0;
    std::string name;
    std::vector<std::span<uint8_t>> live;
    const VerilatedVar *variable = nullptr;
    for (words >> pick; live.empty() && words >> name >> bit;) {
        variable = scope->varFind(name.c_str());
        if (variable == nullptr) {
            throw std::runtime_error("the core has no " + name);
        }
        live = live_words(*variable);
    }
    if (variable == nullptr) {
        throw std::runtime_error("nothing to flip");
    }
    auto *word = live.empty() ? static_cast<uint8_t *>(variable->datap())
                              : live[pick % live.size()].data();
    word[bit / 8] ^= 1U << bit % 8;
    std::cout << "flipped " << name << ' ' << bit << (live.empty() ? " zero\n" : " live\n");
}

class Bench {
public:
    void obey(const std::string &line)
    {
        std::istringstream words(line);
        std::string command;
        uint64_t cycle = 0;
        words >> command;
        if (command.empty()) {
            drain();
        } else if (command == "no_alarm") {
            core.no_alarm = 1;
        } else if (command == "leaky") {
            core.leaky = 1;
        } else if (command == "reset" && words >> cycle) {
            idle(cycle);
            reset();
        } else if (command == "flip" && words >> cycle) {
            std::getline(words, flips.emplace(cycle, "")->second);
        } else {
            send(line);
        }
    }

    void reset()
    {
        core.sys_rst = 1;
        idle(reset_cycles);
        core.sys_rst = 0;
        do {
            tick();
        } while (core.room == 0);
        in_flight = 0;
        completion.str("");
    }

    void drain()
    {
        while (in_flight > 0) {
            tick();
        }
    }

private:
    static constexpr size_t beat_dwords = 4;
    static constexpr uint64_t fnv_prime = 0x100000001b3;
    static constexpr uint64_t reset_cycles = 32;
    static constexpr uint64_t silent_cycles = 20'000'000;  // longer than a full core of RSA-4096
    static constexpr uint64_t halted_cycles = 256;         // to see that nothing more comes out

    void idle(uint64_t count)
    {
        while (count-- > 0) {
            tick();
        }
    }

    void send(const std::string &line)
    {
        std::istringstream words(line);
        std::vector<uint32_t> job;
        for (uint32_t dword = 0; words >> std::hex >> dword;) {
            job.push_back(dword);
        }
        if (in_flight++ == 0) {
            cycles = trace = 0;
        }
        for (size_t start = 0; start < job.size(); start += beat_dwords) {
            core.job_valid = 1;
            std::copy_n(&job[start], beat_dwords, core.job_data.data());
            core.job_last = start + beat_dwords == job.size() ? 1 : 0;
            while (!tick()) {
            }
        }
        core.job_valid = 0;
    }

    // Returns whether the core took a beat.
    bool tick()
    {
        branch_off();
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
        cycles++;
        faulted_for = core.faulted != 0 ? faulted_for + 1 : 0;
        if (faulted_for > halted_cycles) {
            throw Ended{"halted"};
        }
        if (++silent_for > silent_cycles) {
            throw Ended{"hung"};
        }
        return taken;
    }

    void branch_off()
    {
        while (!flips.empty() && flips.begin()->first == cycles) {
            const std::string order = flips.extract(flips.begin()).mapped();
            std::cout.flush();
            const pid_t copy = fork();
            int status = 0;
            if (copy == 0) {
                flips.clear();
                flip(order);
            } else if (copy < 0 || waitpid(copy, &status, 0) < 0 || status != 0) {
                throw std::runtime_error("a copy of the run failed");
            }
        }
    }

    void receive()
    {
        for (const uint32_t dword : std::span(core.done_data.data(), beat_dwords)) {
            completion << ' ' << std::hex << dword;
        }
        if (core.done_last != 0) {
            std::cout << "done " << cycles << ' ' << trace << completion.str() << '\n';
            completion.str("");
            in_flight--;
            silent_for = 0;
        }
    }

    Vbench core;
    std::multimap<uint64_t, std::string> flips;
    std::ostringstream completion;
    uint64_t cycles = 0;
    uint64_t trace = 0;
    uint64_t faulted_for = 0;
    uint64_t silent_for = 0;
    int in_flight = 0;
};

} // namespace

int main()
try {
    // All of it first, because the copies of a run cannot share a stream.
    std::vector<std::string> lines;
    for (std::string line; std::getline(std::cin, line);) {
        lines.push_back(line);
    }
    Bench bench;
    bench.reset();
    for (const std::string &line : lines) {
        bench.obey(line);
    }
    bench.drain();
    throw Ended{"finished"};
} catch (const Ended &end) {
    std::cout << end.how << std::endl;
    _exit(0); // Verilator would wait for threads that a copy does not have
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    _exit(1);
}
