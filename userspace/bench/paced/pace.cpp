#include "pace.h"

#include <json-c/json.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace {

using Seconds = std::chrono::duration<double>;

json_object* member(json_object* object, const char* name, json_type type) {
    json_object* value = json_object_object_get(object, name);
    const bool widens = type == json_type_double && json_object_is_type(value, json_type_int);
    if (!widens && !json_object_is_type(value, type))
        throw std::runtime_error(std::string("the pace lacks a usable '") + name + "'");
    return value;
}

uint32_t whole(json_object* object, const char* name) {
    return json_object_get_int(member(object, name, json_type_int));
}

}  // namespace

Pace::Pace(const std::filesystem::path& file) {
    const std::unique_ptr<json_object, int (*)(json_object*)> owner(
        json_object_from_file(file.c_str()), json_object_put);
    json_object* root = owner.get();
    if (!root) throw std::runtime_error("cannot read the pace from " + file.string());

    const uint32_t clock_hz = whole(root, "clock_hz");
    if (!clock_hz) throw std::runtime_error("the pace has a clock of 0 Hz");
    const auto duration = [&](json_object* row, const char* name) {
        const double cycles = json_object_get_double(member(row, name, json_type_double));
        return std::chrono::ceil<Duration>(Seconds(cycles / clock_hz));
    };
    json_object* rows = member(root, "timings", json_type_array);
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object* row = json_object_array_get_idx(rows, i);
        const Timing timing{uint8_t(whole(row, "op")), uint16_t(whole(row, "curve")),
                            duration(row, "alone_cycles"), duration(row, "full_cycles")};
        if (!eccp_format_of(timing.op, timing.curve))
            throw std::runtime_error("the pace has an operation that the contract lacks");
        description_.operations |= htole32(1U << timing.op);
        if (timing.curve) description_.curves |= htole64(1ULL << timing.curve);
        timings_.push_back(timing);
    }
    description_.contract_version = htole32(ECCP_CONTRACT_VERSION);
    description_.flags = htole32(ECCP_DESCRIPTION_SIMULATED);
    description_.engines = htole32(1U << ECCP_ENGINE_PROCESSOR);
    description_.clock_hz = htole32(clock_hz);
    description_.cores = htole32(whole(root, "cores"));
    description_.contexts = htole32(whole(root, "contexts"));
    description_.queues = htole32(whole(root, "queues"));
}

const Timing* Pace::timing_of(const eccp_header& request) const {
    const auto found = std::ranges::find_if(timings_, [&](const Timing& timing) {
        return timing.op == request.op && timing.curve == le16toh(request.curve);
    });
    return found == timings_.end() ? nullptr : &*found;
}

uint64_t Pace::cycles_in(Duration duration) const {
    return uint64_t(Seconds(duration).count() * le32toh(description_.clock_hz));
}
