# The benchmark of signing and validating documents.

$(call require,bench java)

DOCUMENT_LOOP := $(BUILD)/bench/documents/DocumentLoop.class
DOCUMENT_LOOP_PATH := $(BUILD)/share/java/eccp-sign-documents.jar:$(dir $(DOCUMENT_LOOP))

.PHONY: bench-documents
bench-documents: java $(DOCUMENT_LOOP) $(PACED_CARD) | $(CHECK_TOOLS)
	scripts/install-packages time
	JDK=$(JDK) $(PYTHON) -W ignore -m userspace.bench.documents $(BUILD)/bench-documents.json \
		$(DOCUMENT_LOOP_PATH)

$(DOCUMENT_LOOP): userspace/bench/documents/loop/DocumentLoop.java $(JARS)
	$(JAVAC) -cp $(DOCUMENT_LOOP_PATH) -d $(@D) $<

lint-bench: $(DOCUMENT_LOOP)
