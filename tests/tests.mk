# The tests and linters; included by the top Makefile.

# Each test_*.c is one cmocka program. Those in tests/lab need a real Slurm.
TEST_SUPPORT := $(sort $(wildcard tests/support/*.c))
# Under test, berth has a clock that a busy machine does not run down, and marks its frames.
TEST_WRAPS := $(patsubst %.c,$(BUILD)/checked/%.o,$(sort $(wildcard tests/support/wrap/*.c)))
WRAP := -Wl,--wrap=clock_steady_ms,--wrap=poll,--wrap=usleep,--wrap=wrefresh
TEST_PROGRAMS = $(patsubst %.c,$(BUILD)/checked/%,$(sort $(wildcard tests/$(1)/test_*.c)))
C_FILES := $(sort $(shell find src ui tests -name '*.[ch]'))
SHELL_FILES := .ci/run $(shell grep -rlE '^\#!/bin/(ba)?sh' src data tests --exclude-dir=fixtures \
	--exclude='*.yaml' --exclude='*.txt' --exclude='*.c' --exclude='*.md')

.PHONY: bench test test-programs lint lint-files format

test: ## run the tests, or SUITES; lists those that it skips for lack of root or a tool
	@$(MAKE) --no-print-directory -j$(JOBS) test-programs
	@tests/run $(BUILD) $(SUITES)

# Only what SUITES run; each is a folder or one program. The suite "install" ships the plain berth,
# and the quota lab runs it.
test-programs: $(BUILD)/$(if $(BERTH_TEST_PLAIN),,checked/)berth \
	$(if $(filter install% lab lab/test_quotas,$(or $(SUITES),install)),$(BUILD)/berth) \
	$(foreach suite,$(or $(SUITES:newest%=lab%),*), \
		$(or $(call TEST_PROGRAMS,$(suite)),$(BUILD)/checked/tests/$(suite)))

$(BUILD)/checked/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC   $< (sanitized)"
	@$(CC) $(COMPILE) $(if $(filter tests/%,$<),-Wall,$(WARNINGS)) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/checked/libberth.a: $(addprefix $(BUILD)/checked/,$(filter-out src/main.o,$(OBJECTS)))
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/checked/libsupport.a: $(TEST_SUPPORT:%.c=$(BUILD)/checked/%.o)
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/checked/berth: $(BUILD)/checked/src/main.o $(TEST_WRAPS) $(BUILD)/checked/libberth.a
	@$(CC) $(SANITIZE) $(WRAP) -o $@ $^ $(LINK)

$(call TEST_PROGRAMS,*): %: %.o $(TEST_WRAPS) $(BUILD)/checked/libsupport.a $(BUILD)/checked/libberth.a
	@$(CC) $(SANITIZE) $(WRAP) -o $@ $^ $(LINK) $(shell $(PKG_CONFIG) --libs $(TEST_LIBRARIES))

bench: $(BUILD)/berth $(BUILD)/bench ## measure speed and load beside Slurm's commands (root, 20 minutes)
	@tests/bench/run $(BUILD) $(ROWS)

$(BUILD)/bench: $(addprefix $(BUILD)/plain/,$(patsubst %.c,%.o,$(wildcard tests/bench/*.c)) \
		$(filter-out src/main.o,$(OBJECTS)))
	@$(CC) $(CFLAGS) -o $@ $^ $(LINK)

include tests/bench/forecast/forecast.mk
include tests/fuzz/fuzz.mk

lint: ## check formatting, lint, types, layering and the manual
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	tests/check-layers
	mandoc -Tlint -Wwarning man/*.[1-9]
	@$(MAKE) --no-print-directory -j$(JOBS) lint-files

lint-files: $(patsubst %,$(BUILD)/lint/%.ok,$(C_FILES))

# With its usual 225,000 steps for each function, the analyzer takes half an hour.
ANALYSIS := -Xclang -analyzer-config -Xclang max-nodes=12000

# A header must compile alone. The type check leaves the tests out.
$(BUILD)/lint/%.ok: % $(filter %.h,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@echo "  LINT $<"
	@$(if $(filter tests/%,$<),:,$(CC) $(COMPILE) $(WARNINGS) -Werror -O2 -x c -S -o /dev/null $<)
	@$(if $(filter %.c,$<),clang-tidy --quiet $< -- $(COMPILE) $(ANALYSIS) 2>/dev/null)
	@touch $@

format: ## format the C files
	@clang-format -i $(C_FILES)
