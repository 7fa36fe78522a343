// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eu.europa.esig.dss.enumerations.Indication;
import eu.europa.esig.dss.enumerations.SubIndication;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An ETSI indication, with its reason in plain words. */
record Finding(Indication indication, SubIndication subIndication, String reason) {
    static Finding failed(SubIndication kind, String reason) {
        return new Finding(Indication.TOTAL_FAILED, kind, reason);
    }

    static Finding indeterminate(SubIndication kind, String reason) {
        return new Finding(Indication.INDETERMINATE, kind, reason);
    }

    /** By the signatures' ids. */
    Map<String, Finding> forAll(List<AdvancedSignature> signatures) {
        Map<String, Finding> findings = new HashMap<>();
        signatures.forEach(signature -> findings.put(signature.getId(), this));
        return findings;
    }
}
