// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import com.google.gson.stream.JsonWriter;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** A run's results, for programs. */
final class JsonReport {
    private JsonReport() {}

    static void write(Summary summary, Writer out) throws IOException {
        var json = new JsonWriter(out);
        json.setIndent("  ");
        json.setHtmlSafe(true);
        json.beginObject();
        json.name("valid").value(summary.allValid());
        json.name("time").value(summary.time().toString());
        writeTexts(json.name("trust"), summary.trust());
        json.name("verifications").beginObject();
        json.name("card").value(summary.onCard()).name("software").value(summary.inSoftware());
        json.endObject();
        json.name("documents").beginArray();
        for (Result result : summary.results()) {
            write(result, json);
        }
        json.endArray().endObject();
        out.append('\n').flush();
    }

    private static void write(Result result, JsonWriter json) throws IOException {
        json.beginObject();
        json.name("file").value(result.file());
        json.name("status").value(result.status().name().toLowerCase(Locale.ROOT));
        json.name("problem").value(result.problem());
        json.name("signatures").beginArray();
        for (Verdict verdict : result.signatures()) {
            json.beginObject();
            json.name("indication").value(verdict.indication().name());
            json.name("sub_indication").value(Objects.toString(verdict.subIndication(), null));
            json.name("reason").value(verdict.reason());
            json.name("format").value(verdict.format());
            json.name("signer").value(verdict.signer());
            json.name("issuer").value(verdict.issuer());
            json.name("claimed_time").value(Objects.toString(verdict.claimedTime(), null));
            json.name("proven_time").value(Objects.toString(verdict.provenTime(), null));
            writeTexts(json.name("warnings"), verdict.warnings());
            json.endObject();
        }
        json.endArray().endObject();
    }

    private static void writeTexts(JsonWriter json, List<String> texts) throws IOException {
        json.beginArray();
        for (String text : texts) {
            json.value(text);
        }
        json.endArray();
    }
}
