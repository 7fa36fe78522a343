// Lets a test be the card's link, with no root complex of ours in between.
//
//   in:  configure ID MAX_READ_BYTES | send DWORD... | run CYCLES     all in hexadecimal
//   out: for each run, a line for each `tlp DWORD...` and each `msi`, and then an empty one
#include <iostream>
#include <iterator>
#include <sstream>

#include "model_loader.h"
#include "receive_port.h"

namespace {

constexpr uint32_t mid_beat_percent = 50;

void cycle(Model& model, ReceivePort& port, Dwords& packet) {
    Pins pins{.rx = port.offer(), .tx = {}};
    model.cycle(pins);
    if (pins.rx_taken) port.take();
    if (pins.tx.valid) packet.insert(packet.end(), pins.tx.dwords.begin(), pins.tx.dwords.end());
    if (pins.tx.valid && pins.tx.last) {
        std::cout << "tlp";
        for (const uint32_t dword : packet) std::cout << ' ' << std::hex << dword;
        std::cout << '\n';
        packet.clear();
    }
    if (pins.interrupt) std::cout << "msi\n";
}

}  // namespace

int main(int argc, char** argv) {
    const auto model = load_model(argc > 1 ? argv[1] : "small");
    ReceivePort port(mid_beat_percent);
    Dwords packet;

    for (std::string line, command; std::getline(std::cin, line);) {
        std::istringstream words(line);
        words >> command >> std::hex;
        const Dwords numbers(std::istream_iterator<uint32_t>(words), {});
        if (command == "configure") {
            model->configure({.id = uint16_t(numbers.at(0)),
                              .max_read_bytes = uint16_t(numbers.at(1)),
                              .bus_master = true});
        } else if (command == "send") {
            port.push(numbers);
        } else if (command == "run") {
            for (uint32_t i = 0; i < numbers.at(0); i++) cycle(*model, port, packet);
            std::cout << std::endl;
        } else {
            return 1;
        }
    }
}
