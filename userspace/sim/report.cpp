#include "report.h"

#include <ctime>

void write_report(std::ostream& out, const Model& model, const RootComplex& root_complex,
                  DriverHost& driver) {
    const eccp_device& device = driver.device();
    eccp_write32(device.bus, ECCP_REG_COUNTER_LATCH, 1);
    const uint32_t unsolicited = eccp_read32(device.bus, ECCP_REG_COUNTER_UNSOLICITED);
    const auto& traffic = root_complex.traffic();
    out << "{\n  \"card_seconds\": " << double(root_complex.link().now()) / double(model.link_hz())
        << ",\n  \"cpu_seconds\": " << double(std::clock()) / CLOCKS_PER_SEC
        << ",\n  \"processor_cycles\": " << model.processor_cycles()
        << ",\n  \"dma_reads\": " << traffic.reads
        << ",\n  \"dma_writes\": " << traffic.writes
        << ",\n  \"interrupts\": " << traffic.interrupts
        << ",\n  \"unsolicited_completions\": " << unsolicited
        << ",\n  \"resets\": " << device.resets + device.resetting
        << ",\n  \"checksum_errors\": " << eccp_device_checksum_errors(&device)
        << ",\n  \"faults\": {";
    const char* separator = "";
    for (const auto& [fault, count] : traffic.faults)
        out << std::exchange(separator, ", ") << '"' << name_of(fault) << "\": " << count;
    out << "},\n  \"requests_by_queue\": [";
    separator = "";
    for (const auto& queue : std::span(device.queues, device.queue_count))
        out << std::exchange(separator, ", ") << queue.served;
    out << "]\n}\n";
}
