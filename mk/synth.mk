# Area and logic delay of the Acorn's design. One core is synthesised once, and counted for each.

SYNTH := $(BUILD)/synth
.PHONY: synth

synth: $(SYNTH)/timing.txt
	@$(PYTHON) -m gateware.synthesis.report $(SYNTH) $(BUILD)/synth.json

$(SYNTH)/eccp_card.v: $(shell find gateware -name '*.py' -not -path '*/synthesis/*') | $(CHECK_TOOLS)
	$(PYTHON) -m gateware.generate --profile acorn --target acorn --output $(@D)

$(SYNTH)/core.il $(SYNTH)/card.il: $(SYNTH)/%.il: $(SYNTH)/eccp_card.v
	$(PYTHON) -m gateware.synthesis.passes $* $(@D)

$(SYNTH)/timing.txt: $(SYNTH)/core.il $(SYNTH)/card.il $(wildcard gateware/synthesis/*.v)
	$(PYTHON) -m gateware.synthesis.passes timing $(@D)
