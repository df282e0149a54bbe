# The fuzzers: libFuzzer under the sanitizers. Each fuzz_*.c is one target.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 120
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_PROGRAMS = $(FUZZ_TARGETS:%=$(BUILD)/fuzz/tests/fuzz/fuzz_%)

.PHONY: fuzz fuzz-briefly fuzz-programs

fuzz: ## fuzz each family of parsers for FUZZ_SECONDS of CPU
	@$(MAKE) --no-print-directory -j$(JOBS) fuzz-programs
	@tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-briefly: ## run the fuzzers' seeds and past findings, and a few seeded mutations
	@$(MAKE) --no-print-directory fuzz FUZZ_SECONDS=0

fuzz-programs: $(BUILD)/berth $(FUZZ_PROGRAMS)

$(BUILD)/fuzz/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC   $< (fuzzed)"
	@$(FUZZ_CC) $(COMPILE) -Wall $(SANITIZE) -fsanitize=fuzzer-no-link $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

# gcc says so by itself. The arena then makes each piece a block, so that an overrun is seen.
$(BUILD)/fuzz/src/base/arena.o: FUZZ_FLAGS := -D__SANITIZE_ADDRESS__

$(BUILD)/fuzz/libberth.a: $(addprefix $(BUILD)/fuzz/,$(filter-out src/main.o,$(OBJECTS)) \
		tests/fuzz/fuzz.o tests/fuzz/scene.o)
	@rm -f $@ && $(AR) qcs $@ $^

$(FUZZ_PROGRAMS): %: %.o $(BUILD)/fuzz/libberth.a
	@$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LINK)
