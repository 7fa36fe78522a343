// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import org.apache.pdfbox.cos.COSArray;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.cos.COSNumber;
import org.apache.pdfbox.cos.COSObject;
import org.apache.pdfbox.cos.COSObjectKey;
import org.apache.pdfbox.cos.COSStream;
import org.apache.pdfbox.cos.COSString;
import org.apache.pdfbox.pdmodel.common.PDRectangle;
import org.apache.pdfbox.pdmodel.interactive.digitalsignature.PDSignature;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Compares all that a signed revision's catalog reaches with the final one's. Later signatures,
 * time stamps, validation data and metadata are the only changes that it allows. DSS's own analysis
 * allows annotations and filled fields, and takes an error for no change.
 */
final class PdfChanges {
    private static final COSName DSS = COSName.getPDFName("DSS");

    // What signing programs may change.
    private static final Set<String> IN_CATALOG =
            Set.of("DSS", "Extensions", "Version", "Metadata", "StructTreeRoot");
    private static final Set<String> IN_SIGNED_FIELD = Set.of("V", "AP", "F", "Ff", "P", "Lock");

    /** Two objects that stand in the same place, under that key. */
    private record Pair(COSBase before, COSBase after, COSName key) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Pair pair && before == pair.before && after == pair.after;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(before) ^ System.identityHashCode(after);
        }
    }

    private final List<Integer> laterSignatures;
    private final Deque<Pair> waiting = new ArrayDeque<>();
    private final Set<Pair> seen = new HashSet<>();
    private COSDictionary catalog;

    /** {@code laterSignatures} are the lengths that they cover. Each gets a verdict of its own. */
    PdfChanges(List<Integer> laterSignatures) {
        this.laterSignatures = laterSignatures;
    }

    static boolean addsValidationData(COSDictionary before, COSDictionary after) {
        var changes = new PdfChanges(List.of());
        changes.expectSame(before.getDictionaryObject(DSS), after.getDictionaryObject(DSS), DSS);
        return changes.firstWaiting().isPresent();
    }

    /** The key of the first change that is not allowed. */
    Optional<String> first(COSDictionary signedCatalog, COSDictionary finalCatalog) {
        catalog = signedCatalog;
        expectSame(signedCatalog, finalCatalog, COSName.ROOT);
        return firstWaiting();
    }

    private Optional<String> firstWaiting() {
        for (Pair pair; (pair = waiting.poll()) != null; ) {
            if (!matches(pair)) {
                return Optional.of(pair.key().getName());
            }
        }
        return Optional.empty();
    }

    private void expectSame(COSBase before, COSBase after, COSName key) {
        var pair = new Pair(before, after, key);
        if (before != after && seen.add(pair)) {
            waiting.add(pair);
        }
    }

    private boolean matches(Pair pair) {
        if (pair.before() instanceof COSDictionary before
                && pair.after() instanceof COSDictionary after) {
            Set<COSName> keys = new LinkedHashSet<>(before.keySet());
            keys.addAll(after.keySet());
            keys.forEach(key -> compareEntry(before, after, key));
            return before instanceof COSStream first
                    ? after instanceof COSStream second && haveSameBytes(first, second)
                    : !(after instanceof COSStream);
        } else if (pair.before() instanceof COSArray before
                && pair.after() instanceof COSArray after) {
            for (int i = 0; i < Math.min(before.size(), after.size()); i++) {
                expectSame(before.getObject(i), after.getObject(i), pair.key());
            }
            return before.size() == after.size();
        } else if (pair.before() instanceof COSNumber before
                && pair.after() instanceof COSNumber after) {
            return before.floatValue() == after.floatValue()
                    && before.longValue() == after.longValue();
        } else if (pair.before() instanceof COSString before
                && pair.after() instanceof COSString after) {
            return Arrays.equals(before.getBytes(), after.getBytes());
        }
        return Objects.equals(pair.before(), pair.after());
    }

    private void compareEntry(COSDictionary owner, COSDictionary newOwner, COSName key) {
        COSBase before = owner.getDictionaryObject(key);
        COSBase after = newOwner.getDictionaryObject(key);
        boolean isForm = catalog != null && owner == catalog.getCOSDictionary(COSName.ACRO_FORM);
        boolean isPage = COSName.PAGE.equals(owner.getCOSName(COSName.TYPE));
        if (isForm && key.equals(COSName.FIELDS) || isPage && key.equals(COSName.ANNOTS)) {
            compareWidgets(before, after, key);
        } else if (isForm && key.equals(COSName.DR)) {
            compareResources(before, after);
        } else if (!(owner == catalog && IN_CATALOG.contains(key.getName())
                || isForm && key.equals(COSName.SIG_FLAGS)
                || isForm && key.equals(COSName.DA) && before == null
                || isNewlySigned(owner, newOwner) && IN_SIGNED_FIELD.contains(key.getName()))) {
            expectSame(before, after, key);
        }
    }

    /** Apart from new signatures, which may stand anywhere, the lists must be the same. */
    private void compareWidgets(COSBase before, COSBase after, COSName key) {
        if (!(after instanceof COSArray now)) {
            expectSame(before, after, key);
            return;
        }
        COSArray old = before instanceof COSArray array ? array : new COSArray();
        Set<COSObjectKey> oldNumbers = new HashSet<>();
        old.forEach(
                entry -> oldNumbers.add(entry instanceof COSObject link ? link.getKey() : null));
        var kept = new COSArray();
        for (int i = 0; i < now.size(); i++) {
            boolean isNew =
                    now.get(i) instanceof COSObject link
                            ? !oldNumbers.contains(link.getKey())
                            : kept.size() >= old.size();
            if (!(isNew && now.getObject(i) instanceof COSDictionary added && isSignature(added))) {
                kept.add(now.get(i));
            }
        }
        expectSame(old, kept, key);
    }

    /** A form may gain resources, such as a font, and keeps those that it had. */
    private void compareResources(COSBase before, COSBase after) {
        if (!(before instanceof COSDictionary kinds && after instanceof COSDictionary newKinds)) {
            expectSame(before, before == null ? null : after, COSName.DR);
            return;
        }
        for (COSName kind : kinds.keySet()) {
            COSDictionary old = kinds.getCOSDictionary(kind);
            COSDictionary now = newKinds.getCOSDictionary(kind);
            if (old == null || now == null) {
                expectSame(
                        kinds.getDictionaryObject(kind), newKinds.getDictionaryObject(kind), kind);
                continue;
            }
            for (COSName name : old.keySet()) {
                expectSame(old.getDictionaryObject(name), now.getDictionaryObject(name), kind);
            }
        }
    }

    private boolean isNewlySigned(COSDictionary before, COSDictionary after) {
        return COSName.SIG.equals(before.getCOSName(COSName.FT))
                && before.getDictionaryObject(COSName.V) == null
                && isSignature(after);
    }

    /** Anybody can get a time stamp, so only a signature, whose signer is judged, may show. */
    private boolean isSignature(COSDictionary field) {
        COSDictionary value = field.getCOSDictionary(COSName.V);
        COSName subtype = field.getCOSName(COSName.SUBTYPE);
        if (value == null
                || !COSName.SIG.equals(field.getCOSName(COSName.FT))
                || subtype != null && !subtype.equals(COSName.WIDGET)
                || field.containsKey(COSName.KIDS)
                || field.containsKey(COSName.A)
                || field.containsKey(COSName.AA)) {
            return false;
        }
        int[] range = new PDSignature(value).getByteRange();
        if (range.length == 4 && laterSignatures.contains(range[2] + range[3])) {
            return true;
        }
        COSArray corners = field.getCOSArray(COSName.RECT);
        PDRectangle box = corners == null ? new PDRectangle() : new PDRectangle(corners);
        return "ETSI.RFC3161".equals(value.getNameAsString(COSName.SUB_FILTER))
                && box.getWidth() * box.getHeight() == 0;
    }

    private static boolean haveSameBytes(COSStream before, COSStream after) {
        try (InputStream first = before.createRawInputStream();
                InputStream second = after.createRawInputStream()) {
            return Arrays.equals(first.readAllBytes(), second.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
