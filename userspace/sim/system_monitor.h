// Stands for the FPGA's analogue sensors. It knows nothing of load: only a fault moves them.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "model.h"

class SystemMonitor {
public:
    static constexpr double cool_celsius = 45;
    static constexpr double hot_celsius = 83;

    // With no temperature, it has yet to convert anything.
    void set_temperature(std::optional<double> celsius) {
        readings_ = {};
        if (!celsius) return;
        // The transfer functions of UG480.
        readings_ = {.temperature = code((*celsius + 273.15) / 503.975),
                     .vccint = code(0.99 / 3),
                     .vccaux = code(1.8 / 3),
                     .vccbram = code(1.01 / 3)};
    }

    SystemMonitor() { set_temperature(cool_celsius); }
    const Readings& readings() const { return readings_; }

private:
    static uint16_t code(double share) { return uint16_t(std::min(std::ceil(share * 4096), 4095.)); }

    Readings readings_;
};
