// SPDX-License-Identifier: BSD-2-Clause

/** The JCE provider for eccp cards. */
module eccp.jce {
    exports eccp.jce;

    provides java.security.Provider with
            eccp.jce.EccpProvider;
}
