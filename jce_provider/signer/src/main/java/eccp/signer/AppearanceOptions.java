// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Certificates;
import eccp.documents.Refusal;

import eu.europa.esig.dss.pades.SignatureFieldParameters;

import picocli.CommandLine.Option;

import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options that make a PDF's signature visible. */
final class AppearanceOptions {
    private static final String POINTS = ",(\\d{1,5}(?:\\.\\d+)?)";
    private static final Pattern PLACE = Pattern.compile("([1-9]\\d{0,8})" + POINTS.repeat(4));

    @Option(
            names = "--field",
            paramLabel = "NAME",
            description = "Show a PDF's signature in its empty signature field of this name.")
    private String field;

    @Option(
            names = "--place",
            paramLabel = "BOX",
            description =
                    "Show a PDF's signature in the box PAGE,X,Y,WIDTH,HEIGHT, in points from the"
                            + " page's top left corner.")
    private String place;

    @Option(
            names = "--font",
            paramLabel = "FILE",
            description =
                    "A TrueType font for the name. Default: PT Serif, with Latin and Cyrillic.")
    private Path font;

    /** Null for an invisible signature. */
    Appearance appearance(SigningKey key) throws IOException, Refusal {
        if (field != null && place != null) {
            throw new Refusal("give --field or --place, not both");
        }
        if (field == null && place == null) {
            if (font != null) {
                throw new Refusal("--font needs --field or --place");
            }
            return null;
        }
        var box = new SignatureFieldParameters();
        if (field != null) {
            box.setFieldId(field);
        } else {
            Matcher numbers = PLACE.matcher(place);
            if (numbers.matches()) {
                box.setPage(Integer.parseInt(numbers.group(1)));
                box.setOriginX(Float.parseFloat(numbers.group(2)));
                box.setOriginY(Float.parseFloat(numbers.group(3)));
                box.setWidth(Float.parseFloat(numbers.group(4)));
                box.setHeight(Float.parseFloat(numbers.group(5)));
            }
            if (box.getWidth() == 0 || box.getHeight() == 0) {
                throw new Refusal(
                        "--place must be PAGE,X,Y,WIDTH,HEIGHT, such as 1,350,700,200,50");
            }
        }
        return new Appearance(box, Certificates.holder(key.certificate()), font);
    }
}
