# berth. 'make help' lists the targets.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)

LIBRARIES := ncursesw yaml-0.1 jansson
TEST_LIBRARIES := cmocka vterm

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Expanded only when used, so that 'make deps run' sees what it has just installed.
COMPILE = -std=c11 -D_GNU_SOURCE -DBERTH_VERSION='"$(VERSION)"' -Isrc -I. \
	$(filter-out -D_XOPEN_SOURCE%,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) libcurl)) $(CPPFLAGS)
# libcurl is loaded only when HTTP is wanted.
LINK = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -ldl $(LDLIBS)

SOURCES := $(sort $(shell find src ui -name '*.c'))
EMBEDDED := $(sort $(shell find data themes -name '*.yaml' -o -name '*.txt' -o -name 'completion.*' \
	-o -path 'data/parts/*'))
OBJECTS := $(SOURCES:%.c=%.o) data-files.o

.PHONY: all run clean help deps test-libs test-deps
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/berth ## build build/berth

# Goals named together run in order, so that the packages are there before the build starts.
ifneq ($(filter deps test-libs test-deps clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

run: ## open the dashboard, or the demo where there is no scheduler
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@$(BUILD)/berth --or-demo

deps: ## install the compiler and libraries (Debian, Ubuntu, EL8, EL9)
	@src/packaging/install-packages.sh build

test-libs: ## install those, cmocka and libvterm: enough for the tests that need no root
	@src/packaging/install-packages.sh test-libs

test-deps: ## install those, Slurm and the test tools (Debian), and add the lab's users
	@src/packaging/install-packages.sh test

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(filter %.mk Makefile,$(MAKEFILE_LIST))

$(BUILD)/berth: $(addprefix $(BUILD)/plain/,$(OBJECTS))
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/plain/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC   $<"
	@$(CC) $(COMPILE) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%/data-files.o: $(BUILD)/data-files.c
	@mkdir -p $(@D)
	@$(CC) -Isrc $(CFLAGS) -c -o $@ $<

# The directories are listed so that removing a file counts as a change.
$(BUILD)/data-files.c: src/packaging/embed.sh $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@mkdir -p $(@D)
	@sh src/packaging/embed.sh $(EMBEDDED) >$@

include src/packaging/package.mk
include tests/tests.mk

-include $(shell find $(BUILD) -name toolchain -prune -o -type f -name '*.d' -print 2>/dev/null)
