# The demonstrations.

DOCUMENT := README.md
PYTHON_SOURCE += userspace/demo
.PHONY: demo demo-tls demo-java lint-demo

demo: sim-small $(ECCP)
	@$(SIM) -- $(PYTHON) -u -m userspace.demo.sign_file "$$DOCUMENT"
export DOCUMENT

demo-tls: sim-small $(ECCP) $(BUILD)/$(PROVIDER_FILE) $(SERVER_TOOLS)
	@$(PYTHON) -m userspace.demo.tls

demo-java: java sim-small | $(JAVA_CHECK_TOOLS)
	rm -rf $(BUILD)/demo-java
	JAVA_HOME=$(JDK) $(SIM) -- userspace/demo/sign-documents $(DOCUMENT_SIGNER) $(BUILD)/demo-java

lint: lint-demo
lint-demo: | $(CHECK_TOOLS)
	shellcheck userspace/demo/sign-documents
