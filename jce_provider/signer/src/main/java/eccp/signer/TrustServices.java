// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Certificates;
import eccp.documents.Refusal;
import eccp.documents.Revocation;
import eccp.documents.Trust;

import eu.europa.esig.dss.model.x509.CertificateToken;

import java.util.List;

/** What all documents of a run share to reach their level. At level B, the servers are null. */
record TrustServices(Level level, Trust trust, TimeStampServer timeStamps, Revocation revocation) {
    /** The signer's certificates whose status the level needs. */
    List<CertificateToken> pathOf(SigningKey key) throws Refusal {
        checkRevocable(key.certificate());
        return level.includes(Level.LT) ? trust.path(key.certificate(), key.chain()) : List.of();
    }

    /** DSS would call a signature long-term that has a status for its time stamp alone. */
    void checkRevocable(CertificateToken signer) throws Refusal {
        if (level.includes(Level.LT) && (signer.isSelfSigned() || trust.isAnchor(signer))) {
            throw new Refusal(
                    "level %s needs an issuer that can revoke %s, which is %s"
                            .formatted(
                                    level,
                                    Certificates.describe(signer),
                                    signer.isSelfSigned() ? "self-signed" : "itself in --trust"));
        }
    }
}
