// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eu.europa.esig.dss.enumerations.SignatureForm;
import eu.europa.esig.dss.enumerations.SignatureLevel;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;

/** The baseline levels of ETSI's signature formats. Each holds all that those before it do. */
enum Level {
    B,
    /** With a time stamp. */
    T,
    /** With the certificates and revocation data that validation needs. */
    LT,
    /** With an archive time stamp over all of that. */
    LTA;

    boolean includes(Level other) {
        return compareTo(other) >= 0;
    }

    SignatureLevel in(SignatureForm form) {
        return SignatureLevel.valueOf(form + "_BASELINE_" + this);
    }

    boolean isReachedBy(AdvancedSignature signature) {
        return (!includes(T) || signature.hasTProfile())
                && (!includes(LT) || signature.hasLTProfile())
                && (!includes(LTA) || signature.hasLTAProfile());
    }
}
