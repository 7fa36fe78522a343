// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eu.europa.esig.dss.enumerations.Indication;
import eu.europa.esig.dss.enumerations.SubIndication;

import java.time.Instant;
import java.util.List;

/**
 * What was found of one signature. A part that is not known is null.
 *
 * @param indication by ETSI EN 319 102-1: TOTAL_PASSED, TOTAL_FAILED or INDETERMINATE
 * @param claimedTime by the signer's own clock
 * @param provenTime by the earliest time stamp that is valid
 */
public record Verdict(
        Indication indication,
        SubIndication subIndication,
        String reason,
        String format,
        String signer,
        String issuer,
        Instant claimedTime,
        Instant provenTime,
        List<String> warnings) {
    public boolean isValid() {
        return indication == Indication.TOTAL_PASSED;
    }

    String etsiName() {
        return indication + (subIndication == null ? "" : "/" + subIndication);
    }

    @Override
    public String toString() {
        String author = signer == null ? "" : " by \"" + signer + "\"";
        return etsiName() + ": " + format + author + ": " + reason;
    }
}
