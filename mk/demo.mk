# The demonstrations.

$(call require,cli java openssl sim)

DOCUMENT := README.md
.PHONY: demo demo-tls demo-java

demo: sim-small $(ECCP)
	@$(SIM) -- $(PYTHON) -u -m userspace.demo.sign_file "$$DOCUMENT"
export DOCUMENT

demo-tls: sim-small $(ECCP) $(BUILD)/$(PROVIDER_FILE) $(SERVER_TOOLS)
	@$(PYTHON) -m userspace.demo.tls

demo-java: java sim-small | $(JAVA_CHECK_TOOLS) $(CHECK_TOOLS)
	rm -rf $(BUILD)/demo-java
	JAVA_HOME=$(JDK) $(SIM) -- userspace/demo/sign-documents $(DOCUMENT_SIGNER) \
		$(DOCUMENT_VERIFIER) $(BUILD)/demo-java
	@JDK=$(JDK) $(SIM) -- $(PYTHON) -u -W ignore -m userspace.demo.time_stamps $(BUILD)/demo-java

$(call shellcheck,demo,userspace/demo/sign-documents)
