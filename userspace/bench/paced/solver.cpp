#include "solver.h"

#include <openssl/crypto.h>

#include <cstring>
#include <stdexcept>

extern "C" {
#include "core/curve.h"
}

namespace {

constexpr size_t most_answers = 1 << 16;

std::unique_ptr<Algorithm> new_algorithm(const eccp_curve& curve) {
    switch (eccp_format_of(ECCP_RECORD_OP_KEYGEN, curve.id)->family) {
        case ECCP_FAMILY_WEIERSTRASS: return new_weierstrass(curve.openssl_name);
        case ECCP_FAMILY_MONTGOMERY: return new_x25519();
        default: throw std::runtime_error(std::string("it cannot compute on ") + curve.name);
    }
}

}  // namespace

Solver::Solver(uint64_t curves) {
    // The configuration may be the one that sends libcrypto's work here.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
    for (const eccp_curve& curve : eccp_curves)
        if (curves & BIT_ULL(curve.id)) algorithms_[curve.id] = new_algorithm(curve);
}

void Solver::solve(Record& record) {
    const eccp_header& request = record.header;
    const eccp_format& format = *eccp_format_of(request.op, le16toh(request.curve));
    const bool repeats = request.op == ECCP_RECORD_OP_VERIFY || request.op == ECCP_RECORD_OP_ECDH ||
                         request.op == ECCP_RECORD_OP_VERIFY_BY_TABLE;
    Record completion;
    std::memset(&completion, 0, sizeof(completion));
    const uint16_t status =
        repeats ? recall_or_compute(record, format, completion) : compute(record, completion);
    const bool has_results = status == ECCP_RECORD_STATUS_OK;
    const size_t length = has_results ? eccp_completion_length(&request) : ECCP_RECORD_ALIGN;
    eccp_answer(&completion.header, &request, status, length);
    std::memcpy(&record, &completion, length);
}

uint16_t Solver::compute(const Record& request, Record& completion) {
    if (request.header.op == ECCP_RECORD_OP_NOP) return ECCP_RECORD_STATUS_OK;
    return algorithms_.at(le16toh(request.header.curve))->compute(Exchange(request, completion));
}

uint16_t Solver::recall_or_compute(const Record& request, const eccp_format& format,
                                   Record& completion) {
    const char* bytes = reinterpret_cast<const char*>(request.bytes);
    question_.assign(bytes, offsetof(eccp_header, length));
    for (const eccp_field& field : std::span(format.operands.fields, format.operands.count))
        if (field.id != ECCP_OPERAND_BLIND) question_.append(bytes + field.offset, field.size);

    char* results = reinterpret_cast<char*>(completion.bytes) + ECCP_HEADER_BYTES;
    if (const auto known = answers_.find(question_); known != answers_.end()) {
        known->second.results.copy(results, std::string::npos);
        return known->second.status;
    }
    const uint16_t status = compute(request, completion);
    if (answers_.size() == most_answers) answers_.clear();
    const size_t size = format.results.fixed_bytes - ECCP_HEADER_BYTES;
    answers_[question_] = {status, {results, size}};
    return status;
}
