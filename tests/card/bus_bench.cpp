// Lets a test be the card's driver. Each line in is a command, and each line out its answer.
#include <iostream>
#include <vector>

#include "model_loader.h"
#include "root_complex.h"

int main(int argc, char** argv) {
    const auto model = load_model(argc > 1 ? argv[1] : "small");
    RootComplex host(*model, hosts[0], {});
    std::vector<uint8_t> memory(2 << 20);
    host.memory().map(0, memory);

    std::string command;
    for (uint32_t address = 0, value = 0; std::cin >> command >> address >> value;) {
        uint32_t answer = 0;
        if (command == "read")
            answer = host.read32(address);
        else if (command == "write" || command == "poison")
            host.write32(address, value, command == "poison");
        else if (command == "load")
            answer = memory.at(address);
        else if (command == "store")
            memory.at(address) = value;
        else if (command == "master")
            model->configure({.id = RootComplex::card_id,
                              .max_read_bytes = host.traits().max_read_bytes,
                              .bus_master = value != 0});
        else if (command == "await")
            for (; answer < value && !host.take_interrupt(); answer++) host.run(1);
        else if (command == "run")
            for (uint32_t i = 0; i < value; i++) {
                host.run(1);
                answer += host.take_interrupt();
            }
        else
            return 1;
        std::cout << answer << std::endl;
    }
}
