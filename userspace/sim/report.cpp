#include "report.h"

#include <ctime>

void write_report(std::ostream& out, const Model& model, const RootComplex& root_complex,
                  CardDriver& driver) {
    const auto& traffic = root_complex.traffic();
    out << "{\n  \"card_seconds\": " << double(root_complex.link().now()) / double(model.link_hz())
        << ",\n  \"cpu_seconds\": " << double(std::clock()) / CLOCKS_PER_SEC
        << ",\n  \"processor_cycles\": " << model.processor_cycles()
        << ",\n  \"dma_reads\": " << traffic.reads
        << ",\n  \"dma_writes\": " << traffic.writes
        << ",\n  \"interrupts\": " << traffic.interrupts
        << ",\n  \"unsolicited_completions\": " << driver.unsolicited_completions()
        << ",\n  \"resets\": " << driver.resets()
        << ",\n  \"faults\": {";
    const char* separator = "";
    for (const auto& [fault, count] : traffic.faults)
        out << std::exchange(separator, ", ") << '"' << name_of(fault) << "\": " << count;
    out << "},\n  \"requests_by_queue\": [";
    separator = "";
    for (const uint64_t count : driver.submitted()) out << std::exchange(separator, ", ") << count;
    out << "]\n}\n";
}
